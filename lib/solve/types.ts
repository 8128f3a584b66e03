import type { Claim } from "../certify/certificate.js";

export const STATUSES = ["optimal", "inaccurate", "iteration-limit", "time-limit"] as const;
export type Status = (typeof STATUSES)[number];

/** How a run of the method ended. Only the certificate turns "converged" into "optimal". */
export type Outcome = "converged" | "iteration-limit" | "time-limit";

/** One target at one alpha. */
export interface Job extends Claim {
  /** Its place in the batch. */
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
