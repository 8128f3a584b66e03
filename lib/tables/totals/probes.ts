// The few columns by which a table's rows are tested for being totals.
import { range } from "../../base/numbers.js";
import type { NumberStyle } from "../../request/findings.js";
import { PLAIN_STYLE, parseNumber } from "../infer/numbers.js";
import { isMonotonic } from "../infer/shape.js";
import { splitUnit } from "../infer/units.js";
import type { Block, Table } from "../table.js";
import { statisticNamed, stepOf } from "./evidence.js";
import type { Candidate, Probe, Statistic } from "./types.js";

const MOST_PROBES: number = 12;
const JUDGED_ROWS: number = 200;

export class Probes {
  readonly list: Probe[];
  private readonly columns: number[];
  private readonly style: NumberStyle | undefined;

  constructor(table: Table) {
    const { head, style } = table;
    this.style = style;
    const rows = range(Math.min(head.rows, JUDGED_ROWS));
    const numbersOf = (j: number, some: number[]): number[] =>
      some.map((i) => numberAt(head, i, j, style)).filter(Number.isFinite);
    const leading = rows.slice(0, 4);
    const numeric = range(head.columns).filter(
      (j) => 2 * numbersOf(j, leading).length >= leading.length && leading.length > 0,
    );
    const count = Math.min(numeric.length, MOST_PROBES);
    this.columns = range(count).map(
      (k) => numeric[Math.round((k * (numeric.length - 1)) / (count - 1 || 1))],
    );
    this.list = this.columns.map((j) => {
      const values = numbersOf(j, rows);
      const centre = median(values);
      return {
        name: probeName(table, j),
        // A mean at either end has more places than the data.
        step: Math.min(...(values.length > 4 ? values.slice(1, -2) : values).map(stepOf)),
        size: median(values.map(Math.abs)),
        spread: median(values.map((value) => Math.abs(value - centre))),
        isOrdered: isMonotonic(values.slice(1, -1)) && values.length > 4,
      };
    });
  }

  valueAt(block: Block, row: number, probe: number): number {
    return numberAt(block, row, this.columns[probe], this.style);
  }

  candidate(block: Block, row: number): Candidate {
    return { values: this.list.map((_, k) => this.valueAt(block, row, k)), named: nameOf(block, row) };
  }
}

export function probeName({ columns }: Table, column: number): string {
  return columns[column] || `column ${column + 1}`;
}

/** Totals are found before columns are judged, so any unit will do. */
export function numberAt(
  block: Block,
  row: number,
  column: number,
  style: NumberStyle = PLAIN_STYLE,
): number {
  const value = block.data[row * block.columns + column];
  const text = Number.isNaN(value) ? block.texts[column]?.[row] : undefined;
  return text === undefined ? value : parseNumber(splitUnit(text).number, style);
}

/** What one of the row's first cells calls it. */
export function nameOf({ texts }: Block, row: number): Statistic | undefined {
  for (let j = 0; j < Math.min(texts.length, 4); j++) {
    const text = texts[j]?.[row];
    const named = text === undefined ? undefined : statisticNamed(text);
    if (named) return named;
  }
  return undefined;
}

function median(values: readonly number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}
