import { range } from "../base/numbers.js";
import { at, even, scoped, zeros } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import { DenseDesign } from "../linalg/design.js";
import { emptyTerms } from "../problem/terms.js";
import type { Terms } from "../problem/types.js";
import { solveSafely } from "./safe-solver.js";
import { emptyInstance } from "./types.js";

/** A constraint is met if it misses by less than this fraction of its terms. */
const MET: number = 1e-10;

/**
 * A point within the bounds that meets every constraint, if there is one: the minimiser of
 * |Cx - s|^2 with min <= s <= max, which is a problem for the active-set core.
 */
export function findFeasiblePoint({ lower, upper, constraints }: Terms): Float64Array | undefined {
  return scoped(() => {
    const count = lower.length;
    const matrix = new Columns(constraints.length, count + constraints.length).clear();
    const terms = emptyTerms(matrix.count, false, 0);
    terms.lower.set(lower);
    terms.upper.set(upper);
    constraints.forEach(({ row, min, max }, i) => {
      const scale = Math.max(...[min, max].filter(Number.isFinite).map(Math.abs)) || Math.hypot(...row);
      row.forEach((entry, j) => (matrix.column(j)[i] = entry / scale));
      matrix.column(count + i)[i] = -1;
      terms.lower[count + i] = min / scale;
      terms.upper[count + i] = max / scale;
    });
    for (let j = 0; j < matrix.count; j++) {
      terms.norms[j] = terms.dataNorms[j] = Math.sqrt(kernels.dot(matrix.at(j), matrix.at(j), matrix.rows));
      terms.inverseNorms[j] = 1 / (terms.norms[j] || 1);
    }
    const instance = emptyInstance(0, terms, new Columns(matrix.count, 1));
    instance.target.address = at(zeros(even(matrix.rows)));
    solveSafely(new DenseDesign(matrix), range(matrix.count), [instance], Infinity);
    const point = instance.x.slice(0, count);
    return meetsConstraints(constraints, point) ? point : undefined;
  });
}

export function meetsConstraints(constraints: Terms["constraints"], x: Float64Array): boolean {
  return constraints.every(({ row, min, max }) => {
    const value = row.reduce((total, entry, j) => total + entry * x[j], 0);
    const rounding = MET * row.reduce((total, entry, j) => total + Math.abs(entry * x[j]), 0);
    return value >= min - rounding && value <= max + rounding;
  });
}
