import { InputError } from "./errors.js";

export function isPast(deadline: number): boolean {
  return deadline !== Infinity && Date.now() > deadline;
}

/**
 * Throws once the deadline has passed. While data is still being read, there is no partial answer to return.
 */
export function checkDeadline(deadline: number): void {
  if (!isPast(deadline)) return;
  throw new InputError(
    "time-limit",
    "Time ran out before the data was read. Raise `timeLimit` if it is set. Over HTTP, use POST /v1/jobs, with X and y in one table so that it can be split.",
  );
}
