import { range } from "../base/numbers.js";
import { Certificate, KKT_TOLERANCE } from "../certify/certificate.js";
import { at, view } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import { FastSolver, type Start } from "./fast-solver.js";
import { solveInRowSpace, suitsRowSpace } from "./methods/row-space.js";
import { TableauSolver } from "./methods/tableau.js";
import { solveSafely } from "./safe-solver.js";
import { firstCandidates, supportSize, violators } from "./screening.js";
import { startFeasible } from "./start.js";
import { type Instance, type Outcome, isPast } from "./types.js";
import { WorkingSet } from "./working-set.js";

/** Up to here the whole Gram matrix costs less than repeated passes over the rows. */
const FEW_COLUMNS: number = 128;
const SHARED_GRAM_COLUMNS: number = 4096;
const PROBE_SPACING: number = 6;
/** Past this many cells the safe route keeps to the working set. */
const SAFE_CELLS: number = 40_000_000;

interface SolverOptions {
  /** How many targets will come, over all batches. */
  targets: number;
  slots: number;
  deadline: number;
  /** Tests compare the routes. */
  isSafeOnly?: boolean;
}

/** Solves several instances together: by the fast route where it can be trusted, else the safe one; then certifies. */
export class Solver {
  readonly certificate: Certificate;
  private readonly products: Columns;
  private readonly set: WorkingSet;
  private readonly isWhole: boolean;
  private readonly tableau: TableauSolver | undefined;
  private fast: FastSolver | undefined;

  constructor(
    private readonly design: Design,
    private readonly options: SolverOptions,
  ) {
    const { rows, count } = design;
    const isShared =
      count <= Math.min(SHARED_GRAM_COLUMNS, (rows * (options.targets - 1)) / 2) && options.targets > 2;
    this.isWhole = count <= FEW_COLUMNS || isShared;
    this.certificate = new Certificate(design, options.slots);
    this.products = new Columns(count, options.slots);
    this.set = new WorkingSet(design, this.isWhole ? count : Math.min(count, rows >= count ? 1024 : 256));
    if (this.isWhole) this.set.add(range(count));
    if (this.isWhole && !options.isSafeOnly)
      this.tableau = TableauSolver.ifSuitable(this.set.gram, options.targets);
  }

  /** Jobs for the leading columns of `targets`, one each. */
  solveTargets(instances: readonly Instance[], count: number, targets: Columns): void {
    const { design, products } = this;
    design.correlate(targets, 0, count, products);
    if (!this.isWhole) {
      for (let slot = 0; slot < count; slot++) this.solveAlone(instances, slot, products.at(slot), true);
      return;
    }
    const tableau = isPast(this.options.deadline) ? undefined : this.tableau;
    tableau?.prepare(instances[0].terms);
    for (let slot = 0; slot < count; slot++) {
      const shortcut = tableau?.solve(instances[slot], products.at(slot));
      if (shortcut === "solved") continue;
      if (shortcut !== "near") this.coldStart(instances[slot]);
      this.solveFast(instances[slot], products.at(slot), shortcut === "near" ? "warm" : "cold");
    }
    this.certificate.check(instances, 0, count);
    this.rescue(instances, count);
  }

