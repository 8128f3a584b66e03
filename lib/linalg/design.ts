import { indexes } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Columns } from "./columns.js";

/** The matrix A of the standard problem. Vectors are addresses on the kernels' heap. */
export interface Design {
  readonly rows: number;
  readonly count: number;
  /** r = b - A x. `r` may be `b`. */
  residual(r: number, b: number, x: number): void;
  /** Columns first..first + count of `out` become A' times the same columns of `vectors`. */
  correlate(vectors: Columns, first: number, count: number, out: Columns): void;
  /** out[p] = (column picks[p])' r */
  correlatePicked(r: number, picks: number, count: number, out: number): void;
  /** Fills columns from..to of the picked columns' Gram matrix, down to the diagonal. */
  gram(picks: Int32Array, from: number, to: number, out: Columns): void;
  copyRows(column: number, top: number, height: number, out: Columns, outColumn: number): void;
}

export class DenseDesign implements Design {
  readonly rows: number;
  readonly count: number;
  private readonly support: number;

  constructor(private readonly matrix: Columns) {
    this.rows = matrix.rows;
    this.count = matrix.count;
    this.support = indexes(matrix.count + 1).byteOffset;
  }

  residual(r: number, b: number, x: number): void {
    const { evenRows, address, stride, count } = this.matrix;
    kernels.subtractColumns(
      r,
      b,
      evenRows,
      address,
      stride,
      x,
      this.support,
      kernels.listNonzeros(x, count, this.support),
    );
  }

  correlate(vectors: Columns, first: number, count: number, out: Columns): void {
    const { evenRows, address, stride } = this.matrix;
    kernels.clear(out.at(first), count * out.stride);
    // prettier-ignore
    kernels.crossProduct(
      out.at(first), out.stride, 1, evenRows, this.count,
      address, stride, 0, this.count, vectors.at(first), vectors.stride, 0, count,
    );
  }

  correlatePicked(r: number, picks: number, count: number, out: number): void {
    const { evenRows, address, stride } = this.matrix;
    kernels.clear(out, count);
    kernels.crossProduct(out, 0, 1, evenRows, count, address, stride, picks, count, r, 0, 0, 1);
  }

  gram(picks: Int32Array, from: number, to: number, out: Columns): void {
    const { evenRows, address, stride } = this.matrix;
    for (let j = from; j < to; j++) kernels.clear(out.at(j), to);
    // prettier-ignore
    kernels.crossProduct(
      out.at(from), out.stride, 1, evenRows, from,
      address, stride, picks.byteOffset, to, address, stride, picks.byteOffset + 4 * from, to - from,
    );
  }

  copyRows(column: number, top: number, height: number, out: Columns, outColumn: number): void {
    kernels.copy(out.at(outColumn), this.matrix.at(column, top), height);
  }
}
