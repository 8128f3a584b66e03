// The one place that calls the quadprog package, whose arrays start at 1 and get overwritten.
import { solveQP } from "quadprog";
import { isPast } from "../../base/deadline.js";

/** sign (row . u) >= sign limit */
export interface Inequality {
  row: number[];
  sign: number;
  limit: number;
}

class Stop extends Error {}

/**
 * Minimises u'Qu / 2 - d'u with each inequality loosened by about `slack`, and by a different
 * amount, since quadprog takes degenerate constraints for inconsistent. Nothing if it fails.
 */
export function callQuadprog<Kind extends Inequality>(
  Q: readonly number[][],
  d: readonly number[],
  inequalities: readonly Kind[],
  slack: number,
  deadline: number,
): { solution: number[]; active: Kind[] } | undefined {
  const A = [[], ...d.map((_, j) => [0, 0, ...inequalities.map(({ row, sign }) => sign * row[j])])];
  const loosened = inequalities.map(
    ({ sign, limit }, i) => sign * limit - slack * (1 + i / inequalities.length) * (1 + Math.abs(limit)),
  );
  // The first constraint, 0 >= -1, always holds. quadprog reads it once an iteration and has no
  // limit of its own, so reading it is where a cycle or the deadline stops the run.
  let iterations = 0;
  const b = Object.defineProperty([0, 0, ...loosened], 1, {
    get(): number {
      if (isPast(deadline) || ++iterations > 100 + 20 * inequalities.length) throw new Stop();
      return -1;
    },
  });
  try {
    const { solution, iact, message } = solveQP([[], ...Q.map((row) => [0, ...row])], [0, ...d], A, b);
    if (message !== "") return undefined;
    return { solution: solution.slice(1), active: iact.filter((i) => i > 1).map((i) => inequalities[i - 2]) };
  } catch (error) {
    if (error instanceof Stop) return undefined;
    throw error;
  }
}
