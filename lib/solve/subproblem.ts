import { at, scratch } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Terms } from "../problem/types.js";

const VECTORS = ["lower", "upper", "l1", "l2", "dataNorms", "norms"] as const;

/** Room for the terms and the point of some of a problem's columns. The others must be at zero. */
export class Subproblem {
  readonly x: Float64Array;
  readonly terms: Terms;

  constructor(capacity: number, hasSum: boolean) {
    const [x, lower, upper, l1, l2, dataNorms, norms, row] = Array.from({ length: 8 }, () =>
      scratch(capacity),
    );
    const sum = hasSum ? { row, min: 0, max: 0 } : undefined;
    this.x = x;
    this.terms = { lower, upper, l1, l2, dataNorms, norms, sum, constraints: sum ? [sum] : [] };
  }

  load(terms: Terms, x: Float64Array, columns: Int32Array, count: number): void {
    const pick = (to: Float64Array, from: Float64Array): void =>
      kernels.gather(at(to), at(from), columns.byteOffset, count);
    pick(this.x, x);
    for (const name of VECTORS) pick(this.terms[name], terms[name]);
    if (this.terms.sum && terms.sum) {
      pick(this.terms.sum.row, terms.sum.row);
      this.terms.sum.min = this.terms.sum.max = terms.sum.max;
    }
  }
}
