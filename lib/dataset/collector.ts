import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, pickColumns, stackRows } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import type { Plan } from "../request/plan.js";
import { readWeights } from "../tables/arrays.js";
import { HEAD_CELLS } from "../tables/blocks.js";
import { labelSource } from "../tables/infer/roles.js";
import type { Pairs } from "../tables/join/pairs.js";
import { type Log, notesOf } from "../tables/log.js";
import type { Heading, Tables } from "../tables/table.js";
import { withinRange } from "../tables/transform/range.js";
import { type Dataset, type Fittable, datasetOfRows } from "./dataset.js";
import { type Digest, type FoldSummary, datasetOfDigest, mergeFolds } from "./digest.js";
import { type FitRoles, readingOf } from "./reading.js";
import { type RowBlock, joinWeights, readRowBlock } from "./row-block.js";
import { RowDates } from "./row-dates.js";
import { SAMPLE_ROWS, type Sample, joinSamples, sampleRows } from "./sample.js";
import { Summariser } from "./summariser.js";

/** Rows are summarised this many at a time, at least, so that merging costs little. */
const LEAST_ROWS: number = 2048;
const LEAST_ROWS_PER_FEATURE: number = 8;

/** Takes rows as they come. It holds them while they are few or needed, and otherwise keeps only summaries. */
export class Collector {
  private held: RowBlock[] = [];
  private heldRows: number = 0;
  private summarised: number = 0;
  private summaries: FoldSummary[] = [];
  private samples: Sample[];
  private sampleStep: number = 1;
  private readonly summariser: Summariser;
  private readonly dates: RowDates;
  private readonly width: number;

  constructor(
    private readonly tables: Tables,
    private readonly roles: FitRoles,
    private readonly plan: Plan,
    private readonly deadline: number = Infinity,
  ) {
    this.width = roles.X.values.length + roles.y.values.length;
    this.samples = [{ table: denseMatrix(0, this.width), labels: [] }];
    this.dates = new RowDates(tables, roles, plan);
    this.summariser = new Summariser(roles.X.values.length, roles.y.values.length, plan, deadline);
  }

  add(pairs: Pairs): void {
    const { tables, roles, plan } = this;
    if (roles.refusal) return;
    const kept = withinRange(pairs, tables, roles, plan);
    const rows = readRowBlock(kept, tables, roles, plan);
    this.dates.add(kept);
    const before = this.summarised + this.heldRows;
    while ((before + rows.table.rows) / this.sampleStep > SAMPLE_ROWS) {
      this.sampleStep *= 2;
      const sample = joinSamples(this.samples, Infinity);
      this.samples = [joinSamples([sample], Math.ceil(sample.table.rows / 2) || 1)];
    }
    this.samples.push(sampleRows(rows, this.sampleStep, before));
    this.held.push({ table: rows.table, weights: rows.weights });
    this.heldRows += rows.table.rows;
    const areEnough = this.heldRows >= Math.max(LEAST_ROWS, LEAST_ROWS_PER_FEATURE * roles.X.values.length);
    const cells = this.heldRows * this.width;
    if (!plan.needsRows && areEnough && (this.summarised > 0 || cells > HEAD_CELLS)) return this.reduce();
    const advice = plan.needsRows
      ? `With this \`${plan.needsRows}\` every row is held; without it they are streamed.`
      : "Fit fewer columns at a time.";
    checkLimit(cells, LIMITS.cells, "Cells in memory", advice);
  }

  finish(): Dataset {
    const { tables, roles, plan } = this;
    if (this.summarised > 0 || this.heldRows === 0)
      return finishDigest(this.digest(), tables, roles, plan, this.deadline);
    const { X, y } = roles;
    const { table, weights: given } = this.takeHeld();
    const { weights, times } = this.dates.finish(given);
    const [features, targets] = [range(X.values.length), range(y.values.length, X.values.length)];
    const rows = { X: pickColumns(table, features), Y: pickColumns(table, targets), weights };
    const { logs, sample } = this.digest();
    return described(
      datasetOfRows(rows, X.names, y.names, plan.missing === "drop", times),
      logs,
      tables,
      roles,
      sample,
    );
  }

  digest(): Digest {
    if (this.heldRows > 0) this.reduce();
    const { summarised: rows, summaries, tables } = this;
    return {
      rows,
      summaries,
      sample: joinSamples(this.samples, Infinity),
      logs: { X: tables.X.log, y: tables.y?.log },
    };
  }

  private takeHeld(): RowBlock {
    const table = stackRows(this.held.map((rows) => rows.table));
    const weights = joinWeights(this.held) ?? readWeights(this.plan.sampleWeight, table.rows);
    [this.held, this.heldRows] = [[], 0];
    return { table, weights };
  }

  private reduce(): void {
    const rows = this.takeHeld();
    this.summaries = mergeFolds([...this.summaries, ...this.summariser.summarise(rows)], this.deadline);
    this.summarised += rows.table.rows;
  }
}

export function finishDigest(
  digest: Digest,
  tables: Tables<Heading>,
  roles: FitRoles,
  plan: Plan,
  deadline: number,
): Dataset {
  if (roles.refusal) throw new InputError("invalid-data", roles.refusal);
  if (digest.rows > 0)
    return described(
      datasetOfDigest(digest, roles.X.names, roles.y.names, deadline),
      digest.logs,
      tables,
      roles,
      digest.sample,
    );
  throw plan.range
    ? new InputError("invalid-request", "No row has a label within `range`.", "range")
    : new InputError("invalid-data", `${tables.X.name} has no rows of data to fit.`, "X");
}

/** With what a result and a report say of the input. */
export function described(
  fitted: Fittable,
  logs: Tables<Log>,
  tables: Tables<Heading>,
  roles: FitRoles,
  sample?: Sample,
): Dataset {
  const source = labelSource(roles);
  const axis =
    sample &&
    roles[source].labels
      .map((j) => (tables[source] ?? tables.X).columns[j])
      .filter(Boolean)
      .join(" | ");
  const notes = roles.notes.concat(notesOf(logs.X), logs.y ? notesOf(logs.y) : []);
  const { features, targets, rows, targetSets } = fitted;
  return {
    features,
    targets,
    rows,
    targetSets,
    notes,
    reading: readingOf(tables, logs, roles, rows),
    sample,
    axis,
  };
}
