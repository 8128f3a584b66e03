import { EPSILON } from "../base/numbers.js";
import { at } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Design } from "../linalg/design.js";
import { ActiveSet } from "./active-set.js";
import { GramRoute } from "./gram-route.js";
import { Partition } from "./partition.js";
import { Polish, REFINABLE_CONDITION } from "./polish.js";
import { Subproblem } from "./subproblem.js";
import type { Job } from "./types.js";
import type { WorkingSet } from "./working-set.js";

/** How far above a backward-stable method's error bound the normal equations may be left. */
const TOLERATED_LOSS: number = 16;
/** Coordinate descent finds a support quickly unless columns are nearly parallel, or few. */
const GUESS_MAX_CORRELATION: number = 0.98;
const GUESS_MIN_COLUMNS: number = 17;
const GUESS_MAX_SWEEPS: number = 40;

/** What the job's point is: the start of `startFeasible`, or an earlier answer with or without its factor. */
export type Start = "cold" | "grown" | "warm";

/** The Gram route on a working set, and the judgement of whether its answer has all its digits. */
export class FastSolver {
  readonly route: GramRoute;
  private readonly state: Partition;
  private readonly method: ActiveSet;
  private readonly polish: Polish;
  private readonly part: Subproblem | undefined;
  private guessable: { size: number; answer: boolean } = { size: -1, answer: false };

  /** With `isWhole`, the set is every column in order, so the job's arrays are used in place. */
  constructor(
    design: Design,
    private readonly set: WorkingSet,
    isWhole: boolean,
    hasSum: boolean,
  ) {
    this.state = new Partition(set.gram.count);
    this.route = new GramRoute(this.state, set.gram);
    this.method = new ActiveSet(this.state, this.route);
    this.polish = new Polish(design, this.method, set.columns);
    this.part = isWhole ? undefined : new Subproblem(set.gram.count, hasSum);
  }

  forgetFactor(): void {
    this.state.factor.size = 0;
  }

  /** `products` is the address of A'b. False when the answer cannot be trusted. */
  solve(job: Job, products: number, start: Start, deadline: number): boolean {
    const { state, method, set, part } = this;
    part?.load(job.terms, job.x, set.columns, set.size);
    state.terms = (part ?? job).terms;
    state.x = (part ?? job).x;
    state.count = set.size;
    state.targetNorm = job.target.norm;
    kernels.gather(at(this.route.products), products, set.columns.byteOffset, set.size);

    const guesses = start !== "warm" && !job.terms.sum && this.isGuessable();
    if (guesses) this.guess();
    method.start();
    if (guesses) method.shed();
    else method.settle();
    const isTrusted = method.run(100 + 10 * set.size, deadline) === "converged" && this.finish(job);
    if (!isTrusted) this.polish.close(job);
    return isTrusted;
  }

  private finish(job: Job): boolean {
    const { state, polish } = this;
    job.condition = state.condition();
    if (!(job.condition < REFINABLE_CONDITION)) return false;
    // The normal equations err by eps cond^2 magnitude; QR by eps (cond magnitude + cond^2 |r|).
    const magnitude = state.magnitude();
    const residual = this.residualNorm();
    const refines = job.condition * magnitude > TOLERATED_LOSS * (magnitude + job.condition * residual);
    if (refines) polish.refine(job);
    const isPruned = polish.prune();
    if (isPruned) {
      this.method.settle();
      polish.refine(job);
    }
    polish.close(job);
    if (refines || isPruned) this.route.measure();
    job.unique = true;
    const ties = state.ties(tieTolerance(job.condition) * magnitude);
    return ties.length === 0 || this.areTiesHarmless(job, ties, magnitude, residual);
  }

  /**
   * A gradient near zero hides a large move if its column is nearly spanned by the others. So the
   * tied columns must be well separated, and a Newton step that frees them must go nowhere.
   */
  private areTiesHarmless(job: Job, ties: readonly number[], magnitude: number, residual: number): boolean {
    const { state, polish } = this;
    const { factor, free, terms } = state;
    const size = factor.size;
    ties.forEach((j, p) => state.release((free[size + p] = j), state.direction(j)));
    this.route.appendMany(size + ties.length);
    const condition = factor.size === size + ties.length ? state.condition() : Infinity;
    let isHarmless = condition < REFINABLE_CONDITION;
    if (isHarmless) polish.computeStep(job);
    const allowed = TOLERATED_LOSS * EPSILON * condition * (magnitude + condition * residual);
    for (let p = 0; isHarmless && p < factor.size; p++) {
      isHarmless = Math.abs(polish.step[p]) * terms.norms[free[p]] <= allowed;
    }
    factor.size = size;
    return isHarmless;
  }

  /** From |r|^2 = b'b - 2 x'A'b + x'A'Ax: rough when small, which errs towards refining. */
  private residualNorm(): number {
    const { x, count, descent, targetNorm, terms, multiplier } = this.state;
    const pull = terms.sum ? multiplier * terms.sum.max : 0;
    const explained =
      kernels.dot(at(x), at(this.route.products), count) + kernels.dot(at(x), at(descent), count);
    const square = targetNorm * targetNorm - explained - pull;
    return square > 1e-10 * targetNorm * targetNorm ? Math.sqrt(square) : 0;
  }

  private guess(): void {
    const { x, descent, count, terms } = this.state;
    const { gram } = this.set;
    this.route.smoothDescent();
    for (let sweeps = 0, changes = Infinity; sweeps < GUESS_MAX_SWEEPS && changes > count >> 7; sweeps++) {
      // prettier-ignore
      changes = kernels.sweep(
        gram.address, gram.stride, count, at(x), at(descent), at(terms.l1), at(terms.l2), at(terms.lower), at(terms.upper),
      );
    }
  }

  private isGuessable(): boolean {
    const { size, gram } = this.set;
    if (this.guessable.size === size) return this.guessable.answer;
    const { data, stride } = gram;
    // Neighbours are enough to recognise a smooth kernel, the usual source of parallel columns.
    let parallel = 0;
    for (let j = 1; j < size; j++) {
      const product = data[j * stride + j - 1];
      const squares = data[j * stride + j] * data[(j - 1) * stride + j - 1];
      if (product * product > GUESS_MAX_CORRELATION ** 2 * squares) parallel++;
    }
    this.guessable = { size, answer: size >= GUESS_MIN_COLUMNS && parallel < size / 8 };
    return this.guessable.answer;
  }
}

/** Rounding in a held coefficient's gradient on the Gram route, per unit of norm and magnitude. */
export function tieTolerance(condition: number): number {
  return EPSILON * (256 + 16 * condition);
}
