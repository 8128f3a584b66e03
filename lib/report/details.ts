// What a report shows beyond the result document: a few targets' rows, and their paths.
import { range } from "../base/numbers.js";
import type { FitResult, PathResult } from "../models/result-schema.js";

export interface Detail {
  target: string;
  /** Why this target of many is shown. */
  reason?: string;
  observed: number[];
  fitted: number[];
  labels: string[];
  axis?: string;
  path?: PathResult;
}

const MOST_DETAILS: number = 4;

export function chooseTargets({ r2 }: FitResult): { t: number; reason?: string }[] {
  if (r2.length <= MOST_DETAILS) return range(r2.length).map((t) => ({ t }));
  const order = range(r2.length).sort((a, b) => r2[b] - r2[a]);
  return ["best fit", "median fit", "worst fit"].map((reason, k) => ({
    t: order[Math.floor((k * (order.length - 1)) / 2)],
    reason,
  }));
}
