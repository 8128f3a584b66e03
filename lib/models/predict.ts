import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, multiply, pickColumns } from "../base/matrix.js";
import { transformed } from "../dataset/read.js";
import { copyNumbers } from "../dataset/row-block.js";
import { type Plan, planPrediction } from "../request/plan.js";
import type { MatrixInput, Records } from "../tables/arrays.js";
import type { Side } from "../tables/infer/draft.js";
import { ownPairs } from "../tables/join/pairs.js";
import { notesOf } from "../tables/log.js";
import { type Block, type Table, labelOf } from "../tables/table.js";
import { inlineTable } from "../tables/values.js";
import { featureSide } from "./feature-columns.js";
import { checkNoOutput } from "./fit.js";
import { type FitResult, type Prediction, readResult } from "./result-schema.js";

export interface PredictRequest {
  result: FitResult;
  X: MatrixInput | Records;
  /** The names of X's columns. Without them, columns are taken in the order of `result.features`. */
  features?: string[];
  labels?: string | string[];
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
    this.side = featureSide(table, result, plan);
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
    const notes = notesOf(this.table.log);
    return {
      version: 1,
      targets: result.targets,
      prediction: rows,
      ...(side.labels.length > 0 && { labels }),
      ...(notes.length > 0 && { notes }),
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
