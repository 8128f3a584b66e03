import { EPSILON } from "../base/numbers.js";
import { at, indexes, scoped } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import { reduceDesign } from "../linalg/reduce-design.js";
import { ActiveSet } from "./active-set.js";
import { Partition } from "./partition.js";
import { Polish, REFINABLE_CONDITION } from "./polish.js";
import { QrRoute } from "./qr-route.js";
import { startFeasible } from "./start.js";
import { Subproblem } from "./subproblem.js";
import type { Job, Outcome } from "./types.js";

/** A gain or a distance below this share of its terms counts as a tie. */
const TIE: number = 256 * EPSILON;

/** Ill-conditioned problems take many times the textbook's 3n steps. This only stops a cycle. */
function stepLimit(count: number): number {
  return 1000 + 100 * count;
}

/** Solves jobs by QR on the picked columns, from a cold start, with one reduction of the rows. */
export function solveSafely(
  design: Design,
  picks: ArrayLike<number>,
  jobs: readonly Job[],
  deadline: number,
): Outcome[] {
  return scoped(() => {
    const columns = indexes(picks.length);
    columns.set(picks);
    const reduced = reduceDesign(
      design,
      picks,
      jobs.map((job) => job.target.address),
    );
    return jobs.map((job, t) => scoped(() => solveOne(design, columns, reduced, t, job, deadline)));
  });
}

function solveOne(
  design: Design,
  columns: Int32Array,
  reduced: Columns,
  t: number,
  job: Job,
  deadline: number,
): Outcome {
  const count = columns.length;
  const part = new Subproblem(count, job.terms.sum !== undefined);
  startFeasible(job.terms, job.x, design.count);
  part.load(job.terms, job.x, columns, count);
  const { method, route } = begin(stackRows(reduced, t, part), part, job.target.norm);
  const outcome = method.run(stepLimit(count), deadline);

  const polish = new Polish(design, method, columns);
  if (polish.prune()) method.settle();
  job.condition = method.state.condition();
  if (job.condition < REFINABLE_CONDITION) polish.refine(job);
  polish.close(job);
  job.unique = outcome === "converged" ? isUnique(method, route) : null;
  return outcome;
}

/** [A b] with a row for each ridge penalty and one for the sum. */
function stackRows(reduced: Columns, t: number, { terms, x }: Subproblem): Columns {
  const count = x.length;
  const ridges = terms.l2.reduce((total, l2) => total + Number(l2 > 0), 0);
  const stacked = new Columns(reduced.rows + ridges + Number(terms.sum !== undefined), count + 1).clear();
  let ridgeRow = reduced.rows;
  for (let j = 0; j <= count; j++) {
    const start = j * stacked.stride;
    kernels.copy(stacked.at(j), reduced.at(j < count ? j : count + t), reduced.rows);
    if (j < count && terms.l2[j] > 0) stacked.data[start + ridgeRow++] = Math.sqrt(terms.l2[j]);
    if (terms.sum) stacked.data[start + stacked.rows - 1] = j < count ? terms.sum.row[j] : terms.sum.max;
  }
  return stacked;
}

function begin(
  matrix: Columns,
  { terms, x }: Subproblem,
  targetNorm: number,
): { method: ActiveSet; route: QrRoute } {
  const state = new Partition(x.length, Math.min(x.length, matrix.rows));
  Object.assign(state, { terms, x, count: x.length, targetNorm });
  const route = new QrRoute(state, matrix);
  const method = new ActiveSet(state, route);
  method.start();
  method.settle();
  return { method, route };
}

/**
 * Another minimiser exists exactly when tied coefficients can move, each its allowed way, with the
 * free ones making up the difference: when zero is in the convex hull of the tied columns' parts
 * outside the free span. That is one more nonnegative least squares problem.
 */
function isUnique(method: ActiveSet, route: QrRoute): boolean {
  const { state } = method;
  if (state.terms.l2.every((l2) => l2 > 0)) return true;
  route.measure();
  const oneWay: number[] = [];
  for (const j of state.ties(TIE * state.magnitude())) {
    if (state.rise[j] !== state.fall[j]) oneWay.push(j);
    else if (!method.tryAppend(j)) return false;
  }
  if (oneWay.length === 0) return true;

  const top = state.factor.size;
  const rows = route.rotated.rows - top;
  const hull = new Columns(rows + 1, oneWay.length + 1).clear();
  const part = new Subproblem(oneWay.length, false);
  oneWay.forEach((j, p) => {
    kernels.addScaled(hull.at(p), route.rotated.at(j, top), state.direction(j) / state.terms.norms[j], rows);
  });
  for (let p = 0; p < hull.count; p++) hull.data[p * hull.stride + rows] = 1;
  for (const vector of [part.x, part.terms.lower, part.terms.l1, part.terms.l2])
    kernels.clear(at(vector), vector.length);
  for (const vector of [part.terms.norms, part.terms.dataNorms]) vector.fill(1);
  part.terms.upper.fill(Infinity);
  const nearest = begin(hull, part, 1).method;
  nearest.run(stepLimit(oneWay.length), Infinity);
  const gap = hull.at(oneWay.length, nearest.state.factor.size);
  return Math.sqrt(kernels.dot(gap, gap, hull.rows - nearest.state.factor.size)) > TIE;
}
