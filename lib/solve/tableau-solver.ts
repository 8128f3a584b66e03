import { at, scratch } from "../kernels/heap.js";
import type { Columns } from "../linalg/columns.js";
import type { Terms } from "../problem/types.js";
import { core } from "./method.js";
import type { Job } from "./types.js";

/** As many as a score has bits for. By then sweeping out most columns is no faster than letting a few in. */
const MOST_COLUMNS: number = 32;
/** Fewer targets do not repay inverting the Hessian. */
const LEAST_TARGETS: number = 12;

/** The shortcut of assembly/tableau.ts. */
export class TableauSolver {
  private readonly address: number;
  private terms: Terms | undefined;

  private constructor(private readonly gram: Columns) {
    this.address = at(scratch(core.tableauDoubles(gram.count)));
  }

  /** `gram` is of all columns. */
  static ifSuitable(gram: Columns, targets: number): TableauSolver | undefined {
    return gram.count <= MOST_COLUMNS && targets >= LEAST_TARGETS ? new TableauSolver(gram) : undefined;
  }

  /** Readies it for the jobs that have these terms. */
  prepare(terms: Terms): void {
    const { address, stride, count } = this.gram;
    const isPlain =
      !terms.sum &&
      terms.lower.every((bound) => bound === 0) &&
      terms.upper.every((bound) => bound === Infinity);
    this.terms =
      isPlain && core.prepareTableau(this.address, address, stride, count, terms.address, terms.stride)
        ? terms
        : undefined;
  }

  /** "near" leaves the job's point feasible and on the right support, but short of some digits. */
  solve(job: Job, products: number): "solved" | "near" | "failed" {
    const condition =
      job.terms === this.terms
        ? core.solveByTableau(this.address, products, job.target.norm, job.address)
        : 0;
    if (condition <= 0) return condition < 0 ? "near" : "failed";
    job.condition = condition;
    job.unique = true;
    job.status = "optimal";
    return "solved";
  }
}
