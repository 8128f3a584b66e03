import { range } from "../base/numbers.js";
import { Certificate, KKT_TOLERANCE } from "../certify/certificate.js";
import { at, view } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import { FastSolver, type Start } from "./fast-solver.js";
import { solveInRowSpace, suitsRowSpace } from "./row-space.js";
import { solveSafely } from "./safe-solver.js";
import { firstCandidates, outsiders, supportSize } from "./screening.js";
import { startFeasible } from "./start.js";
import { TableauSolver } from "./tableau-solver.js";
import { type Job, type Outcome, isPast } from "./types.js";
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

/** Solves batches of jobs: by the fast route where it can be trusted, else the safe one; then certifies. */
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
  solveTargets(jobs: readonly Job[], count: number, targets: Columns): void {
    const { design, products } = this;
    design.correlate(targets, 0, count, products);
    if (!this.isWhole) {
      for (let slot = 0; slot < count; slot++) this.solveAlone(jobs, slot, products.at(slot), true);
      return;
    }
    const tableau = isPast(this.options.deadline) ? undefined : this.tableau;
    tableau?.prepare(jobs[0].terms);
    for (let slot = 0; slot < count; slot++) {
      const shortcut = tableau?.solve(jobs[slot], products.at(slot));
      if (shortcut === "solved") continue;
      if (shortcut !== "near") this.coldStart(jobs[slot]);
      this.solveFast(jobs[slot], products.at(slot), shortcut === "near" ? "warm" : "cold");
    }
    this.certificate.check(jobs, 0, count);
    this.rescue(jobs, count);
  }

  /** Jobs for the first column of `targets`, each a warm start for the next. */
  solvePath(jobs: readonly Job[], count: number, targets: Columns): void {
    const products = this.products.address;
    this.design.correlate(targets, 0, 1, this.products);
    // The least penalised fit finds nearly every column that the others use.
    let end = this.isWhole ? count : count - 1;
    if (!this.isWhole) this.solveAlone(jobs, end, products, true);
    // Fits that use more features than the working set holds go from the least penalised up.
    while (!this.isWhole && end > 0 && supportSize(jobs[end]) > this.set.size) {
      const job = jobs[--end];
      job.x.set(jobs[end + 1].x);
      const isSuited = suitsRowSpace(this.design, job.terms, supportSize(job));
      if (!isSuited || !this.solveForResidual(jobs, end)) this.solveAlone(jobs, end, products, true);
    }
    this.traceDown(jobs, 0, end);
    // A few fits along the way show what else is needed, for a fraction of the whole check.
    const probes = range(Math.floor(end / PROBE_SPACING)).map(
      (k) => jobs[k * PROBE_SPACING + (PROBE_SPACING >> 1)],
    );
    if (!this.isWhole && this.admitFor(probes, 0, probes.length).length > 0) this.traceDown(jobs, 0, end);
    for (let [first, last] = [0, end]; first < last;) {
      const lacking = this.admitFor(jobs, first, last);
      [first, last] = [lacking[0] ?? end, (lacking.at(-1) ?? end - 1) + 1];
      this.traceDown(jobs, first, last);
    }
    this.rescue(jobs, end);
  }

  private traceDown(jobs: readonly Job[], first: number, last: number): void {
    for (let slot = first; slot < last; slot++) {
      this.solveFast(
        jobs[slot],
        this.products.address,
        this.startOnPath(jobs[slot], jobs[slot - 1], slot > first),
      );
    }
  }

  /** Checks jobs in one pass, admits the columns that they lack, and returns the places of those that did. */
  private admitFor(jobs: readonly Job[], first: number, last: number): number[] {
    if (first === last) return [];
    this.certificate.check(jobs, first, last - first);
    const wanted = new Set<number>();
    const lacking = range(last - first, first).filter((place) => {
      const job = jobs[place];
      const newcomers = job.status === "optimal" ? this.outsiders(job, place) : [];
      if (newcomers.length === 0) return false;
      if (this.isOnlyCrowded(job, newcomers)) job.status = "inaccurate";
      else for (const j of newcomers) wanted.add(j);
      return job.status === "optimal";
    });
    if (wanted.size > 0) this.set.add([...wanted]);
    return lacking;
  }

  /** Solves again the checked jobs that the fast route failed. */
  private rescue(jobs: readonly Job[], count: number): void {
    const doubtful: Job[] = [];
    for (let slot = 0; slot < count; slot++) {
      if (jobs[slot].status !== "optimal" || jobs[slot].kktResidual > KKT_TOLERANCE)
        doubtful.push(jobs[slot]);
    }
    if (this.isWhole && doubtful.length > 0) this.solveSafe(jobs, doubtful, range(this.design.count));
    else for (const { slot } of doubtful) this.solveAlone(jobs, slot, this.products.address, false);
  }

  /** Fit on the working set, check every column, admit those that gain, and repeat. */
  private solveAlone(jobs: readonly Job[], slot: number, products: number, isNewTarget: boolean): void {
    const job = jobs[slot];
    const { set, design } = this;
    if (isNewTarget && (design.rows < design.count || set.size > SHARED_GRAM_COLUMNS)) set.clear();
    this.coldStart(job);
    let newcomers = set.size === 0 ? firstCandidates(job, view(products, design.count), set) : [];
    if (newcomers.length > 0) set.add(newcomers);
    let triesRowSpace = true;
    for (let start: Start = "cold"; this.solveFast(job, products, start); start = "grown") {
      this.certificate.check(jobs, slot, 1);
      newcomers = this.outsiders(job);
      if (newcomers.length === 0 && job.kktResidual <= KKT_TOLERANCE) return;
      if (newcomers.length === 0 || this.isOnlyCrowded(job, newcomers)) break;
      if (triesRowSpace && suitsRowSpace(design, job.terms, supportSize(job))) {
        if (this.solveForResidual(jobs, slot)) return;
        triesRowSpace = false;
      }
      set.add(newcomers);
    }
    if (isPast(this.options.deadline)) return this.solveSafe(jobs, [job], []);
    // A faint ridge spreads the fit over many features that the fast route sees only as ties.
    const isSpread = suitsRowSpace(design, job.terms, design.count / 2);
    if (isSpread && triesRowSpace && this.solveForResidual(jobs, slot)) return;
    const ridgeRows = job.terms.l2.some((l2) => l2 > 0) ? design.count : 0;
    if ((Math.min(design.rows, design.count) + ridgeRows) * design.count <= SAFE_CELLS) {
      return this.solveSafe(jobs, [job], range(design.count));
    }
    for (;;) {
      this.solveSafe(jobs, [job], set.columns.slice(0, set.size).sort());
      newcomers = isPast(this.options.deadline) ? [] : this.outsiders(job);
      if (newcomers.length === 0) return;
      if (this.isOnlyCrowded(job, newcomers)) {
        if (isSpread) job.status = "inaccurate";
        return void (job.unique &&= null);
      }
      set.add(newcomers);
    }
  }

  private solveForResidual(jobs: readonly Job[], slot: number): boolean {
    const job = jobs[slot];
    const before = job.x.slice();
    if (!solveInRowSpace(this.design, job, this.options.deadline)) return false;
    this.certificate.check(jobs, slot, 1);
    if (job.kktResidual <= KKT_TOLERANCE) job.status = "optimal";
    else job.x.set(before);
    return job.kktResidual <= KKT_TOLERANCE;
  }

  /** Whether the job is solved, and its newcomers are just more ties than are worth examining. */
  private isOnlyCrowded(job: Job, newcomers: readonly number[]): boolean {
    const room = Math.min(SHARED_GRAM_COLUMNS, this.design.rows);
    return job.kktResidual <= KKT_TOLERANCE && this.set.size + newcomers.length > room;
  }

  private coldStart(job: Job): void {
    startFeasible(job.terms, job.x, this.design.count);
    if (this.isWhole) return;
    const forced = range(this.design.count).filter((j) => job.x[j] !== 0 && !this.set.isMember[j]);
    if (forced.length > 0) this.set.add(forced);
  }

  /** `isUnbroken` says that the fast route's factor is still the previous job's. */
  private startOnPath(job: Job, previous: Job | undefined, isUnbroken: boolean): Start {
    const { count } = this.design;
    if (previous?.status !== "optimal") {
      this.coldStart(job);
      return "cold";
    }
    kernels.copy(job.address, previous.address, count);
    return isUnbroken &&
      kernels.squaredDistance(at(job.terms.l2), at(previous.terms.l2), 1, job.terms.stride) === 0
      ? "continued"
      : "warm";
  }

  /** Leaves the job "optimal" if the answer can be trusted, for the certificate to confirm. */
  private solveFast(job: Job, products: number, start: Start): boolean {
    const { deadline, isSafeOnly } = this.options;
    if (this.fast?.gram !== this.set.gram) this.fast = new FastSolver(this.design, this.set, this.isWhole);
    const isTrusted = !isSafeOnly && !isPast(deadline) && this.fast.solve(job, products, start, deadline);
    job.status = isTrusted ? "optimal" : "inaccurate";
    return isTrusted;
  }

  private solveSafe(jobs: readonly Job[], doubtful: readonly Job[], columns: ArrayLike<number>): void {
    const { deadline } = this.options;
    const outcomes = isPast(deadline)
      ? doubtful.map((): Outcome => "time-limit")
      : solveSafely(this.design, columns, doubtful, deadline);
    doubtful.forEach((job, t) => {
      const outcome = outcomes[t];
      if (!job.x.every(Number.isFinite)) startFeasible(job.terms, job.x, this.design.count);
      this.certificate.check(jobs, job.slot, 1);
      if (outcome !== "converged") job.unique = null;
      job.status =
        outcome !== "converged" ? outcome : job.kktResidual <= KKT_TOLERANCE ? "optimal" : "inaccurate";
    });
  }

  private outsiders(job: Job, place: number = job.slot): number[] {
    return this.set.isComplete ? [] : outsiders(job, this.certificate.gains.column(place), this.set);
  }
}
