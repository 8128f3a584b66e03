// A result in a few plain sentences.
import type { FitResult } from "../models/result-schema.js";
import { describeModel } from "./choices.js";
import { describeSpread } from "./columns.js";
import { describeSize, describeSkipped, fittedEntries, otherNotes } from "./entries.js";

export interface Summary {
  fitted: string;
  quality: string;
  /** They take in the result's notes, so a page need not list those as well. */
  doubts: string[];
}

export function summaryOf(result: FitResult): Summary {
  return {
    fitted: `A nonnegative fit (${describeModel(result)}) of ${describeSize(result)}.`,
    quality: `R²: ${describeSpread(result.r2, fittedEntries(result))}.`,
    doubts: [...otherNotes(result), ...describeSkipped(result)],
  };
}
