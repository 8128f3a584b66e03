import { EPSILON, clamp } from "../base/numbers.js";
import { at, scratch } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import type { Partition } from "./partition.js";
import { type Outcome, isPast } from "./types.js";

/** The arithmetic under the method. It keeps R'R = H, the free coefficients' Hessian. */
export interface Route {
  /**
   * Writes R^-T A_free' a_j to the factor's spare column and returns the distance of a_j from the
   * free columns, or 0 if this route cannot tell it from rounding.
   */
  probe(j: number): number;
  /** Adds the column just probed to the factor. */
  append(j: number, distance: number): void;
  /** Adds a leading run of free[size..end) to the factor. */
  appendMany(end: number): void;
  remove(position: number): void;
  /** Writes t, where R z = t gives the free coefficients' minimiser without the sum constraint. */
  project(out: Float64Array): void;
  /** Fills the descent at that minimiser, and returns its rounding error per unit of column norm. */
  measure(): number;
}

/** A move that changes the fit by less than this share of its magnitude is rounding. */
const NEGLIGIBLE: number = 2 * EPSILON;
/** A later column must beat an earlier one by this many rounding errors. */
const TIE_MARGIN: number = 4;
/** Updating the factor costs about this many times more per column than building it anew. */
const UPDATE_COST: number = 6;

/**
 * Lawson and Hanson's method (Solving Least Squares Problems, chapter 23) with bounds, an L1
 * penalty and one equality. Every iterate is feasible and every step lowers the objective.
 */
export class ActiveSet {
  private readonly goal: Float64Array;
  private readonly normal: Float64Array;
  private readonly barred: number[] = [];

  constructor(
    readonly state: Partition,
    private readonly route: Route,
  ) {
    this.goal = scratch(state.factor.count);
    this.normal = scratch(state.factor.count);
  }

  /** Frees whatever lies between breakpoints at the feasible `state.x`, reusing the factor if it pays. */
  start(): void {
    const { state, route } = this;
    const { factor, free, x, terms } = state;
    let stale = 0;
    for (let p = 0; p < factor.size; p++) if (!state.isBetweenBreakpoints(free[p])) stale++;
    if (stale * UPDATE_COST > factor.size) factor.size = 0;
    for (let p = factor.size - 1; p >= 0; p--) if (!state.isBetweenBreakpoints(free[p])) this.unlist(p);

    state.hasOffsets = false;
    state.multiplier = 0;
    state.isFree.fill(0, 0, state.count);
    for (let p = 0; p < factor.size; p++) state.release(free[p], 1);
    let end = factor.size;
    for (let j = 0; j < state.count; j++) {
      if (state.isFree[j]) continue;
      if (state.isBetweenBreakpoints(j)) state.release((free[end++] = j), 1);
      else state.hold(j);
    }
    route.appendMany(end);
    for (let p = factor.size; p < end; p++) {
      const j = free[p];
      if (this.tryAppend(j)) continue;
      if (!terms.sum) x[j] = clamp(0, terms.lower[j], terms.upper[j]);
      state.hold(j);
    }
    // The equality needs one free coefficient to define its multiplier.
    for (let j = 0; terms.sum && factor.size === 0 && j < state.count; j++) {
      if (terms.lower[j] < terms.upper[j] && this.tryAppend(j))
        state.release(j, x[j] < terms.upper[j] ? 1 : -1);
    }
  }

  tryAppend(j: number): boolean {
    const distance = this.route.probe(j);
    if (distance > 0) this.append(j, distance);
    return distance > 0;
  }

  /** From a rough guess: holds everything that the minimiser puts out of bounds, all at once. */
  shed(): void {
    const { state, goal } = this;
    const { factor, free, x, floor, ceiling } = state;
    for (let outside = 1; outside > 0;) {
      this.aim();
      outside = 0;
      for (let p = 0; p < factor.size; p++) {
        const j = free[p];
        x[j] = clamp(goal[p], floor[j], ceiling[j]);
        if (x[j] !== goal[p]) outside++;
      }
      if (outside > 0) this.start();
      if (Number.isNaN(goal[0])) return;
    }
  }

  /** Runs to the optimum from a point that minimises over the free coefficients. */
  run(maxSteps: number, deadline: number): Outcome {
    for (let step = 1; step <= maxSteps; step++) {
      if (!this.advance(this.route.measure())) return "converged";
      if (isPast(deadline)) return "time-limit";
    }
    return "iteration-limit";
  }

  /** Moves to the minimiser over the free coefficients, holding each one that meets a breakpoint. */
  settle(): void {
    this.aim();
    while (this.stepBack()) this.aim();
  }

  /** Holds a free coefficient at `value`. */
  fix(position: number, value: number): void {
    const j = this.state.free[position];
    this.state.x[j] = value;
    this.unlist(position);
    this.state.hold(j);
  }

  /** Turns t into z = R^-1 t, shifted so that row . z = total, and returns the multiplier used. */
  finishSolve(vector: Float64Array, total: number): number {
    const { factor, free, terms } = this.state;
    let shift = 0;
    if (terms.sum && factor.size > 0) {
      for (let p = 0; p < factor.size; p++) this.normal[p] = terms.sum.row[free[p]];
      const normal = at(this.normal);
      factor.solveTransposed(normal);
      shift =
        (kernels.dot(normal, at(vector), factor.size) - total) / kernels.dot(normal, normal, factor.size);
      kernels.addScaled(at(vector), normal, -shift, factor.size);
    }
    factor.solve(at(vector));
    return shift;
  }

