// The last digits of an answer: refinement against the data, and exact zeros.
import { EPSILON, clamp } from "../base/numbers.js";
import { at, even, indexes, scratch, zeros } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Design } from "../linalg/design.js";
import { type ActiveSet, isNegligible } from "./active-set.js";
import type { Job } from "./types.js";

/** Up to here one Newton step with a gradient from the data is as accurate as QR: cond^3 eps < 1. */
export const REFINABLE_CONDITION: number = 5e4;

/** Only a coefficient this small, relative to the whole fit, is examined for being rounding. */
const SUSPECT: number = 1e-9;

export class Polish {
  /** The last Newton step, in the factor's order. */
  readonly step: Float64Array;
  private readonly residual: Float64Array;
  private readonly picks: Int32Array;

  /** `columns` maps the method's coefficients to the design's. */
  constructor(
    private readonly design: Design,
    private readonly method: ActiveSet,
    private readonly columns: Int32Array,
  ) {
    this.step = scratch(method.state.factor.count);
    this.picks = indexes(method.state.factor.count);
    this.residual = zeros(even(design.rows));
  }

  /** Copies the method's point to the job. */
  publish(job: Job): void {
    const { x, count, terms, multiplier } = this.method.state;
    if (x !== job.x) for (let j = 0; j < count; j++) job.x[this.columns[j]] = x[j];
    if (terms.sum) job.multipliers[0] = multiplier;
  }

  /** The corrected seminormal equations (Bjorck 1987): 4 rows size flops. Returns the multiplier's change. */
  computeStep(job: Job): number {
    const { design, step, picks, method } = this;
    const { factor, free, x, slope, terms, multiplier } = method.state;
    const residual = at(this.residual);
    this.publish(job);
    kernels.copy(residual, job.target.address, design.rows);
    design.subtract(residual, job.x);
    for (let p = 0; p < factor.size; p++) picks[p] = this.columns[free[p]];
    design.correlatePicked(residual, picks, factor.size, at(step));
    for (let p = 0; p < factor.size; p++) {
      const j = free[p];
      step[p] -= terms.l2[j] * x[j] + slope[j] + (terms.sum ? multiplier * terms.sum.row[j] : 0);
    }
    factor.solveTransposed(at(step));
    return method.finishSolve(step, this.sumGap());
  }

  /** May leave a coefficient past its breakpoint, for `prune` to hold. */
  refine(job: Job): void {
    const { state } = this.method;
    state.multiplier += this.computeStep(job);
    for (let p = 0; p < state.factor.size; p++) state.x[state.free[p]] += this.step[p];
  }

  /** Holds each free coefficient that differs from a breakpoint by rounding alone. */
  prune(): boolean {
    const { state } = this.method;
    const { factor, free, x, floor, ceiling, terms } = state;
    const magnitude = state.magnitude();
    const before = factor.size;
    for (let p = before - 1; p >= 0 && factor.size > (terms.sum ? 1 : 0); p--) {
      const j = free[p];
      const gap = Math.min(x[j] - floor[j], ceiling[j] - x[j]);
      if (gap * terms.norms[j] > SUSPECT * magnitude) continue;
      const distance = factor.separation(p);
      if (!isNegligible(state, j, gap * distance * distance, distance, 8 * EPSILON * magnitude)) continue;
      this.method.fix(p, gap === x[j] - floor[j] ? floor[j] : ceiling[j]);
    }
    return factor.size < before;
  }

  /** Makes the point feasible to the last digit. */
  close(job: Job): void {
    const { factor, free, x, floor, ceiling, terms } = this.method.state;
    for (let p = 0; p < factor.size; p++) x[free[p]] = clamp(x[free[p]], floor[free[p]], ceiling[free[p]]);
    if (terms.sum) {
      const { row } = terms.sum;
      const gap = this.sumGap();
      // The rest of the sum goes where it disturbs the fit least.
      let taker = -1;
      for (let p = 0; p < factor.size; p++) {
        const j = free[p];
        const next = x[j] + gap / row[j];
        if (next < floor[j] || next > ceiling[j]) continue;
        if (taker < 0 || terms.norms[j] / row[j] < terms.norms[taker] / row[taker]) taker = j;
      }
      if (taker >= 0) x[taker] += gap / row[taker];
    }
    this.publish(job);
  }

  private sumGap(): number {
    const { x, count, terms } = this.method.state;
    return terms.sum ? terms.sum.max - kernels.dot(at(terms.sum.row), at(x), count) : 0;
  }
}
