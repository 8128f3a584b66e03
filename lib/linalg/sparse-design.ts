import { at, indexView, scratch, view } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Columns } from "./columns.js";
import type { Design, Point } from "./design.js";

/** Compressed columns with ascending, distinct rows. */
export interface CompressedColumns {
  starts: Int32Array;
  rowIndexes: Int32Array;
  values: Float64Array;
}

/** A = S - unit means', where S is sparse: centring is implied, so it fills nothing in. */
export class SparseDesign implements Design {
  readonly rows: number;
  readonly count: number;
  private readonly dense: Float64Array;

  constructor(
    private readonly sparse: CompressedColumns,
    private readonly unit: Float64Array,
    private readonly means: Float64Array,
  ) {
    this.rows = unit.length;
    this.count = means.length;
    this.dense = scratch(this.rows).fill(0);
  }

  residual(r: number, b: number, coefficients: number): void {
    const [residual, x] = [view(r, this.rows), view(coefficients, this.count)];
    kernels.copy(r, b, this.rows);
    let shift = 0;
    for (let j = 0; j < this.count; j++) {
      if (x[j] === 0) continue;
      this.addColumn(j, -x[j], residual);
      shift += this.means[j] * x[j];
    }
    if (shift !== 0) kernels.addScaled(r, at(this.unit), shift, this.rows);
  }

  residuals(fits: readonly Point[], first: number, count: number, out: Columns): void {
    for (let slot = first; slot < first + count; slot++)
      this.residual(out.at(slot), fits[slot].target.address, fits[slot].address);
  }

  correlate(vectors: Columns, first: number, count: number, out: Columns): void {
    for (let t = first; t < first + count; t++) {
      const [vector, products] = [vectors.column(t), out.column(t)];
      kernels.clear(out.at(t), out.stride);
      const level = kernels.dot(at(vector), at(this.unit), this.rows);
      for (let j = 0; j < this.count; j++) products[j] = this.dot(j, vector, level);
    }
  }

  correlatePicked(
    r: number,
    columns: number,
    count: number,
    out: number,
    vectors: number = 1,
    rStride: number = 0,
    outStride: number = count,
  ): void {
    const picks = indexView(columns, count);
    for (let t = 0; t < vectors; t++) {
      const [vector, products] = [view(r + 8 * t * rStride, this.rows), view(out + 8 * t * outStride, count)];
      const level = kernels.dot(at(vector), at(this.unit), this.rows);
      for (let p = 0; p < count; p++) products[p] = this.dot(picks[p], vector, level);
    }
  }

  gram(picks: Int32Array, from: number, to: number, out: Columns): void {
    const { dense, means, unit } = this;
    const weight = kernels.dot(at(unit), at(unit), this.rows);
    for (let q = from; q < to; q++) {
      const j = picks[q];
      this.addColumn(j, 1, dense);
      for (let p = 0; p <= q; p++) {
        out.data[q * out.stride + p] = this.dot(picks[p], dense, means[j] * weight);
      }
      this.addColumn(j, -1, dense);
    }
  }

  copyRows(column: number, top: number, height: number, out: Columns, outColumn: number): void {
    const { starts, rowIndexes, values } = this.sparse;
    const target = out.column(outColumn);
    for (let i = 0; i < height; i++) target[i] = -this.means[column] * this.unit[top + i];
    let [low, high] = [starts[column], starts[column + 1]];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (rowIndexes[middle] < top) low = middle + 1;
      else high = middle;
    }
    for (let p = low; p < starts[column + 1] && rowIndexes[p] < top + height; p++) {
      target[rowIndexes[p] - top] += values[p];
    }
  }

  private addColumn(j: number, factor: number, vector: Float64Array): void {
    const { starts, rowIndexes, values } = this.sparse;
    for (let p = starts[j]; p < starts[j + 1]; p++) vector[rowIndexes[p]] += factor * values[p];
  }

  /** Column j times a vector whose product with `unit` is `level`. */
  private dot(j: number, vector: Float64Array, level: number): number {
    const { starts, rowIndexes, values } = this.sparse;
    let total = 0;
    for (let p = starts[j]; p < starts[j + 1]; p++) total += values[p] * vector[rowIndexes[p]];
    return total - this.means[j] * level;
  }
}
