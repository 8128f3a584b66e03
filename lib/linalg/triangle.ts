import { at, scratch } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "./columns.js";

const GOLDEN_RATIO: number = (Math.sqrt(5) - 1) / 2;

/** An upper triangular factor R, of a Cholesky or QR factorisation, that gains and loses columns. */
export class Triangle extends Columns {
  size: number = 0;
  /** Cosine and sine of each rotation of the last `drop`, by row. */
  readonly turns: Float64Array;
  private readonly work: Float64Array;

  constructor(capacity: number) {
    // One spare column holds a candidate.
    super(capacity + 1, capacity + 1);
    this.turns = scratch(2 * capacity);
    this.work = scratch(capacity + 1);
  }

  diagonal(position: number): number {
    return this.data[position * this.stride + position];
  }

  solve(vector: number): void {
    kernels.solveUpper(this.address, this.stride, this.size, vector);
  }

  solveTransposed(vector: number, known: number = 0): void {
    kernels.solveTransposed(this.address, this.stride, known, this.size, vector);
  }

  drop(position: number): void {
    kernels.dropColumn(this.address, this.stride, this.size--, position, at(this.turns));
  }

  /** The distance of one column from the span of the others: 1 / |R^-T e|. */
  separation(position: number): number {
    const work = at(this.work.fill(0, 0, this.size));
    this.work[position] = 1;
    this.solveTransposed(work, position);
    return 1 / Math.sqrt(kernels.dot(work, work, this.size));
  }

  /**
   * Estimates 1 / (least singular value) once columns are scaled to unit norm, by one step of
   * inverse iteration from an irregular vector, and no lower than the diagonal shows. 2 size^2 flops.
   */
  condition(norms: Float64Array, members: Int32Array): number {
    const { size, work } = this;
    let estimate = 1;
    for (let p = 0, phase = 0.1; p < size; p++) {
      phase += phase > 0.5 - GOLDEN_RATIO ? GOLDEN_RATIO - 1 : GOLDEN_RATIO;
      work[p] = norms[members[p]] * phase;
      const ratio = Math.abs(norms[members[p]] / this.diagonal(p));
      if (ratio > estimate) estimate = ratio;
    }
    const vector = at(work);
    this.solveTransposed(vector);
    const before = kernels.dot(vector, vector, size);
    this.solve(vector);
    let after = 0;
    for (let p = 0; p < size; p++) {
      const scaled = work[p] * norms[members[p]];
      after += scaled * scaled;
    }
    return size === 0 ? 1 : Math.max(estimate, Math.sqrt(after / before));
  }
}
