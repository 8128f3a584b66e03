import { indexes, scratch } from "../kernels/heap.js";
import { Triangle } from "../linalg/triangle.js";
import type { Terms } from "../problem/types.js";

/**
 * The state of the active-set method: a feasible point whose coefficients are each free or held.
 * The objective is quadratic between a coefficient's breakpoints (its bounds, and zero under an L1
 * penalty). A free one moves within one such piece and has a column in the triangular factor.
 */
export class Partition {
  readonly factor: Triangle;
  /** The free coefficients, in the factor's order. */
  readonly free: Int32Array;
  readonly isFree: Int32Array;
  /** Of a free coefficient: its piece, and the L1 penalty's slope there. */
  readonly floor: Float64Array;
  readonly ceiling: Float64Array;
  readonly slope: Float64Array;
  /** A held coefficient wants to move when its descent is above `rise` or below `fall`. */
  readonly rise: Float64Array;
  readonly fall: Float64Array;
  /** Minus the gradient of the smooth part, with the pull of the sum constraint. */
  readonly descent: Float64Array;
  terms!: Terms;
  x!: Float64Array;
  count: number = 0;
  targetNorm: number = 0;
  /** Of the sum constraint. */
  multiplier: number = 0;
  /** Whether a coefficient has been held anywhere but at zero. */
  hasOffsets: boolean = false;

  /** At most `most` of the `capacity` coefficients are ever free together. */
  constructor(capacity: number, most: number = capacity) {
    this.factor = new Triangle(most);
    this.free = indexes(capacity + 1);
    this.isFree = indexes(capacity);
    this.floor = scratch(capacity);
    this.ceiling = scratch(capacity);
    this.slope = scratch(capacity);
    this.rise = scratch(capacity);
    this.fall = scratch(capacity);
    this.descent = scratch(capacity + 1);
  }

  isBetweenBreakpoints(j: number): boolean {
    const { lower, upper, l1 } = this.terms;
    const value = this.x[j];
    return value > lower[j] && value < upper[j] && (value !== 0 || l1[j] === 0);
  }

  hold(j: number): void {
    const { lower, upper, l1 } = this.terms;
    const value = this.x[j];
    this.isFree[j] = 0;
    this.rise[j] = value < upper[j] ? (value >= 0 ? l1[j] : -l1[j]) : Infinity;
    this.fall[j] = value > lower[j] ? (value > 0 ? l1[j] : -l1[j]) : -Infinity;
    if (value !== 0) this.hasOffsets = true;
  }

  /** Frees a coefficient on the piece where it lies, or the one that `direction` leads into. */
  release(j: number, direction: number): void {
    const { lower, upper, l1 } = this.terms;
    const isPositive = this.x[j] > 0 || (this.x[j] === 0 && direction > 0);
    this.isFree[j] = 1;
    this.slope[j] = isPositive ? l1[j] : -l1[j];
    this.floor[j] = l1[j] > 0 && isPositive ? Math.max(lower[j], 0) : lower[j];
    this.ceiling[j] = l1[j] > 0 && !isPositive ? Math.min(upper[j], 0) : upper[j];
    this.bar(j);
  }

  /** Keeps a coefficient from being chosen until it is held anew. */
  bar(j: number): void {
    this.rise[j] = Infinity;
    this.fall[j] = -Infinity;
  }

  gain(j: number): number {
    const up = this.descent[j] - this.rise[j];
    const down = this.fall[j] - this.descent[j];
    return up > down ? up : down;
  }

  direction(j: number): number {
    return this.descent[j] - this.rise[j] >= this.fall[j] - this.descent[j] ? 1 : -1;
  }

  /** |b| + sum |a_j| |x_j|. Rounding in the residual is eps times this. */
  magnitude(): number {
    const { x, free, factor } = this;
    const { norms } = this.terms;
    let total = this.targetNorm;
    if (this.hasOffsets) for (let j = 0; j < this.count; j++) total += norms[j] * Math.abs(x[j]);
    else for (let p = 0; p < factor.size; p++) total += norms[free[p]] * Math.abs(x[free[p]]);
    return total;
  }

  /** What the sum constraint leaves for the free coefficients. */
  freeTotal(): number {
    const { sum } = this.terms;
    if (!sum) return 0;
    let total = sum.max;
    if (!this.hasOffsets) return total;
    for (let j = 0; j < this.count; j++) if (!this.isFree[j]) total -= sum.row[j] * this.x[j];
    return total;
  }

  condition(): number {
    return this.factor.condition(this.terms.norms, this.free);
  }

  /** The held coefficients whose gain is zero to within `tolerance` times their norm. */
  ties(tolerance: number): number[] {
    const { dataNorms, norms } = this.terms;
    const tied: number[] = [];
    for (let j = 0; j < this.count; j++) {
      if (norms[j] > 0 && this.gain(j) >= -tolerance * dataNorms[j]) tied.push(j);
    }
    return tied;
  }
}
