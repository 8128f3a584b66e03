import { badFile, messageOf } from "../base/errors.js";
import { toDense } from "../base/matrix.js";
import { quote } from "../base/text.js";
import { isList, isRecord } from "../base/values.js";
import type { ReadOptions } from "../request/source-schema.js";
import { readMatrix } from "../tables/arrays.js";
import { tableOfRows, toCell } from "../tables/cells.js";
import { type Table, bareTable, emptyBlock, setCell, unnamed, wholeTable } from "../tables/table.js";

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badFile(name, `this is not valid JSON (${messageOf(error).replace(/\s+/g, " ")}).`);
  }
}

export function readJson(written: string, name: string, options: ReadOptions): Table {
  // JavaScript sorts keys that are whole numbers. A space, trimmed later, keeps the file's order.
  const text = written.replace(/"(\d+"\s*:)/g, '" $1');
  const isLines = /\.(jsonl|ndjson)(\.gz)?$/i.test(name);
  const parseLines = (): unknown[] =>
    text
      .split(/\r\n|\r|\n/)
      .flatMap((line, i) => (line.trim() ? [parseJson(line, `${name}, line ${i + 1}`)] : []));
  return tableOfValue(isLines ? parseLines() : parseJson(text, name), name, options);
}

/** A vector, rows, records, columns by name, or one of pandas' layouts. */
export function tableOfValue(value: unknown, name: string, options: ReadOptions): Table {
  if (isList(value)) return tableOfList(Array.from(value), name, options);
  if (!isRecord(value)) throw badFile(name, `expected a list of rows or of records, not ${quote(value)}.`);
  const { columns, index, data } = value;
  if (typeof value.rows === "number" && typeof columns === "number")
    return bareTable(name, toDense(readMatrix(value, name, true)));
  if (Array.isArray(columns) && Array.isArray(data)) {
    const rows = checkRows(data, columns.length, name);
    const cell: CellAt = (i, j) => rows[i][j];
    if (index === undefined) return build(name, columns.map(String), rows.length, cell);
    if (!Array.isArray(index) || index.length !== rows.length)
      throw badFile(name, "`index` needs one label for each row of `data`.");
    return withIndex({ name, columns: columns.map(String) }, index, cell);
  }
  if (Array.isArray(data) && isRecord(value.schema)) return tableOfList(data, name, options);
  if (Array.isArray(data) && Array.isArray(index) && index.length === data.length && "name" in value) {
    return withIndex(
      { name, columns: [typeof value.name === "string" ? value.name : ""] },
      index,
      (i) => data[i],
    );
  }
  const names = Object.keys(value).map((key) => key.trim());
  const members = Object.values(value);
  if (members.length === 1 && Array.isArray(members[0]) && typeof members[0][0] === "object")
    return tableOfList(members[0], name, options);
  if (members.length > 0 && members.every(Array.isArray)) {
    const short = members.findIndex(({ length }) => length !== members[0].length);
    if (short >= 0)
      throw badFile(
        name,
        `${quote(names[short])} has ${members[short].length} entries, but ${quote(names[0])} has ${members[0].length}.`,
      );
    return build(name, names, members[0].length, (i, j) => members[j][i]);
  }
  if (members.length > 0 && members.every(isRecord)) {
    const labels = [...new Set(members.flatMap(Object.keys))];
    const cell = (i: number, j: number): unknown => own(members[j], labels[i]);
    return withIndex({ name, columns: names }, labels, cell);
  }
  if (members.length > 0 && members.every((member) => typeof member !== "object" || member === null)) {
    return withIndex({ name, columns: [""] }, names, (i) => members[i]);
  }
  throw badFile(name, "expected a list of rows or of records, or an object of equally long columns.");
}

function tableOfList(items: unknown[], name: string, options: ReadOptions): Table {
  if (items.length === 0) throw badFile(name, "the list is empty.");
  if (isRecord(items[0])) {
    const stray = items.findIndex((item) => !isRecord(item));
    if (stray >= 0)
      throw badFile(name, `entry ${stray + 1} is ${quote(items[stray])}, but the first is a record.`);
    const records = items as Record<string, unknown>[];
    const keys = [...new Set(records.flatMap(Object.keys))];
    return build(
      name,
      keys.map((key) => key.trim()),
      records.length,
      (i, j) => own(records[i], keys[j]),
    );
  }
  const rows = isList(items[0]) ? checkRows(items, items[0].length, name) : items.map((item) => [item]);
  if (
    options.header ||
    rows[0].some((cell) => typeof toCell(cell) === "string" && typeof cell === "string")
  ) {
    return tableOfRows(name, rows, options);
  }
  return { ...build(name, unnamed(rows[0].length), rows.length, (i, j) => rows[i][j]), header: "bare" };
}

function own(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

function checkRows(items: readonly unknown[], width: number, name: string): unknown[][] {
  return items.map((row, i) => {
    if (isList(row) && row.length === width) return Array.from(row);
    throw badFile(
      name,
      `row ${i + 1} ${isList(row) ? `has ${row.length} cells` : `is ${quote(row)}`}, but every row needs ${width} cells.`,
    );
  });
}

type CellAt = (row: number, column: number) => unknown;

function build(name: string, columns: string[], rows: number, cell: CellAt): Table {
  const block = emptyBlock(rows, columns.length, name, (row) => `${name}, row ${row + 1}`);
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < columns.length; j++) setCell(block, i, j, toCell(cell(i, j)));
  return wholeTable(name, columns, "names", block);
}

function withIndex(
  { name, columns }: Pick<Table, "name" | "columns">,
  labels: readonly unknown[],
  cell: CellAt,
): Table {
  return {
    ...build(name, ["", ...columns], labels.length, (i, j) => (j === 0 ? labels[i] : cell(i, j - 1))),
    index: [0],
  };
}
