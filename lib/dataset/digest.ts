// What is kept of rows that were streamed. Digests of different rows merge.
import { pickColumns, pickRows } from "../base/matrix.js";
import { range, sum } from "../base/numbers.js";
import type { Folds } from "../problem/folds.js";
import { type Summary, dataOfSummary, merge, pickFromSummary, summarise } from "../problem/summary.js";
import { type Log, emptyLog, mergeLog } from "../tables/log.js";
import type { Tables } from "../tables/table.js";
import { type Fittable, type TargetSet, checkedDataset } from "./dataset.js";
import type { RowBlock } from "./row-block.js";
import { SAMPLE_ROWS, type Sample, joinSamples } from "./sample.js";

/** The summary of one fold's rows: of those with every target, or of the others that have `target`. */
export interface FoldSummary {
  fold: number;
  target?: string;
  summary: Summary;
}

export interface Digest {
  rows: number;
  summaries: FoldSummary[];
  sample: Sample;
  logs: Tables<Log>;
}

/** `firstRow` is the place of these rows among all, which decides their folds. */
export function summariseRows(
  { table, weights }: RowBlock,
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

export function mergeFolds(summaries: readonly FoldSummary[]): FoldSummary[] {
  const alike = new Map<string, FoldSummary[]>();
  for (const entry of summaries) {
    const key = JSON.stringify([entry.fold, entry.target]);
    alike.set(key, [...(alike.get(key) ?? []), entry]);
  }
  return [...alike.values()].map((targetSet) => ({
    ...targetSet[0],
    summary: merge(targetSet.map(({ summary }) => summary)),
  }));
}

/** All were read with the same roles. */
export function mergeDigests(digests: readonly Digest[]): Digest {
  if (digests.length === 1) return digests[0];
  return {
    rows: sum(digests.map(({ rows }) => rows)),
    summaries: mergeFolds(digests.flatMap(({ summaries }) => summaries)),
    sample: joinSamples(
      digests.map(({ sample }) => sample),
      SAMPLE_ROWS,
    ),
    logs: { X: digests.reduce((merged, { logs }) => mergeLog(merged, logs.X), emptyLog()) },
  };
}

export function datasetOfDigest(
  { rows, summaries }: Digest,
  features: string[],
  targets: string[],
): Fittable {
  const complete = summaries.filter(({ target }) => target === undefined).sort((a, b) => a.fold - b.fold);
  const own = new Set(summaries.map(({ target }) => target));
  const setOf = (members: number[], target?: string): TargetSet => {
    const extras = target === undefined ? [] : summaries.filter((entry) => entry.target === target);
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
  return checkedDataset({ features, targets, rows, targetSets });
}
