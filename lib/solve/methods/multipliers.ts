// General constraints by the method of multipliers (Hestenes 1969; Powell 1969). Each constraint becomes a
// heavy row with a bounded slack, which leaves a problem with bounds alone for the other methods. A round or
// two show which constraints and bounds hold, and Newton steps then meet those to the last digit.
import { LIMITS } from "../../base/limits.js";
import { largest } from "../../base/numbers.js";
import { KKT_TOLERANCE } from "../../certify/certificate.js";
import { scoped } from "../../kernels/heap.js";
import type { Design } from "../../linalg/design.js";
import { SparseDesign } from "../../linalg/sparse-design.js";
import { hasGeneralConstraints } from "../../problem/terms.js";
import { meetActiveConstraints, scaledNorm } from "../active-constraints.js";
import { keepIfBest } from "../best-point.js";
import { startWithinConstraints } from "../feasible-point.js";
import { freeCoefficients } from "../pieces.js";
import { type BoundedSolver, Relaxation } from "../relaxation.js";
import {
  type Instance,
  type Method,
  type MethodName,
  type Outcome,
  type SolverContext,
  isPast,
} from "../types.js";

const MOST_ROUNDS: number = 40;
/** How much heavier than the data a row is. Conjugate gradients suffer from more. */
const HEAVINESS = { dense: 256, sparse: 32 } as const;
/** A round should cut a constraint's gap by this factor, or its row is made heavier by the next. */
const PROGRESS: number = 0.1;
const GROWTH: number = 16;
const MOST_REWEIGHINGS: number = 12;

/** The weights that rounds used in vain, and which gaps stopped closing. */
interface Stall {
  weights: number[];
  stalled: boolean[];
}

type SolverMaker = (design: Design, instances: readonly Instance[]) => BoundedSolver;

export class MultipliersMethod implements Method {
  readonly name: MethodName = "multipliers";
  private shared: Relaxation | undefined;

  constructor(
    private readonly context: SolverContext,
    private readonly makeSolver: SolverMaker,
  ) {}

  /** A sum is the core's own, unless the fit may use more features than a dense factor can hold. */
  suits({ terms }: Instance): boolean {
    const { design } = this.context;
    return (
      hasGeneralConstraints(terms) ||
      (terms.sum !== undefined && design instanceof SparseDesign && design.count > LIMITS.workingSet)
    );
  }

  solve(instances: readonly Instance[]): void {
    for (const instance of instances)
      instance.outcome = isPast(this.context.deadline) ? "declined" : this.solveOne(instance);
  }

  private solveOne(instance: Instance): Outcome {
    const { design, deadline } = this.context;
    const { terms } = instance;
    const heaviness = HEAVINESS[design instanceof SparseDesign ? "sparse" : "dense"];
    const relax = (weights: readonly number[]): Relaxation =>
      new Relaxation(design, terms, weights, this.makeSolver);
    // All targets share these rows, and so one Gram matrix.
    this.shared ??= relax(terms.constraints.map(({ row }) => heaviness / typicalSize(row, terms.norms)));
    instance.multipliers.fill(0);
    let verdict: Stall | "checked" = this.iterate(instance, this.shared);
    if (verdict === "checked") return verdict;
    // Infeasible constraints never converge, so they are refused here.
    const before = instance.x.slice();
    startWithinConstraints(instance);
    this.context.check(instance);
    keepIfBest(instance);
    instance.x.set(before);
    for (let tries = 0; tries < MOST_REWEIGHINGS && verdict !== "checked" && !isPast(deadline); tries++) {
      const free = freeCoefficients(instance);
      const { weights, stalled }: Stall = verdict;
      const next: number[] = terms.constraints.map(({ row }, i) => {
        const suited = heaviness / scaledNorm(row, terms.norms, free);
        if (stalled[i]) return Math.max(GROWTH * weights[i], suited < Infinity ? suited : 0);
        return tries === 0 && suited < Infinity ? suited : weights[i];
      });
      verdict = scoped(() => this.iterate(instance, relax(next)));
    }
    return verdict === "checked" ? verdict : "doubtful";
  }

  /** Rounds with one set of weights, until the answer passes or some gap stops closing. */
  private iterate(instance: Instance, relaxation: Relaxation): "checked" | Stall {
    const { context } = this;
    const weights = relaxation.load(instance);
    let before = weights.map(() => Infinity);
    let stalled = weights.map(() => false);
    for (let round = 0; round < MOST_ROUNDS && !isPast(context.deadline); round++) {
      const { gaps, limits, isSolved } = relaxation.solve(instance);
      const [x, multipliers] = [instance.x.slice(), [...instance.multipliers]];
      meetActiveConstraints(context.design, instance, limits);
      context.check(instance);
      if (isSolved && instance.kktResidual <= KKT_TOLERANCE) return "checked";
      keepIfBest(instance);
      instance.x.set(x);
      instance.multipliers = multipliers;
      const worst = largest(gaps);
      stalled = gaps.map((gap, i) => gap > PROGRESS * before[i] && gap >= PROGRESS * worst);
      if (stalled.includes(true) || (worst === 0 && round > 0)) break;
      before = gaps;
    }
    return { weights, stalled };
  }
}

/** As `scaledNorm` over all columns, but not swayed by a few of another scale. */
function typicalSize(row: Float64Array, norms: Float64Array): number {
  const sizes = row
    .map((entry, j) => Math.abs(entry) / norms[j])
    .filter((size) => size > 0 && size < Infinity)
    .sort();
  return sizes[sizes.length >> 1] * Math.sqrt(sizes.length) || largest(row.map(Math.abs));
}
