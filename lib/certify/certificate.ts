// The optimality check. It sees the data and a proposed point, and nothing of how that was found.
import { EPSILON } from "../base/numbers.js";
import { at, even, scratch, zeros } from "../kernels/heap.js";
import { compiled, kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import type { Claim } from "./claim.js";
import { correlateAlongPath } from "./path-products.js";

const check = compiled as {
  worstViolation(
    terms: number,
    stride: number,
    x: number,
    descent: number,
    pulls: number,
    targetNorm: number,
    out: number,
  ): number;
};

/** Rounding in sums over millions of rows reaches tens of eps; an early stop lands far above this. */
export const KKT_TOLERANCE: number = 1024 * EPSILON;

/** Fewer claims, or fewer columns, do not repay bounding their products. */
const PATH_CLAIMS: number = 24;
const PATH_COLUMNS: number = 128;

/**
 * Computes r = b - Ax and A'r afresh, in 4 rows features flops a claim, and measures how far the
 * Karush-Kuhn-Tucker conditions are from holding, relative to the size of their terms.
 */
export class Certificate {
  readonly residuals: Columns;
  /** For each claim, how fast the objective falls along each coefficient's best allowed direction. */
  readonly gains: Columns;
  private readonly pulls: Float64Array;
  private readonly pullsAddress: number;
  private readonly sums: Float64Array;
  private readonly sumsAddress: number;

  constructor(
    private readonly design: Design,
    slots: number,
  ) {
    this.residuals = new Columns(design.rows, slots);
    this.gains = new Columns(design.count, slots);
    this.pullsAddress = at((this.pulls = zeros(even(design.count))));
    this.sumsAddress = at((this.sums = scratch(2)));
  }

  check(claims: readonly Claim[], first: number, count: number): void {
    const { design, residuals, gains } = this;
    design.residuals(claims, first, count, residuals);
    const { target, terms: firstTerms } = claims[first];
    const isPath =
      count >= PATH_CLAIMS && design.count > PATH_COLUMNS && target === claims[first + count - 1].target;
    if (isPath && firstTerms.constraints.length === 0)
      correlateAlongPath(design, claims, first, count, residuals, gains);
    else design.correlate(residuals, first, count, gains);
    for (let slot = first; slot < first + count; slot++) {
      const claim = claims[slot];
      const { terms } = claim;
      claim.residualSquare = kernels.dot(residuals.at(slot), residuals.at(slot), design.rows);
      const breach = terms.constraints.length > 0 ? this.applyConstraints(claim, slot) : 0;
      // prettier-ignore
      const violation = check.worstViolation(
        terms.address, terms.stride, claim.address, gains.at(slot), this.pullsAddress, claim.target.norm, this.sumsAddress,
      );
      claim.kktResidual = breach >= 0 ? Math.max(breach, violation) : Infinity;
      claim.magnitude = this.sums[0];
      claim.penalty = this.sums[1];
    }
  }

  /** Subtracts the constraints' pull from A'r and returns their worst relative violation. */
  private applyConstraints({ x, terms, multipliers }: Claim, slot: number): number {
    const { pulls } = this;
    const descent = this.gains.data;
    const start = slot * this.gains.stride;
    let worst = 0;
    terms.constraints.forEach(({ row, min, max }, i) => {
      let value = 0;
      let size = 0;
      for (let j = 0; j < row.length; j++) {
        value += row[j] * x[j];
        size += Math.abs(row[j] * x[j]);
        descent[start + j] -= multipliers[i] * row[j];
        pulls[j] = (i > 0 ? pulls[j] : 0) + Math.abs(multipliers[i] * row[j]);
      }
      // A constraint that pushes must also be met exactly.
      const slack = multipliers[i] > 0 ? max - value : multipliers[i] < 0 ? value - min : 0;
      const gap = Math.max(min - value, value - max, slack);
      if (!(gap <= 0)) worst = Math.max(worst, gap / (size + gap));
    });
    return worst;
  }
}
