import { badFile } from "../../base/errors.js";
import { range } from "../../base/numbers.js";
import { mapBlocks } from "../blocks.js";
import { leaveOut } from "../log.js";
import type { Block, Table } from "../table.js";

const TOTAL: RegExp = /^(grand[ _]?)?(totals?|sum|summe|gesamt):?$/i;
/** This many columns are summed, to tell a row of totals from a row that happens to be called so. */
const CHECKED_COLUMNS: number = 4;
/** Spreadsheets show rounded numbers, and save them so. */
const ROUNDING: number = 0.01;

function endsInTotalLabel({ rows, texts }: Block): boolean {
  return texts.slice(0, 3).some((column) => TOTAL.test(column?.[rows - 1] ?? ""));
}

function withoutLastRow(block: Block): Block {
  const rows = block.rows - 1;
  const texts = block.texts
    .map((column) => column?.slice(0, rows))
    .map((column) => (column?.some(Boolean) ? column : undefined));
  return { ...block, rows, texts, data: block.data.subarray(0, rows * block.columns) };
}

/** Leaves out a last row that is called Total and holds the sums. A stretch of a file cannot tell. */
export function withoutTotals(table: Table, isByteRange: boolean): Table {
  const { head } = table;
  const columns = range(head.columns)
    .filter((j) => Number.isFinite(head.data[j]))
    .slice(-CHECKED_COLUMNS);
  const trim = (block: Block, sums: number[]): Block => {
    const cell = (row: number, j: number): number => block.data[row * block.columns + j];
    const last = block.rows - 1;
    const add = (row: number): void => columns.forEach((j, k) => (sums[k] += cell(row, j) || 0));
    for (let row = 0; row < last; row++) add(row);
    const isSum = (j: number, k: number): boolean =>
      sums[k] !== 0 && Math.abs(cell(last, j) - sums[k]) <= ROUNDING * Math.abs(sums[k]);
    if (last >= 0 && endsInTotalLabel(block) && columns.some(isSum)) return withoutLastRow(block);
    if (last >= 0) add(last);
    return block;
  };
  const totals = columns.map(() => 0);
  return mapBlocks(table, (block) => {
    if (isByteRange && endsInTotalLabel(block))
      throw badFile(block.locate(block.rows - 1), "this looks like a row of totals. Delete it.");
    const trimmed = trim(block, totals);
    if (trimmed !== block) leaveOut(table.log, "totals", 1, block.locate(trimmed.rows));
    return trimmed;
  });
}
