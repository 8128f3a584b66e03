// What is kept of rows that were streamed. Digests of different rows merge.
import { InputError } from "../base/errors.js";
import { pickColumns, pickRows } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import type { Folds } from "../problem/folds.js";
import { type Summary, dataOfSummary, merge, pickFromSummary, summarise } from "../problem/summary.js";
import { matchColumns } from "../sources/parts.js";
import { type Dataset, type TargetSet, checkedDataset } from "./dataset.js";
import { type Rows, type Sample, joinSamples } from "./rows.js";

export const SAMPLE_ROWS: number = 1024;

/** The summary of one fold's rows: of those with every target, or of the others that have `target`. */
export interface FoldSummary {
  fold: number;
  target?: string;
  summary: Summary;
}

export interface Digest {
  /** The table, for messages. */
  name: string;
  features: string[];
  targets: string[];
  rows: number;
  shares: FoldSummary[];
  sample: Sample;
  /** The name of the labels. */
  axis?: string;
  notes: string[];
}

/** `firstRow` is the place of these rows among all, which decides their folds. */
export function summariseRows(
  { table, weights }: Rows,
  targets: readonly string[],
  dropsGaps: boolean,
  folds: Folds | undefined,
  firstRow: number,
): FoldSummary[] {
  const features = table.columns - targets.length;
  if (!dropsGaps && !folds) return [{ fold: 0, summary: summarise(table, features, weights) }];
  const isGap = (i: number, j: number): boolean => Number.isNaN(table.data[i * table.columns + j]);
  const hasAll = (i: number, from: number, to: number): boolean => {
    for (let j = from; j < to; j++) if (isGap(i, j)) return false;
    return true;
  };
  const byFold = range(folds?.count ?? 1).map(() => ({ complete: [] as number[], partial: [] as number[] }));
  for (let i = 0; i < table.rows; i++) {
    if (!hasAll(i, 0, features) || Number.isNaN(weights?.[i])) continue;
    byFold[folds?.of(firstRow + i) ?? 0][hasAll(i, features, table.columns) ? "complete" : "partial"].push(i);
  }
  const summaryOf = (rows: number[], columns: number[]): Summary =>
    summarise(
      pickColumns(pickRows(table, rows), columns),
      features,
      weights && Float64Array.from(rows, (i) => weights[i]),
    );
  return byFold.flatMap(({ complete, partial }, fold) => [
    { fold, summary: summaryOf(complete, range(table.columns)) },
    ...targets.flatMap((target, t) => {
      const rows = partial.filter((i) => !isGap(i, features + t));
      return rows.length > 0
        ? [{ fold, target, summary: summaryOf(rows, [...range(features), features + t]) }]
        : [];
    }),
  ]);
}

export function mergeFolds(shares: readonly FoldSummary[]): FoldSummary[] {
  const alike = new Map<string, FoldSummary[]>();
  for (const share of shares) {
    const key = JSON.stringify([share.fold, share.target]);
    alike.set(key, [...(alike.get(key) ?? []), share]);
  }
  return [...alike.values()].map((targetSet) => ({
    ...targetSet[0],
    summary: merge(targetSet.map(({ summary }) => summary)),
  }));
}

/** Columns are matched by name, in the order of the first digest that has rows. */
export function mergeDigests(digests: readonly Digest[]): Digest {
  const filled = digests.filter(({ rows }) => rows > 0);
  const [first = digests[0]] = filled;
  if (filled.length <= 1) return first;
  const aligned = filled.map(({ name, features, targets, shares, sample }) => {
    const featurePicks = matchColumns(first.features, features, name, first.name);
    const targetPicks = matchColumns(first.targets, targets, name, first.name);
    return {
      shares: shares.map((share) => ({
        ...share,
        summary: pickFromSummary(share.summary, featurePicks, share.target === undefined ? targetPicks : [0]),
      })),
      sample: {
        ...sample,
        table: pickColumns(sample.table, [...featurePicks, ...targetPicks.map((t) => features.length + t)]),
      },
    };
  });
  return {
    ...first,
    rows: filled.reduce((total, { rows }) => total + rows, 0),
    shares: mergeFolds(aligned.flatMap(({ shares }) => shares)),
    sample: joinSamples(
      aligned.map(({ sample }) => sample),
      SAMPLE_ROWS,
    ),
  };
}

export function noRows(name: string): InputError {
  return new InputError("invalid-data", `${name} has no rows of data to fit.`, "X");
}

export function datasetOfDigest({ name, features, targets, rows, shares, notes }: Digest): Dataset {
  if (rows === 0) throw noRows(name);
  const complete = shares.filter(({ target }) => target === undefined).sort((a, b) => a.fold - b.fold);
  const own = new Set(shares.map(({ target }) => target));
  const setOf = (members: number[], target?: string): TargetSet => {
    const extras = target === undefined ? [] : shares.filter((share) => share.target === target);
    const folds = complete.map(({ fold, summary }) =>
      merge([
        pickFromSummary(summary, range(features.length), members),
        ...extras.filter((extra) => extra.fold === fold).map((extra) => extra.summary),
      ]),
    );
    const whole = merge(folds);
    return {
      targets: members,
      rows: whole.rows,
      data: dataOfSummary(whole),
      folds: folds.length > 1 ? folds : undefined,
    };
  };
  const plain = range(targets.length).filter((t) => !own.has(targets[t]));
  const targetSets = [
    ...(plain.length > 0 ? [setOf(plain)] : []),
    ...targets.flatMap((target, t) => (own.has(target) ? [setOf([t], target)] : [])),
  ];
  return checkedDataset({ features, targets, rows, targetSets, notes });
}
