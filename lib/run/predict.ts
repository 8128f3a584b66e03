import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, isSparse, pickColumns } from "../base/matrix.js";
import { defaultFeatureNames, listOf, selectColumns } from "../base/names.js";
import { range } from "../base/numbers.js";
import { quote } from "../base/text.js";
import { isRecord } from "../base/values.js";
import { copyNumbers } from "../dataset/rows.js";
import { parseJson } from "../formats/json.js";
import { checkOutputName } from "../formats/output.js";
import {
  type PredictRequest,
  type Prediction,
  applyResult,
  matchFeatures,
  predict,
  predictSchema,
  readResult,
} from "../models/predict.js";
import type { FitResult } from "../models/result.js";
import { parseWith } from "../request/schema.js";
import { closing, openSource } from "../sources/assemble.js";
import { isBareMatrix } from "../sources/load.js";
import { type Source, resolveSource } from "../sources/source.js";
import { type Files, type InputFile, decodeText } from "../storage/input.js";
import { contentsOf } from "../storage/store.js";
import { labelColumns, valueColumns } from "../tables/infer/labels.js";
import { type Table, labelOf } from "../tables/table.js";
import { checkDeadline } from "./context.js";

interface PredictJob {
  result: FitResult;
  X: Source;
  options: ReturnType<typeof predictSchema.parse>;
  inputs: InputFile[];
}

export async function readJsonFile(file: InputFile): Promise<unknown> {
  return parseJson(decodeText(await contentsOf(file), file.name), file.name);
}

/** `result` is the document, or a path that `resultFiles` can open. */
export async function acceptPrediction(
  document: unknown,
  files: Files,
  resultFiles: Files = files,
): Promise<PredictJob> {
  if (!isRecord(document))
    throw new InputError(
      "invalid-request",
      `A request is an object such as { result, X }, not ${quote(document)}.`,
    );
  const { result, X, ...rest } = document;
  const options = parseWith(predictSchema, rest, "", ["result", "X"]);
  if (options.output !== undefined) checkOutputName(options.output);
  const stored = typeof result === "string" ? [await resultFiles.open(result)] : [];
  const source = await resolveSource(X, "X", files);
  return {
    result: readResult(stored.length > 0 ? await readJsonFile(stored[0]) : result),
    X: source,
    options,
    inputs: [...stored, ...source.files],
  };
}

export async function runPrediction(
  { result, X, options }: PredictJob,
  deadline: number,
): Promise<Prediction> {
  if (isBareMatrix(X))
    return predict({ result, X: X.value as PredictRequest["X"], features: options.features });
  const opened = await openSource(X);
  if (!isSparse(opened))
    return closing(opened, (table) => predictTable(result, table, listOf(options.labels), deadline));
  const names = opened.columns === result.features.length ? undefined : defaultFeatureNames(opened.columns);
  return applyResult(result, pickColumns(opened, matchFeatures(result, names, opened.columns, X.name)));
}

function featureColumns(result: FitResult, table: Table): number[] {
  const known = new Set(table.columns);
  const values = valueColumns(table);
  if (values.some((j) => table.columns[j] !== "") || result.features.every((name) => known.has(name))) {
    return matchFeatures(result, table.columns, table.columns.length, table.name);
  }
  // A table without names has x1, x2, ..., or else the result's features in order.
  const names =
    result.features.every((name) => /^x\d+$/.test(name)) && values.length !== result.features.length
      ? defaultFeatureNames(values.length)
      : undefined;
  return matchFeatures(result, names, values.length, table.name).map((place) => values[place]);
}

async function predictTable(
  result: FitResult,
  table: Table,
  labelNames: readonly string[],
  deadline: number,
): Promise<Prediction> {
  const columns = featureColumns(result, table);
  const labelled =
    labelNames.length > 0
      ? selectColumns(labelNames, table.columns, "labels", table.name)
      : labelColumns(table).filter((j) => !columns.includes(j));
  const prediction: number[][] = [];
  const labels: string[] = [];
  for await (const block of table.blocks()) {
    checkDeadline(deadline);
    checkLimit(
      (prediction.length + block.rows) * result.targets.length,
      LIMITS.predictions,
      "Predictions (rows x targets)",
      "Predict fewer rows at a time.",
    );
    const X = denseMatrix(block.rows, columns.length);
    copyNumbers(
      table,
      block,
      range(block.rows),
      columns,
      X,
      0,
      false,
      "Prediction needs every feature: correct it.",
    );
    applyResult(result, X).prediction.forEach((row, i) => {
      prediction.push(row);
      if (labelled.length > 0) labels.push(labelOf(block, i, labelled));
    });
  }
  return { version: 1, targets: result.targets, prediction, ...(labelled.length > 0 && { labels }) };
}
