// Fits over a grid of alphas, and the grid to use when none is given.
import { largest, range, timesPowerOfTwo } from "../base/numbers.js";
import { scoped } from "../kernels/heap.js";
import { Columns } from "../linalg/columns.js";
import { StandardProblem } from "../problem/standard.js";
import type { Data, Spec } from "../problem/types.js";
import type { Job } from "../solve/types.js";
import { Batch, pathSlots } from "./batch.js";
import { type Solutions, emptySolutions } from "./solutions.js";

const GRID_SIZE: number = 100;
/** An elastic net with almost no L1 never empties, so its grid starts as if it had this much. */
const LEAST_L1_RATIO: number = 1e-3;

/** Where each target's automatic grid starts: for L1, the least alpha that gives all zeros. */
export function gridTops(data: Data, spec: Spec): number[] {
  return scoped(() => {
    const problem = new StandardProblem(data, spec, 0);
    const { design, features, weighting } = problem;
    if (spec.model === "ridge") {
      // Ten times the Frobenius norm shrinks every direction at least a hundredfold.
      const norms = features.map(
        (feature) => feature.norm / problem.penalise(1, feature, weighting.exponent),
      );
      const most = largest(norms) || 1;
      const top = 10 * most * Math.sqrt(norms.reduce((total, norm) => total + (norm / most) ** 2, 0));
      return range(data.Y.columns).map(() => top || 1);
    }
    const [column, products] = [new Columns(design.rows, 1), new Columns(design.count, 1)];
    const share = spec.model === "lasso" ? 1 : Math.max(spec.l1Ratio, LEAST_L1_RATIO);
    return range(data.Y.columns).map((t) => {
      const [{ exponent }] = problem.loadTargets(column, t, 1);
      design.correlate(column, 0, 1, products);
      const pulls = features.map((feature, j) =>
        timesPowerOfTwo(products.data[j] / problem.penalise(weighting.total, feature, 0), -exponent),
      );
      const allowed = pulls.map((pull, j) =>
        (pull > 0 ? spec.upper[j] > 0 : spec.lower[j] < 0) ? Math.abs(pull) : 0,
      );
      return (largest(allowed) || largest(pulls.map(Math.abs)) || 1) / share;
    });
  });
}

/** Falls evenly in the logarithm: three decades as in scikit-learn, or six for ridge's squared alpha. */
export function gridFrom(top: number, { model }: Spec): number[] {
  const decades = model === "ridge" ? 6 : 3;
  return range(GRID_SIZE).map((k) => top * 10 ** ((-decades * k) / (GRID_SIZE - 1)));
}

export interface GridVisitor {
  /** Called while the job is still on the heap. */
  onJob?(job: Job, problem: StandardProblem, place: number): void;
  /** `solutions` follows the grid's order, and is reused for the next target. */
  onTarget(target: number, solutions: Solutions): void;
}

/** Fits each target at each alpha of its grid, from the largest down. All grids are equally long. */
export function fitGrids(
  data: Data,
  spec: Spec,
  grids: readonly (readonly number[])[],
  visitor: GridVisitor,
): void {
  const { length } = grids[0];
  const solutions = emptySolutions(length, data.X.columns);
  scoped(() => {
    const problem = new StandardProblem(data, spec, largest(grids.map(largest)));
    const slots = pathSlots(problem, length);
    const batch = new Batch(problem, slots);
    grids.forEach((grid, target) => {
      const order = range(length).sort((a, b) => grid[b] - grid[a]);
      for (let first = 0; first < length; first += slots) {
        const places = order.slice(first, first + slots);
        batch.solvePath(
          target,
          places.map((place) => grid[place]),
        );
        places.forEach((place, slot) => {
          batch.record(batch.jobs[slot], solutions, place);
          visitor.onJob?.(batch.jobs[slot], problem, place);
        });
      }
      visitor.onTarget(target, solutions);
    });
  });
}
