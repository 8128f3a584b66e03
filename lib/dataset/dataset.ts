import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { type AnyMatrix, type DenseMatrix, isSparse, pickColumns } from "../base/matrix.js";
import {
  defaultFeatureNames,
  defaultTargetNames,
  firstRepeat,
  listOf,
  matches,
  selectColumns,
} from "../base/names.js";
import { range } from "../base/numbers.js";
import { plural, quote } from "../base/text.js";
import type { Summary } from "../problem/summary.js";
import type { Data } from "../problem/types.js";
import type { ParsedRequest } from "../request/schema.js";
import { readMatrix, readTargets, readWeights } from "../tables/arrays.js";

/** Targets that use the same rows. */
export interface TargetSet {
  /** Their places among the dataset's targets. */
  targets: number[];
  data: Data;
  rows: number;
  /** Where the rows were streamed for cross-validation. */
  folds?: Summary[];
}

export interface Dataset {
  features: string[];
  targets: string[];
  /** Before any were dropped for gaps. */
  rows: number;
  targetSets: TargetSet[];
  notes: string[];
}

export function datasetOfRows(
  data: Data,
  features: string[],
  targets: string[],
  dropsGaps: boolean,
): Dataset {
  const { X, Y } = data;
  if (X.rows !== Y.rows) {
    const hint =
      X.rows === Y.columns ? " y has one row per row of X and one column per target: transpose it." : "";
    throw new InputError("size-mismatch", `X has ${plural(X.rows, "row")}, but y has ${Y.rows}.${hint}`, "y");
  }
  checkLimit(X.columns, LIMITS.features, "Features", "Is X transposed?");
  const targetSets = dropsGaps ? splitByGaps(data) : [{ targets: range(Y.columns), data, rows: X.rows }];
  return checkedDataset({ features, targets, rows: X.rows, targetSets, notes: [] });
}

export function checkedDataset(dataset: Dataset): Dataset {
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
        `No row is left for ${quote(targets[members[0]])}: every one has a gap.`,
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
function splitByGaps({ X, Y, weights }: Data): TargetSet[] {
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

/** A request whose matrices are values. Their columns are x1, x2, ... unless the request names them all. */
export function inlineDataset({ X, y, sampleWeight, options }: ParsedRequest): Dataset {
  const dropsGaps = options.missing === "drop";
  const table = readMatrix(X, "X", dropsGaps);
  checkLimit(table.columns, LIMITS.features, "Features", "Is X transposed?");
  const columnNames = namesFor(table, options.features, defaultFeatureNames(table.columns), "features");
  const select = (patterns: readonly string[], field: string): number[] =>
    selectColumns(patterns, columnNames, field, "X");
  const taken = new Set<number>();
  const take = (picks: number[]): DenseMatrix => {
    picks.forEach((j) => taken.add(j));
    return readTargets(pickColumns(table, picks), dropsGaps);
  };

  let Y: DenseMatrix;
  let targets: string[];
  if (y !== undefined) {
    Y = readTargets(y, dropsGaps);
    targets = namesFor(Y, options.target, defaultTargetNames(Y.columns), "target");
    if (options.target) {
      const picks = selectColumns(listOf(options.target), targets, "target", "y");
      [Y, targets] = [pickColumns(Y, picks), picks.map((t) => targets[t])];
    }
  } else if (options.target) {
    const picks = select(listOf(options.target), "target");
    [Y, targets] = [take(picks), picks.map((j) => columnNames[j])];
  } else {
    throw missingTarget();
  }
  const weightValues =
    typeof sampleWeight === "string" ? take(select([sampleWeight], "sampleWeight")).data : sampleWeight;
  const weights = readWeights(weightValues, table.rows);
  const picks = (
    options.features ? select(listOf(options.features), "features") : range(table.columns)
  ).filter((j) => !taken.has(j));
  if (picks.length === 0)
    throw new InputError("invalid-request", "No column of X is left as a feature.", "features");
  return datasetOfRows(
    { X: pickColumns(table, picks), Y, weights },
    picks.map((j) => columnNames[j]),
    targets,
    dropsGaps,
  );
}

export function missingTarget(): InputError {
  return new InputError("invalid-request", "y is missing. Give y, or name a column of X as `target`.", "y");
}

function namesFor(
  matrix: AnyMatrix,
  given: string | string[] | undefined,
  defaults: string[],
  field: string,
): string[] {
  const names = listOf(given);
  if (names.length !== matrix.columns) return defaults;
  const known = new Set(defaults);
  const selects = (name: string): boolean =>
    known.has(name) || (name.includes("*") && defaults.some((other) => matches(name, other)));
  if (names.every(selects)) return defaults;
  const repeat = firstRepeat(names);
  if (repeat !== undefined)
    throw new InputError("invalid-request", `${field} names ${quote(repeat)} twice.`, field);
  return [...names];
}