  private aim(): void {
    this.route.project(this.goal);
    this.state.multiplier = this.finishSolve(this.goal, this.state.freeTotal());
  }

  /** Lets the most promising coefficient in. False when none gains more than rounding. */
  private advance(noise: number): boolean {
    const { state, barred } = this;
    let j = this.choose(noise);
    while (j >= 0 && !this.enter(j)) {
      state.bar(j);
      barred.push(j);
      j = this.choose(noise);
    }
    while (barred.length > 0) state.hold(barred.pop() as number);
    return j >= 0;
  }

  private choose(noise: number): number {
    const { descent, rise, fall, count } = this.state;
    const { dataNorms } = this.state.terms;
    let chosen = -1;
    let bar = noise;
    for (let j = 0; j < count; j++) {
      const least = bar * dataNorms[j];
      if (descent[j] - rise[j] > least || fall[j] - descent[j] > least) {
        chosen = j;
        bar = this.state.gain(j) / dataNorms[j] + TIE_MARGIN * noise;
        // An empty column under a ridge has no scale of its own.
        if (!(bar < Infinity)) break;
      }
    }
    return chosen;
  }

  private enter(j: number): boolean {
    const { state } = this;
    const direction = state.direction(j);
    const distance = this.route.probe(j);
    if (distance === 0) return this.swap(j, direction);
    if (isNegligible(state, j, state.gain(j), distance, NEGLIGIBLE * state.magnitude())) return false;
    const { multiplier } = state;
    const position = state.factor.size;
    state.release(j, direction);
    this.append(j, distance);
    this.aim();
    if (!((this.goal[position] - state.x[j]) * direction > 0)) {
      this.fix(position, state.x[j]);
      state.multiplier = multiplier;
      return false;
    }
    while (this.stepBack()) this.aim();
    return true;
  }

  /** A column that the free ones span cannot improve the fit, but it may lower the L1 penalty. */
  private swap(j: number, direction: number): boolean {
    const { state, goal } = this;
    const { factor, free, x, slope, floor, ceiling } = state;
    kernels.copy(at(goal), factor.at(factor.size), factor.size);
    factor.solve(at(goal));
    let saving = -(direction > 0 ? state.rise[j] : state.fall[j]);
    let size = Math.abs(saving);
    for (let p = 0; p < factor.size; p++) {
      saving += slope[free[p]] * goal[p];
      size += Math.abs(slope[free[p]] * goal[p]);
    }
    if (!(direction * saving > 64 * EPSILON * size)) return false;

    state.release(j, direction);
    const ownEnd = direction > 0 ? ceiling[j] : floor[j];
    let length = Math.abs(ownEnd - x[j]);
    let blocker = -1;
    const endOf = (p: number): number => (direction * goal[p] > 0 ? floor[free[p]] : ceiling[free[p]]);
    for (let p = 0; p < factor.size; p++) {
      const room = Math.abs((endOf(p) - x[free[p]]) / goal[p]);
      if (room < length) [length, blocker] = [room, p];
    }
    if (length === Infinity) {
      state.hold(j);
      return false;
    }
    for (let p = 0; p < factor.size; p++) {
      const i = free[p];
      x[i] = clamp(x[i] - direction * length * goal[p], floor[i], ceiling[i]);
    }
    x[j] = blocker < 0 ? ownEnd : clamp(x[j] + direction * length, floor[j], ceiling[j]);
    if (blocker >= 0) this.fix(blocker, endOf(blocker));
    if (blocker < 0 || !this.tryAppend(j)) state.hold(j);
    this.settle();
    return true;
  }

  /** Moves towards the goal. True if a breakpoint stopped it short. */
  private stepBack(): boolean {
    const { state, goal } = this;
    const { factor, free, x, floor, ceiling } = state;
    const { size } = factor;
    // The equality alone fixes a single free coefficient.
    const isPinned = size === 1 && state.terms.sum !== undefined;
    let share = Infinity;
    let blocker = -1;
    for (let p = 0; p < size && !isPinned; p++) {
      const j = free[p];
      if (goal[p] > floor[j] && goal[p] < ceiling[j]) continue;
      const room = clamp(goal[p], floor[j], ceiling[j]) - x[j];
      const reach = room === 0 ? 0 : room / (goal[p] - x[j]);
      if (reach < share) {
        share = reach;
        blocker = p;
      }
    }
    if (blocker < 0) {
      for (let p = 0; p < size; p++) x[free[p]] = goal[p];
      if (isPinned) x[free[0]] = clamp(goal[0], floor[free[0]], ceiling[free[0]]);
      return false;
    }
    for (let p = 0; p < size; p++) {
      const j = free[p];
      x[j] = clamp(x[j] + share * (goal[p] - x[j]), floor[j], ceiling[j]);
    }
    this.fix(blocker, clamp(goal[blocker], floor[free[blocker]], ceiling[free[blocker]]));
    return true;
  }

  private append(j: number, distance: number): void {
    this.state.free[this.state.factor.size] = j;
    this.route.append(j, distance);
  }

  private unlist(position: number): void {
    const { free, factor } = this.state;
    for (let p = position + 1; p < factor.size; p++) free[p - 1] = free[p];
    this.route.remove(position);
  }
}

/** Whether a gain is no more than a residual of size `rounding` could cause. */
export function isNegligible(
  state: Partition,
  j: number,
  gain: number,
  distance: number,
  rounding: number,
): boolean {
  return gain <= rounding * Math.min(distance, state.terms.dataNorms[j]);
}
