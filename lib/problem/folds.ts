import { InputError } from "../base/errors.js";
import { largest, range, seededRandom } from "../base/numbers.js";
import type { Plan } from "../request/plan.js";

export interface Folds {
  count: number;
  of(row: number): number;
  /** Whether fold k trains on the folds before it, rather than on all the others. */
  isForward: boolean;
}

/** `rows` is needed only for time-ordered or listed folds, so random ones can be dealt to a stream. */
export function foldsOf({ folds, timeOrdered, seed }: Plan, rows?: number): Folds {
  if (Array.isArray(folds)) {
    if (folds.length !== rows) {
      throw new InputError(
        "size-mismatch",
        `folds has ${folds.length} entries, but there are ${rows} rows.`,
        "folds",
      );
    }
    return { count: largest(folds) + 1, of: (row: number): number => folds[row], isForward: timeOrdered };
  }
  if (timeOrdered && rows !== undefined) {
    // The first stretch only trains.
    return {
      count: folds + 1,
      of: (row: number): number => Math.floor((row * (folds + 1)) / rows),
      isForward: true,
    };
  }
  // Each run of `folds` rows is dealt out in its own random order, which keeps the folds equal.
  let run = -1;
  let order: number[] = [];
  const of = (row: number): number => {
    if (Math.floor(row / folds) !== run) {
      const random = seededRandom(seed, (run = Math.floor(row / folds)));
      order = range(folds);
      for (let i = folds - 1; i > 0; i--) {
        const other = Math.floor(random() * (i + 1));
        [order[i], order[other]] = [order[other], order[i]];
      }
    }
    return order[row % folds];
  };
  return { count: folds, of, isForward: false };
}
