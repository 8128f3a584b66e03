// Grows a working set with a Gram matrix in single precision, then refines the fit in double precision
// against the data. That halves the main cost of a large, well-conditioned fit.
// Whatever is not clear-cut goes back to the exact Gram matrix.
import { LIMITS } from "../base/limits.js";
import { KKT_TOLERANCE } from "../certify/certificate.js";
import { keepIfBest } from "./best-point.js";
import type { FastSolver } from "./fast-solver.js";
import { tieTolerance } from "./screening.js";
import type { Instance, SolverContext } from "./types.js";
import type { WorkingSet } from "./working-set.js";

/** A smaller Gram matrix saves less than the extra passes over the data cost. */
const LEAST_COLUMNS: number = 256;
const LEAST_ENTRIES_PER_FEATURE: number = 64;
/** Fewer new columns do not repay rounding the old ones. */
const LEAST_NEWCOMERS: number = 16;
/** A step of refinement multiplies the error by about 1e-6 times the square of this. */
const MAX_CONDITION: number = 20;
/** Relative to the target. Under a smaller residual the duals drown in single precision's rounding. */
const LEAST_RESIDUAL: number = 1e-3;
/** Between these, products stay in single precision's range. */
const SMALLEST_NORM: number = 1e-9;
const LARGEST_NORM: number = 1e15;

interface SetSolver {
  readonly set: WorkingSet;
  readonly fast: FastSolver | undefined;
  solveOnSet(instance: Instance, start: "grown"): boolean;
  violators(instance: Instance): number[];
}

function isTame({ condition, residualSquare, target }: Instance): boolean {
  return condition < MAX_CONDITION && Math.sqrt(residualSquare) > LEAST_RESIDUAL * target.norm;
}

/** For an instance that is solved and measured on a set that is about to have `size` columns. */
export function suitsSinglePrecision({ design }: SolverContext, instance: Instance, size: number): boolean {
  return (
    size >= LEAST_COLUMNS &&
    size * size >= LEAST_ENTRIES_PER_FEATURE * design.count &&
    design.rows >= design.count &&
    design.singleGram !== undefined &&
    !instance.terms.sum &&
    isTame(instance) &&
    instance.terms.dataNorms.every((norm) => norm === 0 || (norm > SMALLEST_NORM && norm < LARGEST_NORM))
  );
}

/** True if the instance ends solved and measured. Either way, the set ends with the columns that it had. */
export function finishInSinglePrecision(
  context: SolverContext,
  solver: SetSolver,
  instance: Instance,
  newcomers: readonly number[],
): boolean {
  const { size } = solver.set;
  const isSolved = grow(context, solver, instance, newcomers) && sharpen(context, solver, instance);
  solver.set.truncate(size);
  return isSolved;
}

function grow(
  context: SolverContext,
  solver: SetSolver,
  instance: Instance,
  first: readonly number[],
): boolean {
  for (let newcomers = first; newcomers.length > 0; newcomers = solver.violators(instance)) {
    if (solver.set.size + newcomers.length > LIMITS.workingSet) return false;
    solver.set.add(newcomers, context.deadline, newcomers.length >= LEAST_NEWCOMERS);
    const isTrusted = solver.solveOnSet(instance, "grown");
    context.check(instance);
    if (context.deadline < Infinity) keepIfBest(instance);
    if (!isTrusted || !isTame(instance)) return false;
  }
  return true;
}

/** The verdict rests on the data alone: the certificate holds, and only free coefficients have duals near zero. */
function sharpen(context: SolverContext, { fast }: SetSolver, instance: Instance): boolean {
  const free = fast?.refineFully(instance);
  if (free === undefined) return false;
  context.check(instance);
  const { dataNorms, norms } = instance.terms;
  const bar = -tieTolerance(instance.condition) * instance.magnitude;
  const duals = context.certificate.duals.column(instance.slot);
  let level = 0;
  for (let j = 0; j < duals.length; j++) if (duals[j] >= bar * dataNorms[j] && norms[j] > 0) level++;
  return instance.kktResidual <= KKT_TOLERANCE && level === free;
}