  /** Jobs for the first column of `targets`, each a warm start for the next. */
  solvePath(instances: readonly Instance[], count: number, targets: Columns): void {
    const products = this.products.address;
    this.design.correlate(targets, 0, 1, this.products);
    // The least penalised fit finds nearly every column that the others use.
    let end = this.isWhole ? count : count - 1;
    if (!this.isWhole) this.solveAlone(instances, end, products, true);
    // Fits that use more features than the working set holds go from the least penalised up.
    while (!this.isWhole && end > 0 && supportSize(instances[end]) > this.set.size) {
      const instance = instances[--end];
      instance.x.set(instances[end + 1].x);
      const isSuited = suitsRowSpace(this.design, instance.terms, supportSize(instance));
      if (!isSuited || !this.solveForResidual(instances, end))
        this.solveAlone(instances, end, products, true);
    }
    this.traceDown(instances, 0, end);
    // A few fits along the way show what else is needed, for a fraction of the whole check.
    const probes = range(Math.floor(end / PROBE_SPACING)).map(
      (k) => instances[k * PROBE_SPACING + (PROBE_SPACING >> 1)],
    );
    if (!this.isWhole && this.admitFor(probes, 0, probes.length).length > 0)
      this.traceDown(instances, 0, end);
    for (let [first, last] = [0, end]; first < last;) {
      const lacking = this.admitFor(instances, first, last);
      [first, last] = [lacking[0] ?? end, (lacking.at(-1) ?? end - 1) + 1];
      this.traceDown(instances, first, last);
    }
    this.rescue(instances, end);
  }

  private traceDown(instances: readonly Instance[], first: number, last: number): void {
    for (let slot = first; slot < last; slot++) {
      this.solveFast(
        instances[slot],
        this.products.address,
        this.startOnPath(instances[slot], instances[slot - 1], slot > first),
      );
    }
  }

  /** Checks instances in one pass, admits the columns that they lack, and returns the places of those that did. */
  private admitFor(instances: readonly Instance[], first: number, last: number): number[] {
    if (first === last) return [];
    this.certificate.check(instances, first, last - first);
    const wanted = new Set<number>();
    const lacking = range(last - first, first).filter((place) => {
      const instance = instances[place];
      const newcomers = instance.status === "optimal" ? this.violators(instance, place) : [];
      if (newcomers.length === 0) return false;
      if (this.isOnlyCrowded(instance, newcomers)) instance.status = "inaccurate";
      else for (const j of newcomers) wanted.add(j);
      return instance.status === "optimal";
    });
    if (wanted.size > 0) this.set.add([...wanted]);
    return lacking;
  }

  /** Solves again the checked instances that the fast route failed. */
  private rescue(instances: readonly Instance[], count: number): void {
    const doubtful: Instance[] = [];
    for (let slot = 0; slot < count; slot++) {
      if (instances[slot].status !== "optimal" || instances[slot].kktResidual > KKT_TOLERANCE)
        doubtful.push(instances[slot]);
    }
    if (this.isWhole && doubtful.length > 0) this.solveSafe(instances, doubtful, range(this.design.count));
    else for (const { slot } of doubtful) this.solveAlone(instances, slot, this.products.address, false);
  }

  /** Fit on the working set, check every column, admit the violators, and repeat. */
  private solveAlone(
    instances: readonly Instance[],
    slot: number,
    products: number,
    isNewTarget: boolean,
  ): void {
    const instance = instances[slot];
    const { set, design } = this;
    if (isNewTarget && (design.rows < design.count || set.size > SHARED_GRAM_COLUMNS)) set.clear();
    this.coldStart(instance);
    let newcomers = set.size === 0 ? firstCandidates(instance, view(products, design.count), set) : [];
    if (newcomers.length > 0) set.add(newcomers);
    let triesRowSpace = true;
    for (let start: Start = "cold"; this.solveFast(instance, products, start); start = "grown") {
      this.certificate.check(instances, slot, 1);
      newcomers = this.violators(instance);
      if (newcomers.length === 0 && instance.kktResidual <= KKT_TOLERANCE) return;
      if (newcomers.length === 0 || this.isOnlyCrowded(instance, newcomers)) break;
      if (triesRowSpace && suitsRowSpace(design, instance.terms, supportSize(instance))) {
        if (this.solveForResidual(instances, slot)) return;
        triesRowSpace = false;
      }
      set.add(newcomers);
    }
    if (isPast(this.options.deadline)) return this.solveSafe(instances, [instance], []);
    // A faint ridge spreads the fit over many features that the fast route sees only as ties.
    const isSpread = suitsRowSpace(design, instance.terms, design.count / 2);
    if (isSpread && triesRowSpace && this.solveForResidual(instances, slot)) return;
    const ridgeRows = instance.terms.l2.some((l2) => l2 > 0) ? design.count : 0;
    if ((Math.min(design.rows, design.count) + ridgeRows) * design.count <= SAFE_CELLS) {
      return this.solveSafe(instances, [instance], range(design.count));
    }
    for (;;) {
      this.solveSafe(instances, [instance], set.columns.slice(0, set.size).sort());
      newcomers = isPast(this.options.deadline) ? [] : this.violators(instance);
      if (newcomers.length === 0) return;
      if (this.isOnlyCrowded(instance, newcomers)) {
        if (isSpread) instance.status = "inaccurate";
        return void (instance.unique &&= null);
      }
      set.add(newcomers);
    }
  }

