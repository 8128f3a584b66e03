import type { DenseMatrix } from "../base/matrix.js";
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
          if (width < columns) this.gather(source, corner, top, height, left, width);
          else {
            tile.set(data.subarray(corner, corner + height * width));
            kernels.transpose(this.at(left, top), this.stride, at(tile), height, width);
          }
          for (let j = left; j < left + width; j++) {
            squares[j] += kernels.dot(this.at(j, top), this.at(j, top), height);
          }
        }
      }
    });
    return squares;
  }

  /** A tile whose rows lie far apart. Reading eight at once overlaps their waits for memory. */
  private gather(
    { data: from, columns: gap }: DenseMatrix,
    corner: number,
    top: number,
    height: number,
    left: number,
    width: number,
  ): void {
    const { data: to, stride } = this;
    let i = 0;
    for (; i + 8 <= height; i += 8) {
      for (let j = 0, a = corner + i * gap, b = left * stride + top + i; j < width; j++, a++, b += stride) {
        to[b] = from[a];
        to[b + 1] = from[a + gap];
        to[b + 2] = from[a + 2 * gap];
        to[b + 3] = from[a + 3 * gap];
        to[b + 4] = from[a + 4 * gap];
        to[b + 5] = from[a + 5 * gap];
        to[b + 6] = from[a + 6 * gap];
        to[b + 7] = from[a + 7 * gap];
      }
    }
    for (; i < height; i++)
      for (let j = 0; j < width; j++) to[(left + j) * stride + top + i] = from[corner + i * gap + j];
  }
}
