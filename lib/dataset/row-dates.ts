// The date of each row, which time-ordered folds follow.
import { InputError } from "../base/errors.js";
import { range } from "../base/numbers.js";
import { quote } from "../base/text.js";
import type { Plan } from "../request/plan.js";
import { areDateNumbers, dateReadings } from "../tables/infer/dates.js";
import { classOfName, plainName } from "../tables/infer/key-names.js";
import type { Roles } from "../tables/infer/roles.js";
import type { Pairs } from "../tables/join/pairs.js";
import { addNote } from "../tables/log.js";
import { type Block, type Table, type Tables, cellOf, describeColumn } from "../tables/table.js";

type Cell = number | string;

const DAY: number = 86_400_000;
/** The columns that can follow `year`, best first. */
const YEAR_PARTS: readonly string[][] = [["month", "day"], ["month"], ["week"], ["quarter"]];

interface DateColumn {
  source: "X" | "y";
  table: Table;
  /** A column of dates, or a year and its parts. */
  columns: number[];
  cells: Cell[];
}

export interface Dated {
  weights?: Float64Array;
  times?: Float64Array;
}

/** Gathers the cells of the columns that look like dates, as the rows come. */
export class RowDates {
  private readonly candidates: DateColumn[];

  constructor(
    tables: Tables,
    roles: Roles,
    private readonly plan: Plan,
  ) {
    const isNeeded = plan.timeOrdered && typeof plan.folds === "number";
    this.candidates = (isNeeded ? (["X", "y"] as const) : []).flatMap((source) => {
      const table = tables[source];
      if (!table || table.sparse) return [];
      const found = dateColumns(table, spareColumns(table, source, tables, roles), Number(plan.folds));
      return found.map((columns) => ({ source, table, columns, cells: [] }));
    });
  }

  add(pairs: Pairs): void {
    for (const { source, columns, cells } of this.candidates) {
      const { block, rows } = pairs[source];
      for (const row of rows) cells.push(dateCell(block, row, columns));
    }
  }

  /** The first column whose dates vary gives the times. A row without a date is a gap, and gets the weight NaN. */
  finish(weights: Float64Array | undefined): Dated {
    const column = this.candidates.find(({ cells }) => new Set(cells).size > 1);
    if (!column) return { weights };
    const { table, columns, cells } = column;
    const name = `${table.name}, ${describeColumn(table, columns[0])}`;
    const times = timesOf(cells, name);
    if (!isSorted(times.filter(Number.isFinite), 1))
      addNote(table.log, `The folds follow the dates of ${name}, not the order of the rows.`);
    const undated = times.findIndex((time, i) => Number.isNaN(time) && weights?.[i] !== 0);
    if (undated < 0) return { weights, times };
    if (this.plan.missing === "drop")
      return { times, weights: times.map((time, i) => (Number.isNaN(time) ? NaN : (weights?.[i] ?? 1))) };
    const message = `${name}: ${quote(cells[undated])} is not a date, which \`timeOrdered\` needs in each row. Correct it, or set missing: "drop" (--missing drop) to leave out such rows.`;
    throw new InputError("invalid-data", message, "timeOrdered");
  }
}

/** The columns that are not fitted, labels first. */
function spareColumns(table: Table, source: "X" | "y", tables: Tables, roles: Roles): number[] {
  const fitted = new Set([...roles[source].values, ...(tables.y ? [] : roles.y.values)]);
  if (roles.weight?.source === source) fitted.add(roles.weight.column);
  return [...new Set([...roles[source].labels, ...range(table.columns.length)])].filter(
    (j) => !fitted.has(j),
  );
}

function dateColumns({ columns: names, head }: Table, spare: readonly number[], folds: number): number[][] {
  const cellsOf = (j: number): Cell[] =>
    [...new Set(range(head.rows).map((i) => cellOf(head, i, j)))].filter((cell) => cell !== "");
  const found = spare.filter((j) => holdsDates(names[j], cellsOf(j))).map((j) => [j]);
  const named = (name: string): number =>
    spare.find((j) => plainName(names[j]) === name && !head.texts[j]) ?? -1;
  const year = named("year");
  if (year < 0) return found;
  const parts = YEAR_PARTS.map((part) => part.map(named)).find((part) => !part.includes(-1));
  // A few years with many rows each say less than the order of the rows does.
  return parts || cellsOf(year).length > folds ? [...found, [year, ...(parts ?? [])]] : found;
}

function holdsDates(name: string, cells: readonly Cell[]): boolean {
  const [reading] = dateReadings(cells);
  if (!reading) return false;
  // Identifiers such as 20001 read as Excel's days.
  if (cells.some((cell) => typeof cell === "number" && Number.isFinite(reading.read(cell))))
    return classOfName(name) === "date" || /time/i.test(name) || areDateNumbers(cells.map(Number));
  // A time of day starts again at midnight.
  return cells.some((cell) => reading.read(cell) < 0 || reading.read(cell) > DAY);
}

/** A year and its parts become one number, as 2024, 3, 9 becomes 20240309. */
function dateCell(block: Block, row: number, columns: readonly number[]): Cell {
  if (columns.length === 1) return cellOf(block, row, columns[0]);
  const parts = columns.map((j) => cellOf(block, row, j));
  return (
    parts.find((part) => typeof part === "string") ?? parts.reduce((a, b) => 100 * Number(a) + Number(b))
  );
}

/** `direction` is 1 for rising and -1 for falling. */
function isSorted(times: ArrayLike<number>, direction: number): boolean {
  for (let i = 1; i < times.length; i++) if (direction * (times[i] - times[i - 1]) < 0) return false;
  return true;
}

/** Numbers in the order of the dates, and NaN for a cell that is no date. */
function timesOf(cells: readonly Cell[], name: string): Float64Array {
  const distinct = [...new Set(cells)];
  if (2 * distinct.filter((cell) => typeof cell === "number").length >= distinct.length)
    return Float64Array.from(cells, (cell) => (typeof cell === "number" ? cell : NaN));
  const readings = dateReadings(distinct)
    .filter((reading) => !reading.name.endsWith("local"))
    .map(({ read }) => distinct.map(read));
  if (readings.length === 0) {
    const message = `${name}: the dates are not all written alike, so \`timeOrdered\` cannot order them. Write them as 2024-01-31.`;
    throw new InputError("invalid-data", message, "timeOrdered");
  }
  const counts = readings.map((times) => times.filter(Number.isFinite).length);
  const times = likeliest(
    readings.filter((_, k) => counts[k] === Math.max(...counts)),
    name,
  );
  const timeOf = new Map(distinct.map((cell, k) => [cell, times[k]]));
  return Float64Array.from(cells, (cell) => timeOf.get(cell) ?? NaN);
}

/** 03/04/2024 reads two ways. That is settled if both give one order, or if the file is sorted by one. */
function likeliest(readings: readonly number[][], name: string): number[] {
  const [first] = readings;
  const order = range(first.length)
    .filter((k) => Number.isFinite(first[k]))
    .sort((a, b) => first[a] - first[b]);
  const agrees = (times: number[]): boolean =>
    isSorted(
      order.map((k) => times[k]),
      1,
    );
  if (readings.every(agrees)) return first;
  const sorted = readings.find((times) =>
    [1, -1].some((way) => isSorted(times.filter(Number.isFinite), way)),
  );
  if (sorted) return sorted;
  const message = `${name}: day and month cannot be told apart, so \`timeOrdered\` cannot order the dates. Write them as 2024-01-31.`;
  throw new InputError("invalid-data", message, "timeOrdered");
}
