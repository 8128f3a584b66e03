import { transposeSparse } from "../../base/matrix.js";
import { range } from "../../base/numbers.js";
import { toCell } from "../cells.js";
import { labelColumns } from "../infer/labels.js";
import {
  type Table,
  bareTable,
  cellOf,
  describeColumn,
  emptyBlock,
  labelOf,
  setCell,
  unnamed,
  wholeTable,
} from "../table.js";

/** Row labels become column names, and column names row labels. */
export function transpose(table: Table): Table {
  const { name, columns } = table;
  if (table.sparse)
    return { ...bareTable(name, table.format, transposeSparse(table.sparse)), steps: ["transposed"] };
  const labels = labelColumns(table);
  const kept = range(columns.length).filter((j) => !labels.includes(j));
  const source = table.head;
  const margin = Number(table.header === "names" || table.header === "doubtful");
  const block = emptyBlock(
    kept.length,
    source.rows + margin,
    name,
    (row) => `${name} (transposed), its ${describeColumn(table, kept[row])}`,
  );
  kept.forEach((j, row) => {
    if (margin) setCell(block, row, 0, toCell(columns[j]));
    for (let i = 0; i < source.rows; i++) setCell(block, row, margin + i, cellOf(source, i, j));
  });
  const names =
    labels.length > 0 ? range(source.rows).map((i) => labelOf(source, i, labels)) : unnamed(source.rows);
  const header = labels.length > 0 ? "names" : table.header === "bare" ? "bare" : "none";
  return {
    ...wholeTable(name, table.format, [...unnamed(margin), ...names], header, block),
    index: range(margin),
    steps: ["transposed"],
    log: table.log,
    style: table.style,
  };
}
