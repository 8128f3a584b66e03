import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, pickColumns, stackRows } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import { isList } from "../base/values.js";
import { type Folds, foldsOf } from "../problem/folds.js";
import type { Options } from "../request/schema.js";
import { readWeights } from "../tables/arrays.js";
import type { Roles } from "../tables/infer/roles.js";
import { type Dataset, datasetOfRows } from "./dataset.js";
import {
  type Digest,
  type FoldSummary,
  SAMPLE_ROWS,
  datasetOfDigest,
  mergeFolds,
  noRows,
  summariseRows,
} from "./digest.js";
import { type Rows, type Sample, joinSamples, joinWeights, labelSide, sampleRows } from "./rows.js";

/** Smaller tables are fitted from their rows. */
const HELD_CELLS: number = 2 ** 20;
/** Rows are summarised this many at a time, at least, so that merging costs little. */
const BATCH_ROWS: number = 2048;
const BATCH_ROWS_PER_FEATURE: number = 8;

export interface Loaded {
  dataset: Dataset;
  /** For the report. */
  sample?: Sample;
  axis?: string;
}

export function loadedOfDigest(digest: Digest): Loaded {
  return { dataset: datasetOfDigest(digest), sample: digest.sample, axis: digest.axis };
}

/** What stops a request from being answered by summaries, if anything. */
export function needsRows(
  { bootstrap, timeOrdered, folds }: Options,
  sampleWeight: unknown,
): string | undefined {
  if (bootstrap) return "bootstrap";
  if (timeOrdered) return "timeOrdered";
  if (Array.isArray(folds)) return "a list of folds";
  return isList(sampleWeight) ? "a list of weights" : undefined;
}

/** Takes rows as they come. It holds them while they are few or needed, and otherwise keeps only summaries. */
export class Collector {
  private held: Rows[] = [];
  private heldRows: number = 0;
  private summarised: number = 0;
  private shares: FoldSummary[] = [];
  private samples: Sample[];
  private sampleStep: number = 1;
  private readonly folds: Folds | undefined;
  private readonly obstacle: string | undefined;
  private readonly width: number;

  constructor(
    private readonly roles: Roles,
    private readonly options: Options,
    /** One number, one per row, or nothing. */
    private readonly weights: unknown,
  ) {
    this.width = roles.X.values.length + roles.y.values.length;
    this.samples = [{ table: denseMatrix(0, this.width), labels: [] }];
    this.obstacle = needsRows(options, weights);
    this.folds = options.alpha === "cv" && !this.obstacle ? foldsOf(options) : undefined;
  }

  add(rows: Rows): void {
    const before = this.summarised + this.heldRows;
    while ((before + rows.table.rows) / this.sampleStep > SAMPLE_ROWS) {
      this.sampleStep *= 2;
      const sample = this.joinedSample();
      this.samples = [joinSamples([sample], Math.ceil(sample.table.rows / 2) || 1)];
    }
    this.samples.push(sampleRows(rows, this.sampleStep, before));
    this.held.push({ table: rows.table, weights: rows.weights });
    this.heldRows += rows.table.rows;
    const isBatch =
      this.heldRows >= Math.max(BATCH_ROWS, BATCH_ROWS_PER_FEATURE * this.roles.X.values.length);
    const cells = this.heldRows * this.width;
    if (!this.obstacle && isBatch && (this.summarised > 0 || cells > HELD_CELLS)) return this.reduce();
    const advice = this.obstacle
      ? `With ${this.obstacle} every row is held; without it they are streamed.`
      : "Fit fewer columns at a time.";
    checkLimit(cells, LIMITS.cells, "Cells in memory", advice);
  }

  finish(): Loaded {
    if (this.summarised > 0) return loadedOfDigest(this.digest());
    const { X, y, notes } = this.roles;
    if (this.heldRows === 0)
      throw this.options.range
        ? new InputError("invalid-request", "No row has a label within `range`.", "range")
        : noRows(X.table.name);
    const { table, weights } = this.takeHeld();
    const [features, targets] = [range(X.values.length), range(y.values.length, X.values.length)];
    const data = { X: pickColumns(table, features), Y: pickColumns(table, targets), weights };
    const dataset = datasetOfRows(data, X.names, y.names, this.options.missing === "drop");
    return { dataset: { ...dataset, notes }, sample: this.joinedSample(), axis: this.axis() };
  }

  digest(): Digest {
    if (this.heldRows > 0) this.reduce();
    const { X, y, notes } = this.roles;
    return {
      name: X.table.name,
      features: X.names,
      targets: y.names,
      rows: this.summarised,
      shares: this.shares,
      sample: this.joinedSample(),
      axis: this.axis(),
      notes,
    };
  }

  private joinedSample(): Sample {
    return joinSamples(this.samples, Infinity);
  }

  private axis(): string | undefined {
    const side = labelSide(this.roles);
    return side?.labels
      .map((j) => side.table.columns[j])
      .filter(Boolean)
      .join(" | ");
  }

  private takeHeld(): Rows {
    const table = stackRows(this.held.map((rows) => rows.table));
    const weights = joinWeights(this.held) ?? readWeights(this.weights, table.rows);
    [this.held, this.heldRows] = [[], 0];
    return { table, weights };
  }

  private reduce(): void {
    const rows = this.takeHeld();
    const shares = summariseRows(
      rows,
      this.roles.y.names,
      this.options.missing === "drop",
      this.folds,
      this.summarised,
    );
    this.shares = mergeFolds([...this.shares, ...shares]);
    this.summarised += rows.table.rows;
  }
}
