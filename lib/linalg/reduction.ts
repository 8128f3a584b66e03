import { kernels } from "../kernels/index.js";
import { Columns } from "./columns.js";

// A block of rows stays in cache through all the reflections that absorb it.
const BLOCK_CELLS: number = 49152;

/**
 * Reduces the rows of [A B] to [R C] with R'R = A'A and R'C = A'B, and to the squared norm of what
 * A leaves of each column of B. Householder QR by row blocks, as LAPACK's dtpqrt: about
 * 2 rows features (features + 2 targets) flops.
 */
export class Reduction {
  readonly factor: Columns;
  readonly leftoverSquares: Float64Array;

  constructor(
    readonly features: number,
    readonly targets: number,
  ) {
    this.factor = new Columns(features, features + targets).clear();
    this.leftoverSquares = new Float64Array(targets);
  }

  /** How many rows to hand to `absorb` at a time. */
  get blockRows(): number {
    return Math.max(128, Math.min(512, BLOCK_CELLS / (this.features + this.targets))) & ~7;
  }

  /** Takes in `height` rows of `block`, from `top`, and destroys them. */
  absorb(block: Columns, top: number, height: number): void {
    const { factor, features, targets } = this;
    for (let j = 0; j < features; j++) {
      const pivot = j * factor.stride + j;
      // prettier-ignore
      factor.data[pivot] = kernels.reflect(
        factor.data[pivot], block.at(j, top), height,
        factor.at(j + 1, j), factor.stride, block.at(j + 1, top), block.stride, features + targets - j - 1,
      );
    }
    for (let t = 0; t < targets; t++) {
      const rest = block.at(features + t, top);
      this.leftoverSquares[t] += kernels.dot(rest, rest, height);
    }
  }
}
