import { at, scratch } from "../../kernels/heap.js";
import { kernels } from "../../kernels/index.js";
import type { Columns } from "../../linalg/columns.js";
import type { Terms } from "../../problem/types.js";
import type { Instance } from "../types.js";

/** The tableau packs a column's number into five bits. With more columns it would be no faster anyway. */
const MOST_COLUMNS: number = 32;
/** Fewer targets do not repay inverting the Hessian. */
const LEAST_TARGETS: number = 12;

/** The shortcut of assembly/tableau.ts. */
export class TableauSolver {
  private readonly address: number;
  private terms: Terms | undefined;

  private constructor(private readonly gram: Columns) {
    this.address = at(scratch(kernels.tableauDoubles(gram.count)));
  }

  /** `gram` is of all columns. */
  static ifSuitable(gram: Columns, targets: number): TableauSolver | undefined {
    return gram.count <= MOST_COLUMNS && targets >= LEAST_TARGETS ? new TableauSolver(gram) : undefined;
  }

  /** Readies it for the instances that have these terms. */
  prepare(terms: Terms): void {
    const { address, stride, count } = this.gram;
    const isPlain =
      !terms.sum &&
      terms.lower.every((bound) => bound === 0) &&
      terms.upper.every((bound) => bound === Infinity);
    this.terms =
      isPlain && kernels.prepareTableau(this.address, address, stride, count, terms.address, terms.stride)
        ? terms
        : undefined;
  }

  /** "near" leaves the instance's point feasible and on the right support, but short of some digits. */
  solve(instance: Instance, products: number): "solved" | "near" | "failed" {
    const condition =
      instance.terms === this.terms
        ? kernels.solveByTableau(this.address, products, instance.target.norm, instance.address)
        : 0;
    if (condition <= 0) return condition < 0 ? "near" : "failed";
    instance.condition = condition;
    instance.unique = true;
    instance.status = "optimal";
    return "solved";
  }
}
