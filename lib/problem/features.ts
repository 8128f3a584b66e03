// X as the design of the standard problem.
import { InputError } from "../base/errors.js";
import { type AnyMatrix, type DenseMatrix, type SparseMatrix, isSparse, toDense } from "../base/matrix.js";
import { timesPowerOfTwo } from "../base/numbers.js";
import { Columns } from "../linalg/columns.js";
import { DenseDesign, type Design } from "../linalg/design.js";
import { SparseDesign } from "../linalg/sparse-design.js";
import type { Data, Target } from "./types.js";
import { type Weighting, exponentFor } from "./weighting.js";

/** What is known of a prepared column of X. */
export type Feature = Omit<Target, "address" | "offsetRest">;

export interface Features {
  design: Design;
  features: Feature[];
}

/** A further power of two for a column, to keep its ridge row in range. */
export type ExtraExponent = (feature: Feature, index: number) => number;

// The dense kernels win on a sparse matrix this small, or this full.
const SMALL_CELLS: number = 250_000;
const FULL_SHARE: number = 0.25;

export function prepareFeatures(
  X: AnyMatrix,
  weighting: Weighting,
  needsVariation: boolean,
  extra: ExtraExponent,
): Features {
  const cells = X.rows * X.columns;
  if (isSparse(X) && cells > SMALL_CELLS && X.values.length < FULL_SHARE * cells) {
    return prepareSparse(X, weighting, extra);
  }
  const matrix = new Columns(X.rows, X.columns);
  const features: Feature[] = [];
  loadFinite(matrix, toDense(X), 0, X.columns, "X").forEach((squares, j) => {
    const feature = weighting.prepare(matrix.at(j), squares, needsVariation);
    weighting.rescale(feature, extra(feature, j));
    features.push(feature);
  });
  return { design: new DenseDesign(matrix), features };
}

/** Loads columns and returns their sums of squares, in which any NaN or infinity shows. */
export function loadFinite(
  into: Columns,
  source: DenseMatrix,
  first: number,
  count: number,
  field: string,
): number[] {
  const squares = into.load(source, first, count);
  for (let j = 0; j < count; j++) {
    if (squares[j] < Infinity) continue;
    const row = into.column(j).findIndex((value) => !Number.isFinite(value));
    if (row >= 0) throw notFinite(field, source, row, first + j);
  }
  return squares;
}

function prepareSparse(X: SparseMatrix, weighting: Weighting, extra: ExtraExponent): Features {
  const { unit, total, centres } = weighting;
  const dense = new Columns(X.rows, 1).clear().column(0);
  const starts = new Int32Array(X.columns + 1);
  const means = new Float64Array(X.columns);
  const features: Feature[] = [];
  let rowIndexes = new Int32Array(X.values.length);
  let values = new Float64Array(X.values.length);
  for (let j = 0; j < X.columns; j++) {
    let rows = scatter(X, j, dense);
    const weighted = rows.reduce((sum, i) => sum + unit[i] * unit[i], 0);
    let feature: Feature;
    if (weighted > total / 2) {
      // A column this full can have a mean far above its spread, so it is centred outright.
      feature = weighting.prepare(dense.byteOffset, NaN, true);
      if (centres) rows = Array.from(dense.keys());
    } else {
      feature = weighEntries(dense, rows, weighting);
      means[j] = feature.offset;
    }
    const exponent = extra(feature, j);
    features.push(scaled(feature, exponent));
    means[j] = timesPowerOfTwo(means[j], exponent);
    starts[j + 1] = starts[j] + rows.length;
    if (starts[j + 1] > values.length) {
      const [oldRows, oldValues] = [rowIndexes, values];
      (rowIndexes = new Int32Array(2 * starts[j + 1])).set(oldRows);
      (values = new Float64Array(2 * starts[j + 1])).set(oldValues);
    }
    rows.forEach((i, p) => {
      rowIndexes[starts[j] + p] = i;
      values[starts[j] + p] = timesPowerOfTwo(dense[i], exponent);
      dense[i] = 0;
    });
  }
  return {
    design: new SparseDesign({ starts, rowIndexes, values }, unit.subarray(0, X.rows), means),
    features,
  };
}

/** Adds column j into `dense`, and returns its rows, ascending and distinct. */
function scatter(X: SparseMatrix, j: number, dense: Float64Array): number[] {
  const rows: number[] = [];
  let isOrdered = true;
  for (let p = X.columnStarts[j], previous = -1; p < X.columnStarts[j + 1]; p++) {
    const i = X.rowIndexes[p];
    dense[i] += X.values[p];
    isOrdered &&= i > previous;
    rows.push((previous = i));
  }
  return isOrdered ? rows : [...new Set(rows)].sort((a, b) => a - b);
}

function weighEntries(dense: Float64Array, rows: number[], { unit, total, centres }: Weighting): Feature {
  let size = 0;
  for (const i of rows) size = Math.max(size, Math.abs((dense[i] *= unit[i])));
  const exponent = exponentFor(size);
  let [squares, level] = [0, 0];
  for (const i of rows) {
    const value = (dense[i] = timesPowerOfTwo(dense[i], exponent));
    squares += value * value;
    level += value * unit[i];
  }
  const variation = squares - (level * level) / total;
  return {
    exponent,
    variation,
    offset: centres ? level / total : 0,
    norm: Math.sqrt(centres ? variation : squares),
  };
}

function scaled(feature: Feature, exponent: number): Feature {
  return {
    exponent: feature.exponent + exponent,
    norm: timesPowerOfTwo(feature.norm, exponent),
    offset: timesPowerOfTwo(feature.offset, exponent),
    variation: timesPowerOfTwo(feature.variation, 2 * exponent),
  };
}

export function assertFinite({ X, Y }: Data): void {
  for (const [field, matrix] of [
    ["X", X],
    ["y", Y],
  ] as const) {
    if (isSparse(matrix)) continue;
    const { data, columns } = matrix;
    for (let cell = 0; cell < data.length; cell++) {
      if (!Number.isFinite(data[cell]))
        throw notFinite(field, matrix, Math.floor(cell / columns), cell % columns);
    }
  }
}

function notFinite(field: string, { data, columns }: DenseMatrix, row: number, column: number): InputError {
  const place = field === "y" && columns === 1 ? `[${row}]` : `[${row}][${column}]`;
  const message = `${field}${place} is ${data[row * columns + column]}, not a finite number. Correct it or, for gaps, set missing: "drop".`;
  return new InputError("invalid-data", message, field);
}
