import { at, scratch } from "../../kernels/heap.js";
import { kernels } from "../../kernels/index.js";
import type { Terms } from "../../problem/types.js";
import type { Instance, Method, MethodName, SolverContext } from "../types.js";
import type { WorkingSet } from "../working-set.js";

/** The tableau packs a column's number into five bits. With more columns it would be no faster anyway. */
const MOST_COLUMNS: number = 32;
/** Fewer targets do not repay inverting the Hessian. */
const LEAST_TARGETS: number = 12;

/** The shortcut of assembly/tableau.ts, for many targets on few nonnegative features. */
export class TableauMethod implements Method {
  readonly name: MethodName = "tableau";
  private readonly isWorthwhile: boolean;
  private address: number = 0;

  constructor(
    private readonly context: SolverContext,
    private readonly gramOwner: { set: WorkingSet },
  ) {
    this.isWorthwhile = context.design.count <= MOST_COLUMNS && context.targets >= LEAST_TARGETS;
  }

  suits({ terms, isWarm }: Instance): boolean {
    return this.isWorthwhile && !isWarm && terms.constraints.length === 0;
  }

  solve(instances: readonly Instance[]): void {
    const { terms } = instances[0];
    const isReady = this.prepare(terms);
    for (const instance of instances) {
      const condition =
        isReady && instance.terms === terms
          ? kernels.solveByTableau(
              this.address,
              this.context.productsOf(instance),
              instance.target.norm,
              instance.address,
            )
          : 0;
      instance.outcome = condition > 0 ? "converged" : "declined";
      // Below zero the point is feasible and on the right support, but short of some digits.
      instance.isWarm = condition < 0;
      instance.condition = condition;
      instance.unique = true;
    }
  }

  private prepare(terms: Terms): boolean {
    if (terms.lower.some((bound) => bound !== 0) || terms.upper.some((bound) => bound !== Infinity))
      return false;
    const { address, stride, count } = this.gramOwner.set.gram;
    this.address ||= at(scratch(kernels.tableauDoubles(count)));
    return kernels.prepareTableau(this.address, address, stride, count, terms.address, terms.stride) === 1;
  }
}
