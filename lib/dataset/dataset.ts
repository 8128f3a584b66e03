import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { type DenseMatrix, isSparse, pickColumns } from "../base/matrix.js";
import { range, sum } from "../base/numbers.js";
import { quote } from "../base/text.js";
import type { Summary } from "../problem/summary.js";
import type { Data, Rows } from "../problem/types.js";
import { gapPatterns, incompleteRows } from "./gaps.js";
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
  /** Each row's date, for time-ordered folds. Only their order matters. */
  times?: Float64Array;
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
  times?: Float64Array,
): Fittable {
  const { X, Y } = data;
  const targetSets: TargetSet[] = dropsGaps
    ? splitByGaps(data)
    : [{ targets: range(Y.columns), data, rows: X.rows }];
  if (times) for (const targetSet of targetSets) targetSet.times = times;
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
  const isIncomplete = incompleteRows(X, X.columns, weights);
  const incomplete = sum(isIncomplete);
  const shared =
    incomplete === 0 ? weights : Float64Array.from(isIncomplete, (gap, i) => (gap ? 0 : (weights?.[i] ?? 1)));
  const filledX = isSparse(X) || incomplete === 0 ? X : withoutGaps(X);
  return gapPatterns(Y, 0, range(Y.columns), isIncomplete).map(({ gaps, targets }) => {
    const kept = gaps.length === 0 ? shared : (shared?.slice() ?? new Float64Array(X.rows).fill(1));
    if (kept) for (const i of gaps) kept[i] = 0;
    const rows = X.rows - incomplete - gaps.length;
    const own = pickColumns(Y, targets);
    // A copy may be filled where it lies; the caller's array may not.
    const filledY = rows === X.rows ? own : withoutGaps(own, own === Y ? undefined : own.data);
    return { targets, rows, data: { X: filledX, Y: filledY, weights: kept } };
  });
}

function withoutGaps(matrix: DenseMatrix, data: Float64Array = matrix.data.slice()): DenseMatrix {
  for (let cell = 0; cell < data.length; cell++) if (Number.isNaN(data[cell])) data[cell] = 0;
  return { rows: matrix.rows, columns: matrix.columns, data };
}
