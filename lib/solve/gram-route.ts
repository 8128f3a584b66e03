import { EPSILON } from "../base/numbers.js";
import { at, even, scratch } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Columns } from "../linalg/columns.js";
import type { Route } from "./active-set.js";
import type { Partition } from "./partition.js";

/** A squared distance below this share of the squared norm has lost too many digits to use. */
const LEAST_PIVOT: number = 1e-11;

/** The fast route: the normal equations, by Cholesky with updates. O(count size) flops a step. */
export class GramRoute implements Route {
  /** A'b */
  readonly products: Float64Array;
  private readonly projection: Float64Array;
  private readonly floors: Float64Array;
  /** How many leading entries of `projection` still hold. */
  private known: number = 0;

  constructor(
    private readonly state: Partition,
    readonly gram: Columns,
  ) {
    this.products = scratch(gram.count + 1).fill(0);
    this.projection = scratch(gram.count + 1);
    this.floors = scratch(gram.count);
  }

  probe(j: number): number {
    const { factor, terms } = this.state;
    const spare = factor.at(factor.size);
    this.writeHessianColumn(j, factor.size);
    factor.solveTransposed(spare);
    const square = factor.diagonal(factor.size) - kernels.dot(spare, spare, factor.size);
    return square > LEAST_PIVOT * terms.norms[j] * terms.norms[j] ? Math.sqrt(square) : 0;
  }

  append(j: number, distance: number): void {
    const { factor } = this.state;
    if (this.state.x[j] !== 0) this.known = 0;
    this.known = Math.min(this.known, factor.size);
    factor.data[factor.size * factor.stride + factor.size++] = distance;
  }

  appendMany(end: number): void {
    const { factor, free, terms } = this.state;
    for (let p = factor.size; p < end; p++) {
      this.writeHessianColumn(free[p], p);
      this.floors[p] = LEAST_PIVOT * terms.norms[free[p]] * terms.norms[free[p]];
    }
    if (end > factor.size) {
      factor.size = kernels.extendCholesky(factor.address, factor.stride, factor.size, end, at(this.floors));
    }
    this.known = 0;
  }

  remove(position: number): void {
    this.state.factor.drop(position);
    this.known = Math.min(this.known, position);
  }

  project(out: Float64Array): void {
    const { state, projection, products, gram } = this;
    const { factor, free, slope, x, isFree } = state;
    const { sum } = state.terms;
    const known = state.hasOffsets ? 0 : this.known;
    const total = state.freeTotal();
    for (let p = known; p < factor.size; p++) {
      const j = free[p];
      projection[p] = products[j] - slope[j] + (sum ? sum.row[j] * total : 0);
    }
    for (let j = 0; state.hasOffsets && j < state.count; j++) {
      if (isFree[j] || x[j] === 0) continue;
      for (let p = 0; p < factor.size; p++) projection[p] -= gram.data[j * gram.stride + free[p]] * x[j];
    }
    factor.solveTransposed(at(projection), known);
    this.known = factor.size;
    kernels.copy(at(out), at(projection), factor.size);
  }

  /** A'b - A'Ax, which coordinate descent also starts from. */
  smoothDescent(): void {
    const { descent, x, count } = this.state;
    kernels.copy(at(descent), at(this.products), count);
    kernels.subtractProduct(at(descent), even(count), this.gram.address, this.gram.stride, at(x), count);
  }

  measure(): number {
    const { state } = this;
    const { descent, x, count, terms } = state;
    this.smoothDescent();
    // Only held coefficients are read, so a ridge matters only away from zero.
    for (let j = 0; state.hasOffsets && j < count; j++) descent[j] -= terms.l2[j] * x[j];
    if (terms.sum) kernels.addScaled(at(descent), at(terms.sum.row), -state.multiplier, count);
    return 4 * EPSILON * state.magnitude();
  }

  /** Column j of A'A + diag(l2) + row row'. The sum's row costs nothing where the sum holds. */
  private writeHessianColumn(j: number, position: number): void {
    const { factor, free, terms } = this.state;
    const start = position * factor.stride;
    kernels.gather(factor.at(position), this.gram.at(j), free.byteOffset, position);
    factor.data[start + position] = this.gram.data[j * this.gram.stride + j] + terms.l2[j];
    if (!terms.sum) return;
    const { row } = terms.sum;
    for (let p = 0; p < position; p++) factor.data[start + p] += row[free[p]] * row[j];
    factor.data[start + position] += row[j] * row[j];
  }
}
