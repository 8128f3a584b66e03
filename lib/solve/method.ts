import { clamp } from "../base/numbers.js";
import { at, even, indexes, scratch, zeros } from "../kernels/heap.js";
import { compiled, kernels } from "../kernels/index.js";
import type { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import { TERM_VECTORS, emptyTerms } from "../problem/terms.js";
import type { Terms } from "../problem/types.js";
import { type Instance, type Outcome, isPast } from "./types.js";

/** An address of the method's state. */
type State = number;

/** The active-set core, described beside its source in assembly/. Booleans come back as 0 or 1. */
// prettier-ignore
interface Core {
  stateDoubles(capacity: number, most: number, rows: number): number;
  createState(address: number, capacity: number, most: number, matrix: number, stride: number, rows: number): State;
  bind(s: State, terms: number, stride: number, sumTotal: number, targetNorm: number, x: number, count: number, keepsFactor: number): void;
  beginGram(s: State, products: number, columns: number, sweeps: number): void;
  start(s: State): void;
  settle(s: State): void;
  run(s: State, steps: number): number;
  measure(s: State): number;
  condition(s: State): number;
  magnitude(s: State): number;
  freeCount(s: State): number;
  publish(s: State, x: number, columns: number): number;
  pickFree(s: State, columns: number, picks: number): number;
  newtonStep(s: State, step: number): number;
  refine(s: State, step: number): void;
  prune(s: State): number;
  close(s: State): void;
  findTies(s: State, tolerance: number): number;
  freeTies(s: State, ties: number): number;
  truncate(s: State, size: number): void;
  lacksDigits(s: State, condition: number): number;
  isRounding(s: State, step: number, condition: number): number;
  tableauDoubles(count: number): number;
  prepareTableau(address: number, gram: number, gramStride: number, count: number, terms: number, termsStride: number): number;
  solveByTableau(tableau: number, products: number, targetNorm: number, x: number): number;
  keepOneWayTies(s: State, ties: number): number;
  projectTies(s: State, ties: number, out: number, stride: number): void;
}

export const core = compiled as Core;

/** Up to here one Newton step with a gradient from the data is as accurate as QR: cond^3 eps < 1. */
export const REFINABLE_CONDITION: number = 5e4;

/** About how many flops pass between looks at the clock. */
const SLICE_FLOPS: number = 2e7;

/** `rows` is that of a matrix for the QR route, and 0 for a Gram matrix. */
export function createState(matrix: Columns, capacity: number, rows: number): State {
  const most = rows > 0 ? Math.min(capacity, rows) : capacity;
  const room = scratch(core.stateDoubles(capacity, most, rows));
  return core.createState(at(room), capacity, most, matrix.address, matrix.stride, rows);
}

export function runToEnd(state: State, maxSteps: number, stepFlops: number, deadline: number): Outcome {
  const slice = deadline === Infinity ? maxSteps : clamp(Math.floor(SLICE_FLOPS / stepFlops), 1, maxSteps);
  for (let steps = 0; steps < maxSteps; steps += slice) {
    if (core.run(state, slice)) return "converged";
    if (isPast(deadline)) return "time-limit";
  }
  return "iteration-limit";
}

/** Connects the core, which sees only some columns, with an instance and its design. Other columns must be at zero. */
export class Link {
  /** The terms of the columns, as last loaded. */
  terms!: Terms;
  private readonly own: { terms: Terms; x: number } | undefined;
  private readonly residual: number;
  private readonly picks: number;
  private readonly step: number;

  /** `columns` is the address of their list. With `isWhole` they are all, in order, and nothing is copied. */
  constructor(
    private readonly design: Design,
    private readonly columns: number,
    capacity: number,
    isWhole: boolean,
  ) {
    this.own = isWhole ? undefined : { terms: emptyTerms(capacity, true, 0), x: at(zeros(even(capacity))) };
    this.residual = at(zeros(even(design.rows)));
    this.picks = indexes(capacity).byteOffset;
    this.step = at(scratch(capacity));
  }

  load(instance: Instance, count: number): void {
    const { own, columns } = this;
    this.terms = own?.terms ?? instance.terms;
    if (!own) return;
    kernels.gather(own.x, instance.address, columns, count);
    for (let place = 0; place < TERM_VECTORS; place++) {
      kernels.gather(
        own.terms.address + 8 * place * own.terms.stride,
        instance.terms.address + 8 * place * instance.terms.stride,
        columns,
        count,
      );
    }
  }

  bind(state: State, instance: Instance, count: number, keepsFactor: boolean): void {
    const { address, stride } = this.terms;
    core.bind(
      state,
      address,
      stride,
      instance.terms.sum?.max ?? 0,
      instance.target.norm,
      this.own?.x ?? instance.address,
      count,
      Number(keepsFactor),
    );
  }

  /** One step of iterative refinement. */
  refine(state: State, instance: Instance): void {
    core.refine(state, this.freeDescent(state, instance));
  }

  /** Whether such a step would go nowhere. */
  isAtRest(state: State, instance: Instance, condition: number): boolean {
    core.newtonStep(state, this.freeDescent(state, instance));
    return Boolean(core.isRounding(state, this.step, condition));
  }

  /** Hands the instance its feasible point. */
  close(state: State, instance: Instance): void {
    core.close(state);
    const multiplier = core.publish(state, instance.address, this.columns);
    if (instance.terms.sum) instance.multipliers[0] = multiplier;
  }

  /** A_free'(b - Ax) from the data itself: 4 rows size flops. */
  private freeDescent(state: State, instance: Instance): number {
    if (this.own) core.publish(state, instance.address, this.columns);
    this.design.residual(this.residual, instance.target.address, instance.address);
    const size = core.pickFree(state, this.columns, this.picks);
    this.design.correlatePicked(this.residual, this.picks, size, this.step);
    return this.step;
  }
}
