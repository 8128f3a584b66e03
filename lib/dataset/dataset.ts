import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { type DenseMatrix, isSparse, pickColumns } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import { quote } from "../base/text.js";
import type { Summary } from "../problem/summary.js";
import type { Data, Rows } from "../problem/types.js";
import type { Reading } from "./reading-schema.js";
import type { Sample } from "./sample.js";

/** Targets that use the same rows. */
export interface TargetSet {
  /** Their places among the dataset's targets. */
  targets: number[];
  data: Data;
  rows: number;
  /** Where the rows were streamed for cross-validation. */
  folds?: Summary[];
}

/** The numbers to fit. */
export interface Fittable {
  features: string[];
  targets: string[];
  /** Before any were dropped for gaps. */
  rows: number;
  targetSets: TargetSet[];
}

export interface Dataset extends Fittable {
  notes: string[];
  reading: Reading;
  interpolatedAt?: number[];
  /** For a report: some rows, and the name of their labels. */
  sample?: Sample;
  axis?: string;
}

export function datasetOfRows(
  data: Rows,
  features: string[],
  targets: string[],
  dropsGaps: boolean,
): Fittable {
  const { X, Y } = data;
  const targetSets = dropsGaps ? splitByGaps(data) : [{ targets: range(Y.columns), data, rows: X.rows }];
  return checkedDataset({ features, targets, rows: X.rows, targetSets });
}

export function checkedDataset(dataset: Fittable): Fittable {
  const { features, targets, targetSets } = dataset;
  checkLimit(
    features.length * targets.length,
    LIMITS.coefficients,
    "Coefficients (features x targets)",
    "Fit the targets in several requests.",
  );
  for (const { data, rows, targets: members } of targetSets) {
    if (rows === 0) {
      throw new InputError(
        "invalid-data",
        `No row is left for ${quote(targets[members[0]])}: each has a gap in that target or in a feature.`,
        "missing",
      );
    }
    if (
      data.weights &&
      !(data.weights[data.weights.length - 1] > 0) &&
      (data.summarised !== undefined || data.weights.every((weight) => weight === 0))
    ) {
      throw new InputError(
        "invalid-data",
        "sampleWeight is 0 in every row. Give some row a weight.",
        "sampleWeight",
      );
    }
  }
  return dataset;
}

/** A gap becomes a zero in a row of no weight, for the targets that it touches. */
function splitByGaps({ X, Y, weights }: Rows): TargetSet[] {
  const isIncomplete = new Uint8Array(X.rows);
  if (!isSparse(X))
    X.data.forEach((cell, at) => Number.isNaN(cell) && (isIncomplete[Math.floor(at / X.columns)] = 1));
  weights?.forEach((weight, i) => Number.isNaN(weight) && (isIncomplete[i] = 1));
  const patterns = new Map<string, { gaps: number[]; targets: number[] }>();
  const allRows = range(Y.rows);
  for (let t = 0; t < Y.columns; t++) {
    const gaps = allRows.filter((i) => isIncomplete[i] || Number.isNaN(Y.data[i * Y.columns + t]));
    const key = gaps.join();
    if (!patterns.has(key)) patterns.set(key, { gaps, targets: [] });
    patterns.get(key)?.targets.push(t);
  }
  const [filledX, filledY] = [isSparse(X) ? X : withoutGaps(X), withoutGaps(Y)];
  return [...patterns.values()].map(({ gaps, targets }) => {
    const kept = gaps.length === 0 ? weights : (weights?.slice() ?? new Float64Array(X.rows).fill(1));
    if (kept) for (const i of gaps) kept[i] = 0;
    return {
      targets,
      rows: X.rows - gaps.length,
      data: { X: filledX, Y: pickColumns(filledY, targets), weights: kept },
    };
  });
}

function withoutGaps(matrix: DenseMatrix): DenseMatrix {
  return { ...matrix, data: matrix.data.map((cell) => (Number.isNaN(cell) ? 0 : cell)) };
}
