import type { Proposal } from "../certify/proposal.js";
import type { Columns } from "../linalg/columns.js";
import type { Terms } from "../problem/types.js";
import { emptyTarget } from "../problem/weighting.js";

export const STATUSES = ["optimal", "inaccurate", "iteration-limit", "time-limit"] as const;
export type Status = (typeof STATUSES)[number];

/** How a run of the method ended. Only the certificate turns "converged" into "optimal". */
export type Outcome = "converged" | "iteration-limit" | "time-limit";

/** One target at one alpha. */
export interface Instance extends Proposal {
  /** Its place in the workspace. */
  slot: number;
  status: Status;
  /** Null where there were too many ties to examine. */
  unique: boolean | null;
  /** An estimate for the columns in use, scaled to unit norm. */
  condition: number;
}

export function isPast(deadline: number): boolean {
  return deadline !== Infinity && Date.now() > deadline;
}

/** Its point is column `slot` of `points`. */
export function emptyInstance(slot: number, terms: Terms, points: Columns): Instance {
  return {
    slot,
    terms,
    target: emptyTarget(),
    x: points.column(slot),
    address: points.at(slot),
    multipliers: terms.constraints.map(() => 0),
    kktResidual: Infinity,
    residualSquare: NaN,
    penalty: NaN,
    magnitude: NaN,
    condition: NaN,
    status: "inaccurate",
    unique: null,
  };
}
