// What is kept of rows that were streamed. Digests of different rows merge.
import { checkDeadline } from "../base/deadline.js";
import { range, sum } from "../base/numbers.js";
import { type Summary, dataOfSummary, merge, pickFromSummary } from "../problem/summary.js";
import { type Log, emptyLog, mergeLog } from "../tables/log.js";
import type { Tables } from "../tables/table.js";
import { type Fittable, type TargetSet, checkedDataset } from "./dataset.js";
import { SAMPLE_ROWS, type Sample, joinSamples } from "./sample.js";

/** The summary of some of one fold's rows. */
export interface FoldSummary {
  fold: number;
  /** The places of its targets, rising. Absent where it has all. */
  targets?: number[];
  summary: Summary;
}

export interface Digest {
  rows: number;
  summaries: FoldSummary[];
  sample: Sample;
  logs: Tables<Log>;
}

export function mergeFolds(summaries: readonly FoldSummary[], deadline: number): FoldSummary[] {
  const alike = new Map<string, FoldSummary[]>();
  for (const entry of summaries) {
    const key = `${entry.fold}:${entry.targets?.join() ?? ""}`;
    if (!alike.has(key)) alike.set(key, []);
    alike.get(key)?.push(entry);
  }
  return [...alike.values()].map((entries) => {
    if (entries[0].targets) checkDeadline(deadline);
    return { ...entries[0], summary: merge(entries.map(({ summary }) => summary)) };
  });
}

/** All were read with the same roles. */
export function mergeDigests(digests: readonly Digest[], deadline: number): Digest {
  if (digests.length === 1) return digests[0];
  return {
    rows: sum(digests.map(({ rows }) => rows)),
    summaries: mergeFolds(
      digests.flatMap(({ summaries }) => summaries),
      deadline,
    ),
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
  deadline: number,
): Fittable {
  const allFeatures = range(features.length);
  const allTargets = range(targets.length);
  // For each target, the summaries that hold it and its place in each.
  const holders = targets.map(() => ({ entries: [] as number[], places: [] as number[] }));
  summaries.forEach((entry, k) =>
    (entry.targets ?? allTargets).forEach((t, place) => {
      holders[t].entries.push(k);
      holders[t].places.push(place);
    }),
  );
  const alike = new Map<string, number[]>();
  holders.forEach(({ entries }, t) => {
    const key = entries.join();
    if (!alike.has(key)) alike.set(key, []);
    alike.get(key)?.push(t);
  });
  const targetSets = [...alike.values()].map((members): TargetSet => {
    if (alike.size > 1) checkDeadline(deadline);
    const pieces: Summary[][] = [];
    holders[members[0]].entries.forEach((k, position) => {
      const { fold, summary } = summaries[k];
      const places = members.map((t) => holders[t].places[position]);
      (pieces[fold] ??= []).push(pickFromSummary(summary, allFeatures, places));
    });
    const folds = pieces.map(merge);
    const whole = merge(folds);
    return {
      targets: members,
      rows: whole.rows,
      data: dataOfSummary(whole),
      folds: folds.length > 1 ? folds : undefined,
    };
  });
  return checkedDataset({ features, targets, rows, targetSets });
}
