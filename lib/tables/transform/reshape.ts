import { InputError } from "../../base/errors.js";
import { selectColumns } from "../../base/names.js";
import { range } from "../../base/numbers.js";
import { quote } from "../../base/text.js";
import type { SourceSpec } from "../../request/source-schema.js";
import { toCell } from "../cells.js";
import { labelColumns } from "../infer/labels.js";
import {
  type Table,
  cellOf,
  collect,
  describeColumn,
  emptyBlock,
  labelOf,
  setCell,
  unnamed,
  wholeTable,
} from "../table.js";

/** Row labels become column names, and column names row labels. */
export async function transpose(table: Table): Promise<Table> {
  const { name, columns } = table;
  const labels = labelColumns(table);
  const kept = range(columns.length).filter((j) => !labels.includes(j));
  const source = await collect(table);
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
  const header = labels.length > 0 ? "names" : "bare";
  return {
    ...wholeTable(name, [...unnamed(margin), ...names], header, block),
    index: range(margin),
    notes: table.notes,
  };
}

/** One row for each `index`, and one column for each value of `columns`, in order of first appearance. */
export async function pivot(table: Table, spec: NonNullable<SourceSpec["pivot"]>): Promise<Table> {
  const { name } = table;
  const [index, columns, values] = [spec.index, spec.columns, spec.values].map(
    (column) => selectColumns([column], table.columns, "pivot", name)[0],
  );
  const long = await collect(table);
  const placesOf = (column: number): Map<number | string, number> => {
    const places = new Map<number | string, number>();
    for (let i = 0; i < long.rows; i++)
      if (!places.has(cellOf(long, i, column))) places.set(cellOf(long, i, column), places.size);
    return places;
  };
  const [rowPlaces, columnPlaces] = [placesOf(index), placesOf(columns)];
  const labels = [...rowPlaces.keys()];
  const block = emptyBlock(
    labels.length,
    columnPlaces.size + 1,
    name,
    (row) => `${name}, ${spec.index} ${quote(labels[row])}`,
  );
  labels.forEach((label, row) => setCell(block, row, 0, label));
  const isFilled = new Uint8Array(block.data.length);
  for (let i = 0; i < long.rows; i++) {
    const [label, heading] = [cellOf(long, i, index), cellOf(long, i, columns)];
    const [row, column] = [rowPlaces.get(label) ?? 0, 1 + (columnPlaces.get(heading) ?? 0)];
    if (isFilled[row * block.columns + column]++) {
      throw new InputError(
        "invalid-data",
        `${long.locate(i)}: ${quote(label)} and ${quote(heading)} come together twice, so the pivot is ambiguous. Keep one.`,
        "pivot",
      );
    }
    setCell(block, row, column, cellOf(long, i, values));
  }
  return {
    ...wholeTable(name, [spec.index, ...Array.from(columnPlaces.keys(), String)], "names", block),
    index: [0],
    notes: table.notes,
  };
}
