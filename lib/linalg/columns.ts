import { type DenseMatrix, copyRun } from "../base/matrix.js";
import { at, even, scoped, scratch, strideFor } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";

// A tile is copied, transposed and squared while it is still in the second-level cache.
const TILE_CELLS: number = 24576;
const TILE_COLUMNS: number = 512;

/** A matrix in column order on the kernels' heap. An odd row count is padded with one row of zeros. */
export class Columns {
  readonly stride: number;
  readonly evenRows: number;
  readonly data: Float64Array;
  readonly address: number;

  constructor(
    readonly rows: number,
    readonly count: number,
  ) {
    this.stride = strideFor(rows);
    this.evenRows = even(rows);
    this.data = scratch(this.stride * count);
    this.address = at(this.data);
    if (rows & 1) for (let j = 0; j < count; j++) this.data[j * this.stride + rows] = 0;
  }

  at(column: number, row: number = 0): number {
    return this.address + 8 * (column * this.stride + row);
  }

  column(index: number): Float64Array {
    return this.data.subarray(index * this.stride, index * this.stride + this.rows);
  }

  clear(): this {
    this.data.fill(0);
    return this;
  }

  /** Copies `count` columns of `source`, from `first`, and returns each one's sum of squares. */
  load(source: DenseMatrix, first: number, count: number): number[] {
    const { rows, columns, data } = source;
    const squares = new Array<number>(count).fill(0);
    scoped(() => {
      const tile = scratch(Math.min(TILE_CELLS, rows * count));
      for (let left = 0; left < count; left += TILE_COLUMNS) {
        const width = Math.min(TILE_COLUMNS, count - left);
        const tileRows = Math.floor(TILE_CELLS / width) & ~7;
        for (let top = 0; top < rows; top += tileRows) {
          const height = Math.min(tileRows, rows - top);
          const corner = top * columns + first + left;
          if (width === columns) tile.set(data.subarray(corner, corner + height * width));
          else for (let i = 0; i < height; i++) copyRun(tile, i * width, data, corner + i * columns, width);
          kernels.transpose(this.at(left, top), this.stride, at(tile), height, width);
          for (let j = left; j < left + width; j++) {
            squares[j] += kernels.dot(this.at(j, top), this.at(j, top), height);
          }
        }
      }
    });
    return squares;
  }
}
