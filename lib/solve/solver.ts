import { range } from "../base/numbers.js";
import { Certificate, KKT_TOLERANCE, gainOf } from "../certify/certificate.js";
import { at } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { Columns } from "../linalg/columns.js";
import type { Design } from "../linalg/design.js";
import { FastSolver, type Start, tieTolerance } from "./fast-solver.js";
import { solveSafely } from "./safe-solver.js";
import { startFeasible } from "./start.js";
import { type Job, type Outcome, isPast } from "./types.js";
import { WorkingSet } from "./working-set.js";

/** Up to here the whole Gram matrix costs less than repeated passes over the rows. */
const FEW_COLUMNS: number = 128;
const SHARED_GRAM_COLUMNS: number = 4096;
const FIRST_ADMISSION: number = 48;
/** Past this many cells the safe route keeps to the working set. */
const SAFE_CELLS: number = 40_000_000;

export interface SolverOptions {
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
  }

  /** Jobs for the leading columns of `targets`, one each. */
  solveTargets(jobs: readonly Job[], count: number, targets: Columns): void {
    this.design.correlate(targets, 0, count, this.products);
    if (this.isWhole) return this.solveTogether(jobs, count, false);
    for (let slot = 0; slot < count; slot++) {
      this.startTarget();
      this.solveAlone(jobs, slot, slot, true);
    }
  }

  /** Jobs for the first column of `targets`, each a warm start for the next. */
  solvePath(jobs: readonly Job[], count: number, targets: Columns): void {
    this.design.correlate(targets, 0, 1, this.products);
    if (!this.isWhole) {
      this.startTarget();
      // The least penalised fit finds nearly every column that the others use.
      this.solveAlone(jobs, count - 1, 0, true);
    }
    this.solveTogether(jobs, count, true);
  }

  private startTarget(): void {
    if (this.design.rows < this.design.count || this.set.size > SHARED_GRAM_COLUMNS) this.set.clear();
  }

  /** One pass of the certificate serves the whole batch. */
  private solveTogether(jobs: readonly Job[], count: number, isPath: boolean): void {
    const isTrusted: boolean[] = [];
    for (let slot = 0; slot < count; slot++) {
      const job = jobs[slot];
      const isWarm = isPath && slot > 0 && isTrusted[slot - 1];
      if (isWarm) this.warmStart(job, jobs[slot - 1]);
      else this.coldStart(job);
      isTrusted.push(this.solveFast(job, isPath ? 0 : slot, isWarm ? "warm" : "cold"));
    }
    this.certificate.check(jobs, 0, count);
    const doubtful: Job[] = [];
    for (let slot = 0; slot < count; slot++) {
      const job = jobs[slot];
      job.status = "optimal";
      if (isTrusted[slot] && job.kktResidual <= KKT_TOLERANCE && this.outsiders(job).length === 0) continue;
      if (this.isWhole) doubtful.push(job);
      else this.solveAlone(jobs, slot, 0, false);
    }
    if (doubtful.length > 0) this.solveSafe(jobs, doubtful, range(this.design.count));
  }

  /** Fit on the working set, check every column, admit those that gain, and repeat. */
  private solveAlone(jobs: readonly Job[], slot: number, productsSlot: number, isCold: boolean): void {
    const job = jobs[slot];
    const { set, design } = this;
    if (isCold) this.coldStart(job);
    else this.fast?.forgetFactor();
    job.status = "optimal";
    let newcomers: number[] = [];
    while (this.solveFast(job, productsSlot, "grown")) {
      this.certificate.check(jobs, slot, 1);
      newcomers = this.outsiders(job);
      if (newcomers.length === 0 && job.kktResidual <= KKT_TOLERANCE) return;
      if (newcomers.length === 0 || this.isOnlyCrowded(job, newcomers)) break;
      set.add(newcomers);
    }
    const ridgeRows = job.terms.l2.some((l2) => l2 > 0) ? design.count : 0;
    if ((Math.min(design.rows, design.count) + ridgeRows) * design.count <= SAFE_CELLS) {
      return this.solveSafe(jobs, [job], range(design.count));
    }
    for (;;) {
      this.solveSafe(jobs, [job], set.columns.slice(0, set.size).sort());
      newcomers = isPast(this.options.deadline) ? [] : this.outsiders(job);
      if (newcomers.length === 0) return;
      if (this.isOnlyCrowded(job, newcomers)) return void (job.unique &&= null);
      set.add(newcomers);
    }
  }

  /** Whether the job is solved, and its newcomers are just more ties than are worth examining. */
  private isOnlyCrowded(job: Job, newcomers: readonly number[]): boolean {
    const room = Math.min(SHARED_GRAM_COLUMNS, this.design.rows);
    return job.kktResidual <= KKT_TOLERANCE && this.set.size + newcomers.length > room;
  }

  private coldStart(job: Job): void {
    startFeasible(job.terms, job.x, this.design.count);
    this.fast?.forgetFactor();
    if (this.isWhole) return;
    const forced = range(this.design.count).filter((j) => job.x[j] !== 0 && !this.set.isMember[j]);
    if (forced.length > 0) this.set.add(forced);
  }

  private warmStart(job: Job, previous: Job): void {
    const { count } = this.design;
    kernels.copy(at(job.x), at(previous.x), count);
    for (let j = 0; j < count; j++)
      if (job.terms.l2[j] !== previous.terms.l2[j]) return this.fast?.forgetFactor();
  }

  private solveFast(job: Job, productsSlot: number, start: Start): boolean {
    if (this.options.isSafeOnly || isPast(this.options.deadline)) return false;
    if (this.fast?.route.gram !== this.set.gram) {
      this.fast = new FastSolver(this.design, this.set, this.isWhole, job.terms.sum !== undefined);
    }
    return this.fast.solve(job, this.products.at(productsSlot), start, this.options.deadline);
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

  /** The columns outside the working set that gain most or, if none clearly does, all that tie. */
  private outsiders(job: Job): number[] {
    const { set, design } = this;
    if (set.isComplete) return [];
    const { x, terms, magnitude } = job;
    const descent = this.certificate.descents.column(job.slot);
    const tie = tieTolerance(Math.min(job.condition, 1e5)) * magnitude;
    const gaining: { column: number; score: number }[] = [];
    const tied: number[] = [];
    let support = 0;
    for (let j = 0; j < design.count; j++) {
      if (x[j] !== 0) support++;
      if (set.isMember[j] || terms.dataNorms[j] === 0) continue;
      const score =
        gainOf(descent[j], x[j], terms.lower[j], terms.upper[j], terms.l1[j]) / terms.dataNorms[j];
      if (score > KKT_TOLERANCE * magnitude) gaining.push({ column: j, score });
      else if (score >= -tie) tied.push(j);
    }
    if (gaining.length === 0) return tied;
    const admitted = gaining.sort((a, b) => b.score - a.score).slice(0, Math.max(FIRST_ADMISSION, support));
    return admitted.map(({ column }) => column).sort((a, b) => a - b);
  }
}