  private solveForResidual(instances: readonly Instance[], slot: number): boolean {
    const instance = instances[slot];
    const before = instance.x.slice();
    if (!solveInRowSpace(this.design, instance, this.options.deadline)) return false;
    this.certificate.check(instances, slot, 1);
    if (instance.kktResidual <= KKT_TOLERANCE) instance.status = "optimal";
    else instance.x.set(before);
    return instance.kktResidual <= KKT_TOLERANCE;
  }

  /** Whether the instance is solved, and its newcomers are just more ties than are worth examining. */
  private isOnlyCrowded(instance: Instance, newcomers: readonly number[]): boolean {
    const room = Math.min(SHARED_GRAM_COLUMNS, this.design.rows);
    return instance.kktResidual <= KKT_TOLERANCE && this.set.size + newcomers.length > room;
  }

  private coldStart(instance: Instance): void {
    startFeasible(instance.terms, instance.x, this.design.count);
    if (this.isWhole) return;
    const forced = range(this.design.count).filter((j) => instance.x[j] !== 0 && !this.set.isMember[j]);
    if (forced.length > 0) this.set.add(forced);
  }

  /** `isUnbroken` says that the fast route's factor is still the previous instance's. */
  private startOnPath(instance: Instance, previous: Instance | undefined, isUnbroken: boolean): Start {
    const { count } = this.design;
    if (previous?.status !== "optimal") {
      this.coldStart(instance);
      return "cold";
    }
    kernels.copy(instance.address, previous.address, count);
    return isUnbroken &&
      kernels.squaredDistance(at(instance.terms.l2), at(previous.terms.l2), 1, instance.terms.stride) === 0
      ? "continued"
      : "warm";
  }

  /** Leaves the instance "optimal" if the answer can be trusted, for the certificate to confirm. */
  private solveFast(instance: Instance, products: number, start: Start): boolean {
    const { deadline, isSafeOnly } = this.options;
    if (this.fast?.gram !== this.set.gram) this.fast = new FastSolver(this.design, this.set, this.isWhole);
    const isTrusted =
      !isSafeOnly && !isPast(deadline) && this.fast.solve(instance, products, start, deadline);
    instance.status = isTrusted ? "optimal" : "inaccurate";
    return isTrusted;
  }

  private solveSafe(
    instances: readonly Instance[],
    doubtful: readonly Instance[],
    columns: ArrayLike<number>,
  ): void {
    const { deadline } = this.options;
    const outcomes = isPast(deadline)
      ? doubtful.map((): Outcome => "time-limit")
      : solveSafely(this.design, columns, doubtful, deadline);
    doubtful.forEach((instance, t) => {
      const outcome = outcomes[t];
      if (!instance.x.every(Number.isFinite)) startFeasible(instance.terms, instance.x, this.design.count);
      this.certificate.check(instances, instance.slot, 1);
      if (outcome !== "converged") instance.unique = null;
      instance.status =
        outcome !== "converged" ? outcome : instance.kktResidual <= KKT_TOLERANCE ? "optimal" : "inaccurate";
    });
  }

  private violators(instance: Instance, place: number = instance.slot): number[] {
    return this.set.isComplete ? [] : violators(instance, this.certificate.duals.column(place), this.set);
  }
}
