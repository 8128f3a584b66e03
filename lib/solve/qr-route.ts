import { EPSILON } from "../base/numbers.js";
import { at, scratch } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Columns } from "../linalg/columns.js";
import type { Route } from "./active-set.js";
import type { Partition } from "./partition.js";

/** A column this close to the free ones, relative to its norm, differs from them by rounding. */
const DEPENDENT: number = 50 * EPSILON;

/**
 * The safe route: Householder QR with updates, O(rows count) flops a step. `rotated` holds Q'[A b],
 * ridge and sum rows included, so gradients come from the residual's own digits.
 */
export class QrRoute implements Route {
  private readonly vector: Float64Array;
  private readonly heldValues: Float64Array;

  constructor(
    private readonly state: Partition,
    readonly rotated: Columns,
  ) {
    this.vector = scratch(rotated.evenRows);
    this.heldValues = scratch(state.count);
  }

  probe(j: number): number {
    const { factor, terms } = this.state;
    kernels.copy(factor.at(factor.size), this.rotated.at(j), factor.size);
    const rest = this.rotated.at(j, factor.size);
    const distance = Math.sqrt(kernels.dot(rest, rest, this.rotated.rows - factor.size));
    return distance > DEPENDENT * terms.norms[j] ? distance : 0;
  }

  append(j: number): void {
    const { rotated, vector } = this;
    const { factor } = this.state;
    const row = factor.size++;
    const length = rotated.rows - row - 1;
    const pivot = j * rotated.stride + row;
    kernels.copy(at(vector), rotated.at(j, row + 1), length);
    // prettier-ignore
    rotated.data[pivot] = factor.data[row * factor.stride + row] = kernels.reflect(
      rotated.data[pivot], at(vector), length,
      rotated.at(0, row), rotated.stride, rotated.at(0, row + 1), rotated.stride, rotated.count,
    );
    kernels.clear(rotated.at(j, row + 1), length);
  }

  /** Columns join one at a time here. */
  appendMany(): void {}

  remove(position: number): void {
    const { rotated } = this;
    const { factor, free } = this.state;
    factor.drop(position);
    for (let i = position; i < factor.size; i++) {
      const { turns } = factor;
      kernels.rotateRows(rotated.at(0, i), rotated.stride, rotated.count, turns[2 * i], turns[2 * i + 1]);
      rotated.data[free[i] * rotated.stride + i + 1] = 0;
    }
  }

  project(out: Float64Array): void {
    const { factor } = this.state;
    this.loadHeldResidual();
    this.writePull(out, 0);
    for (let p = 0; p < factor.size; p++) out[p] = this.vector[p] - out[p];
  }

  measure(): number {
    const { state, rotated, vector } = this;
    const { descent, count, terms } = state;
    this.loadHeldResidual();
    // At the minimiser the leading part of the residual balances the penalty and the constraint.
    this.writePull(vector, state.multiplier);
    kernels.clear(at(descent), count);
    // prettier-ignore
    kernels.crossProduct(
      at(descent), 0, 1, rotated.evenRows, count, rotated.address, rotated.stride, 0, count, at(vector), 0, 0, 1,
    );
    if (terms.sum) kernels.addScaled(at(descent), at(terms.sum.row), -state.multiplier, count);
    return 4 * EPSILON * Math.sqrt(kernels.dot(at(vector), at(vector), rotated.rows));
  }

  /** Q'(b - A_held x_held) */
  private loadHeldResidual(): void {
    const { rotated, heldValues } = this;
    const { count, isFree, x, hasOffsets } = this.state;
    kernels.copy(at(this.vector), rotated.at(count), rotated.evenRows);
    if (!hasOffsets) return;
    for (let j = 0; j < count; j++) heldValues[j] = isFree[j] ? 0 : x[j];
    kernels.subtractProduct(
      at(this.vector),
      rotated.evenRows,
      rotated.address,
      rotated.stride,
      at(heldValues),
      count,
    );
  }

  /** R^-T (slope + multiplier row) */
  private writePull(out: Float64Array, multiplier: number): void {
    const { factor, free, slope, terms } = this.state;
    for (let p = 0; p < factor.size; p++) {
      out[p] = slope[free[p]] + (terms.sum ? multiplier * terms.sum.row[free[p]] : 0);
    }
    factor.solveTransposed(at(out));
  }
}
