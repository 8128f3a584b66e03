import { range } from "../../base/numbers.js";
import { type Block, type Table, cellOf } from "../table.js";
import { isDefaultName } from "./key-names.js";
import { isLongInteger } from "./numbers.js";
import { isEvenlySpaced, isMonotonic } from "./shape.js";

/** A column's shape is judged from this many rows. */
export const SHAPE_ROWS: number = 4096;

/** What the numbers in one column of a table's head are like. Each fact is worked out when it is asked for. */
export class Column {
  readonly name: string;
  private leading: number[] | undefined;
  private distinct: Set<number | string> | undefined;

  constructor(
    readonly table: Table,
    readonly place: number,
  ) {
    this.name = table.columns[place];
  }

  get values(): number[] {
    const { data, rows, columns } = this.table.head;
    return (this.leading ??= range(Math.min(rows, SHAPE_ROWS))
      .map((i) => data[i * columns + this.place])
      .filter(Number.isFinite));
  }

  /** Of the whole head. Fractions are rounded, since two programs may write one axis with different digits. */
  get cells(): Set<number | string> {
    return (this.distinct ??= new Set(range(this.table.head.rows).map((i) => this.cellAt(i))));
  }

  cellAt(row: number): number | string {
    return roundedCell(this.table.head, row, this.place);
  }

  get isWhole(): boolean {
    return this.values.length > 0 && this.values.every(Number.isInteger);
  }

  get isDistinct(): boolean {
    const seen = new Set<number | string>();
    const rows = Math.min(this.table.head.rows, SHAPE_ROWS);
    for (let i = 0; i < rows; i++) if (seen.add(this.cellAt(i)).size < 0.9 * i) return false;
    return seen.size >= 0.9 * rows;
  }

  get isMonotonic(): boolean {
    return isMonotonic(this.values);
  }

  get isEvenlySpaced(): boolean {
    return isEvenlySpaced(this.values);
  }

  get span(): [least: number, most: number] {
    return [Math.min(...this.values), Math.max(...this.values)];
  }

  /** Whole numbers that fill most of their span, as 101 to 112 in any order, or an axis in equal steps. */
  get isSerial(): boolean {
    const [least, most] = this.span;
    const count = new Set(this.values).size;
    return count > 2 && (this.isEvenlySpaced || (this.isWhole && most - least < 1.5 * count));
  }

  overlaps(other: Column): boolean {
    return this.span[0] <= other.span[1] && other.span[0] <= this.span[1];
  }

  /** pandas' 0, 1, 2 or R's 1, 2, 3, in a column that nobody named. */
  get isCounter(): boolean {
    const { head } = this.table;
    const first = cellOf(head, 0, this.place);
    return (
      (isDefaultName(this.name) || /^(index|level_0|__index_level_0__|\.\.\.1)$/.test(this.name)) &&
      (first === 0 || first === 1) &&
      range(head.rows).every((i) => cellOf(head, i, this.place) === first + i)
    );
  }
}

export function roundedCell(block: Block, row: number, column: number): number | string {
  const text = block.texts[column]?.[row];
  const cell = text !== undefined && isLongInteger(text) ? text : cellOf(block, row, column);
  return typeof cell === "number" && !Number.isInteger(cell) ? Math.fround(cell) : cell;
}
