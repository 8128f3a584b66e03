import * as z from "zod";
import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { type AnyMatrix, denseMatrix, multiply, pickColumns } from "../base/matrix.js";
import { firstRepeat, unknownName } from "../base/names.js";
import { range } from "../base/numbers.js";
import { quote } from "../base/text.js";
import { isRecord } from "../base/values.js";
import { assertFinite } from "../problem/features.js";
import { optionsSchema, parseWith } from "../request/schema.js";
import { type MatrixInput, readMatrix } from "../tables/arrays.js";
import type { FitResult } from "./result.js";

export interface PredictRequest {
  result: FitResult;
  X: MatrixInput;
  /** The names of X's columns. Without them, columns are taken in the order of `result.features`. */
  features?: string[];
}

export interface Prediction {
  version: 1;
  targets: string[];
  /** Rows x targets. */
  prediction: number[][];
  /** The rows' labels, where X came from a file that has them. */
  labels?: string[];
}

export const predictSchema = z.strictObject({
  features: z.array(z.string()).optional().describe("Names for the columns of an inline X."),
  labels: optionsSchema.shape.labels,
  output: optionsSchema.shape.output,
});

/** Checks what prediction relies on in a stored result. */
export function readResult(document: unknown): FitResult {
  const fail = (problem: string): never => {
    throw new InputError("invalid-request", `result is not a fit's result document: ${problem}.`, "result");
  };
  if (!isRecord(document)) return fail(`it is ${quote(document)}`);
  const { version, features, targets, coef, intercept } = document;
  if (version !== 1) fail(`its version is ${quote(version)}, and this release reads version 1`);
  const isNames = (value: unknown): value is string[] =>
    Array.isArray(value) && value.every((name) => typeof name === "string");
  if (!isNames(features) || !isNames(targets)) return fail("it needs lists of features and targets");
  const isNumbers = (value: unknown, length: number): boolean =>
    Array.isArray(value) && value.length === length && value.every(Number.isFinite);
  if (
    !Array.isArray(coef) ||
    coef.length !== targets.length ||
    !coef.every((row) => isNumbers(row, features.length))
  ) {
    fail("coef needs a number for each target and feature");
  }
  if (!isNumbers(intercept, targets.length)) fail("intercept needs a number for each target");
  return document as unknown as FitResult;
}

/** Where each of the result's features is among `names`, or their own order where there are no names. */
export function matchFeatures(
  { features }: FitResult,
  names: readonly string[] | undefined,
  columns: number,
  where: string,
): number[] {
  if (!names) {
    if (columns === features.length) return range(columns);
    throw new InputError(
      "size-mismatch",
      `${where} has ${columns} columns, but the model has ${features.length} features.`,
      "X",
    );
  }
  const wanted = new Set(features);
  const repeat = firstRepeat(names.filter((name) => wanted.has(name)));
  if (repeat !== undefined)
    throw new InputError(
      "invalid-data",
      `${where} has two columns called ${quote(repeat)}. Rename one.`,
      "X",
    );
  const places = new Map(names.map((name, j) => [name, j]));
  return features.map((name) => {
    const place = places.get(name);
    if (place === undefined) throw unknownName("X", name, names, where);
    return place;
  });
}

/** `X` has the result's features, in order. */
export function applyResult({ targets, coef, intercept }: FitResult, X: AnyMatrix): Prediction {
  checkLimit(
    X.rows * targets.length,
    LIMITS.predictions,
    "Predictions (rows x targets)",
    "Predict fewer rows at a time.",
  );
  const columns = coef.map((row, t) => multiply(X, row, intercept[t]));
  return { version: 1, targets, prediction: range(X.rows).map((i) => columns.map((column) => column[i])) };
}

export function predict(request: PredictRequest): Prediction {
  const { result, X, ...rest } = request;
  const { features } = parseWith(predictSchema.pick({ features: true }), rest, "", ["result", "X"]);
  const model = readResult(result);
  const matrix = readMatrix(X, "X", false);
  if (features && features.length !== matrix.columns) {
    throw new InputError(
      "size-mismatch",
      `features has ${features.length} names, but X has ${matrix.columns} columns.`,
      "features",
    );
  }
  assertFinite({ X: matrix, Y: denseMatrix(0, 0) });
  return applyResult(model, pickColumns(matrix, matchFeatures(model, features, matrix.columns, "X")));
}
