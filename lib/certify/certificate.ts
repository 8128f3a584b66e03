// The optimality check. It sees the data and a proposed point, and nothing of how that was found.
import { EPSILON } from "../base/numbers.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import type { Target, Terms } from "../problem/types.js";

/** Rounding in sums over millions of rows reaches tens of eps; an early stop lands far above this. */
export const KKT_TOLERANCE: number = 1024 * EPSILON;

export interface Claim {
  target: Target;
  terms: Terms;
  x: Float64Array;
  /** One per constraint: positive where its `max` pushes back, negative where its `min` does. */
  multipliers: Float64Array;
  /** The check fills in the rest. */
  kktResidual: number;
  residualSquare: number;
  penalty: number;
  /** |b| + sum |a_j| |x_j|: the size of what cancels in the residual. */
  magnitude: number;
}

/**
 * Computes r = b - Ax and A'r afresh, in 4 rows features flops a claim, and measures how far the
 * Karush-Kuhn-Tucker conditions are from holding, relative to the size of their terms.
 */
export class Certificate {
  readonly residuals: Columns;
  /** A'r for each claim, less the pull of its ridge and its constraints. */
  readonly descents: Columns;

  constructor(
    private readonly design: Design,
    slots: number,
  ) {
    this.residuals = new Columns(design.rows, slots);
    this.descents = new Columns(design.count, slots);
  }

  check(claims: readonly Claim[], first: number, count: number): void {
    const { design, residuals } = this;
    for (let slot = first; slot < first + count; slot++) {
      const r = residuals.at(slot);
      kernels.copy(r, claims[slot].target.address, design.rows);
      design.subtract(r, claims[slot].x);
      claims[slot].residualSquare = kernels.dot(r, r, design.rows);
    }
    design.correlate(residuals, first, count, this.descents);
    for (let slot = first; slot < first + count; slot++) this.judge(claims[slot], slot);
  }

  private judge(claim: Claim, slot: number): void {
    const { x, terms } = claim;
    const { lower, upper, l1, l2, norms } = terms;
    const descent = this.descents.data;
    const start = slot * this.descents.stride;
    const count = this.design.count;
    let magnitude = claim.target.norm;
    let penalty = 0;
    for (let j = 0; j < count; j++) {
      const size = Math.abs(x[j]);
      magnitude += norms[j] * size;
      penalty += (2 * l1[j] + l2[j] * size) * size;
      descent[start + j] -= l2[j] * x[j];
    }
    const hasConstraints = terms.constraints.length > 0;
    let worst = hasConstraints ? this.applyConstraints(claim, start) : 0;
    for (let j = 0; j < count; j++) {
      const value = x[j];
      if (!(value >= lower[j] && value <= upper[j]) || Number.isNaN(descent[start + j])) worst = Infinity;
      const violation = gainOf(descent[start + j], value, lower[j], upper[j], l1[j]);
      if (violation <= 0) continue;
      const scale = norms[j] * magnitude + l1[j] + (hasConstraints ? constraintPull(claim, j) : 0);
      worst = Math.max(worst, violation / scale);
    }
    claim.magnitude = magnitude;
    claim.penalty = penalty;
    claim.kktResidual = worst >= 0 && magnitude < Infinity ? worst : Infinity;
  }

  /** Subtracts the constraints' pull and returns their worst relative violation. */
  private applyConstraints({ x, terms, multipliers }: Claim, start: number): number {
    let worst = 0;
    terms.constraints.forEach(({ row, min, max }, i) => {
      let value = 0;
      let size = 0;
      for (let j = 0; j < this.design.count; j++) {
        value += row[j] * x[j];
        size += Math.abs(row[j] * x[j]);
        this.descents.data[start + j] -= multipliers[i] * row[j];
      }
      // A constraint that pushes must also be met exactly.
      const slack = multipliers[i] > 0 ? max - value : multipliers[i] < 0 ? value - min : 0;
      const gap = Math.max(min - value, value - max, slack);
      if (!(gap <= 0)) worst = Math.max(worst, gap / (size + gap));
    });
    return worst;
  }
}

/** How fast the objective falls along a coefficient's best allowed direction. */
export function gainOf(descent: number, x: number, lower: number, upper: number, l1: number): number {
  const rising = x < upper ? descent - (x >= 0 ? l1 : -l1) : -Infinity;
  const falling = x > lower ? (x > 0 ? l1 : -l1) - descent : -Infinity;
  return rising > falling ? rising : falling;
}

function constraintPull({ terms, multipliers }: Claim, j: number): number {
  return terms.constraints.reduce((total, { row }, i) => total + Math.abs(multipliers[i] * row[j]), 0);
}
