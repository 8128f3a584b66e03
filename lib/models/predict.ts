import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, multiply, pickColumns } from "../base/matrix.js";
import { defaultFeatureNames, listOf, unknownName } from "../base/names.js";
import { transformed } from "../dataset/read.js";
import { copyNumbers } from "../dataset/row-block.js";
import { type Plan, planPrediction } from "../request/plan.js";
import type { MatrixInput, Records } from "../tables/arrays.js";
import { valueColumns } from "../tables/infer/labels.js";
import { type Side, assignRoles } from "../tables/infer/roles.js";
import { ownPairs } from "../tables/join/pairs.js";
import { type Block, type Table, labelOf } from "../tables/table.js";
import { inlineTable } from "../tables/values.js";
import { checkNoOutput } from "./fit.js";
import { type FitResult, type Prediction, readResult } from "./result-schema.js";

export interface PredictRequest {
  result: FitResult;
  X: MatrixInput | Records;
  /** The names of X's columns. Without them, columns are taken in the order of `result.features`. */
  features?: string[];
  labels?: string | string[];
}

/** The names for columns that have none: x1, x2, ..., or else the result's features in order. */
function namesFor({ features }: FitResult, table: Table, count: number, plan: Plan): readonly string[] {
  const areNumbered =
    table.format !== "array" && count !== features.length && features.every((name) => /^x\d+$/.test(name));
  const names = plan.features ? listOf(plan.features) : areNumbered ? defaultFeatureNames(count) : features;
  if (names.length === count) return names;
  const needed = plan.features
    ? `features has ${names.length} names`
    : `the model has ${names.length} features`;
  throw new InputError("size-mismatch", `${table.name} has ${count} columns, but ${needed}.`, "X");
}

/** Takes a table's rows as they come. */
export class Predictor {
  private readonly side: Side;
  private readonly rows: number[][] = [];
  private readonly labels: string[] = [];

  constructor(
    private readonly result: FitResult,
    private readonly table: Table,
    plan: Plan,
  ) {
    const columns = [...table.columns];
    const values = valueColumns(table);
    if (values.every((j) => columns[j] === "") && !result.features.every((name) => columns.includes(name)))
      namesFor(result, table, values.length, plan).forEach((name, place) => (columns[values[place]] = name));
    const known = new Set(columns);
    const absent = result.features.find((name) => !known.has(name));
    if (absent !== undefined) throw unknownName("X", absent, columns, table.name);
    this.side = assignRoles({ X: { ...table, columns } }, { ...plan, features: result.features }).X;
  }

  add(block: Block): void {
    const { result, table, side } = this;
    const cells = (this.rows.length + block.rows) * result.targets.length;
    checkLimit(cells, LIMITS.predictions, "Predictions (rows x targets)", "Predict fewer rows at a time.");
    const dense = denseMatrix(table.sparse ? 0 : block.rows, side.values.length);
    if (!table.sparse)
      copyNumbers(
        table,
        ownPairs(block).X,
        side.values,
        dense,
        0,
        false,
        "Prediction needs every feature: correct it.",
      );
    const X = table.sparse ? pickColumns(table.sparse, side.values) : dense;
    const columns = result.coef.map((row, t) => multiply(X, row, result.intercept[t]));
    for (let i = 0; i < block.rows; i++) {
      this.rows.push(columns.map((column) => column[i]));
      if (side.labels.length > 0) this.labels.push(labelOf(block, i, side.labels));
    }
  }

  finish(): Prediction {
    const { result, rows, labels, side } = this;
    return {
      version: 1,
      targets: result.targets,
      prediction: rows,
      ...(side.labels.length > 0 && { labels }),
    };
  }
}

export function predict(request: PredictRequest): Prediction {
  const { plan, result, X } = planPrediction(request);
  checkNoOutput(plan);
  const table = transformed({ X: inlineTable(X, "X", plan) }, plan).X;
  const predictor = new Predictor(readResult(result), table, plan);
  predictor.add(table.head);
  return predictor.finish();
}
