// Fits over a grid of alphas, and the grid to use when none is given.
import { largest, range, timesPowerOfTwo } from "../base/numbers.js";
import { scoped } from "../kernels/heap.js";
import { Columns } from "../linalg/columns.js";
import { StandardProblem } from "../problem/standard.js";
import type { Data, Spec } from "../problem/types.js";
import type { Instance } from "../solve/types.js";
import { type Solutions, emptySolutions } from "./solutions.js";
import { Workspace, pathSlots } from "./workspace.js";

const GRID_SIZE: number = 100;
const WIDEST_SPAN: number = 1e-20;
/** An elastic net with almost no L1 never empties, so its grid starts as if it had this much. */
const LEAST_L1_RATIO: number = 1e-3;

/** The first ends of an automatic grid, and how far a search for alpha must go whatever its errors show. */
export interface Span {
  top: number;
  bottom: number;
  /** Below this, a ridge part that has no L1 to empty the model may be too faint to show. */
  ceiling: number;
  /** Times the root mean square error, the alpha below which L1 hardly holds back even the smallest column. */
  floorPerNoise: number;
}

/**
 * For each target, from a penalty that all but empties the model to one that hardly matters. L1
 * starts at the least alpha that gives all zeros and falls three decades, as in scikit-learn. A
 * ridge part follows the size of the columns rather than of y, so it may need the grid to go further.
 */
export function gridSpans(data: Data, spec: Spec): Span[] {
  return scoped(() => {
    const problem = new StandardProblem(data, spec, 0);
    const { design, features, weighting } = problem;
    const isRidge = spec.model === "ridge";
    // The ridge root that would halve each coefficient if its column stood alone.
    const halvings = features
      .map(
        (feature) =>
          feature.norm /
          (isRidge
            ? problem.penalise(1, feature, weighting.exponent)
            : problem.penalise(Math.sqrt(weighting.total), feature, 0)),
      )
      .filter(Boolean);
    const slight = 0.03 * halvings.reduce((a, b) => Math.min(a, b), Infinity);
    // Ten times the Frobenius norm shrinks every direction at least a hundredfold.
    const most = largest(halvings);
    const heavy = 10 * most * Math.sqrt(halvings.reduce((total, norm) => total + (norm / most) ** 2, 0)) || 1;
    const l1Ratio = isRidge ? 0 : spec.model === "lasso" ? 1 : spec.l1Ratio;
    const needsRidge = !isRidge && l1Ratio < 1 && (l1Ratio < LEAST_L1_RATIO || spec.sumToOne);
    const span = (top: number, bottom: number): Span => ({
      top,
      bottom: Math.max(bottom, top * WIDEST_SPAN),
      ceiling: needsRidge ? (heavy * heavy) / (1 - l1Ratio) : 0,
      floorPerNoise: slight / l1Ratio,
    });
    if (isRidge) return range(data.Y.columns).map(() => span(heavy, Math.min(1e-6 * heavy, slight)));
    const [column, products] = [new Columns(design.rows, 1), new Columns(design.count, 1)];
    return range(data.Y.columns).map((t) => {
      const [{ exponent }] = problem.loadTargets(column, t, 1);
      design.correlate(column, 0, 1, products);
      const correlations = features.map((feature, j) =>
        timesPowerOfTwo(products.data[j] / problem.penalise(weighting.total, feature, 0), -exponent),
      );
      const allowed = correlations.map((correlation, j) =>
        (correlation > 0 ? spec.upper[j] > 0 : spec.lower[j] < 0) ? Math.abs(correlation) : 0,
      );
      const top =
        (largest(allowed) || largest(correlations.map(Math.abs)) || 1) / Math.max(l1Ratio, LEAST_L1_RATIO);
      return span(top, Math.min(1e-3 * top, (slight * slight) / (1 - l1Ratio) || Infinity));
    });
  });
}

/** Falls evenly in the logarithm. */
export function gridOver({ top, bottom }: Pick<Span, "top" | "bottom">): number[] {
  return range(GRID_SIZE).map((k) => top * (bottom / top) ** (k / (GRID_SIZE - 1)));
}

interface GridVisitor {
  /** Called while the instance is still on the heap. */
  onInstance?(instance: Instance, problem: StandardProblem, place: number): void;
  /** `solutions` follows the grid's order, and is reused for the next target. */
  onTarget(target: number, solutions: Solutions): void;
}

/** Fits each target at each alpha of its grid, from the largest down. Grids are equally long, or empty to pass a target over. */
export function fitGrids(
  data: Data,
  spec: Spec,
  grids: readonly (readonly number[])[],
  visitor: GridVisitor,
): void {
  const length = largest(grids.map((grid) => grid.length));
  const solutions = emptySolutions(length, data.X.columns);
  scoped(() => {
    const problem = new StandardProblem(data, spec, largest(grids.map(largest)));
    const slots = pathSlots(problem, length);
    const workspace = new Workspace(problem, slots);
    grids.forEach((grid, target) => {
      if (grid.length === 0) return;
      const order = range(length).sort((a, b) => grid[b] - grid[a]);
      for (let first = 0; first < length; first += slots) {
        const places = order.slice(first, first + slots);
        workspace.solvePath(
          target,
          places.map((place) => grid[place]),
        );
        places.forEach((place, slot) => {
          workspace.record(workspace.instances[slot], solutions, place);
          visitor.onInstance?.(workspace.instances[slot], problem, place);
        });
      }
      visitor.onTarget(target, solutions);
    });
  });
}
