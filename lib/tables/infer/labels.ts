// Which columns name the rows, judged from a table's leading rows.
import { range } from "../../base/numbers.js";
import { type Table, cellOf } from "../table.js";
import { isDefaultName, isKeyName } from "./key-names.js";
import { kindOf } from "./kinds.js";

const JUDGED_ROWS: number = 1000;
/** 20240131, or the milliseconds since 1970 that pandas writes to JSON. */
const DATE_NUMBER: RegExp = /^(?:(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])|[12]\d{8}0000)$/;

export function sampleOf({ head }: Table, column: number): (number | string)[] {
  return range(Math.min(head.rows, JUDGED_ROWS)).map((i) => cellOf(head, i, column));
}

export function holdsWords(table: Table, column: number): boolean {
  return kindOf(table, column).type === "words";
}

function holdsDates(table: Table): boolean {
  const cells = sampleOf(table, 0);
  return cells.length > 2 && cells.every((cell) => DATE_NUMBER.test(String(cell)));
}

function isBlank(table: Table, column: number): boolean {
  const { columns, header, head } = table;
  return (
    header !== "bare" &&
    /^(|Unnamed: \d+)$/.test(columns[column]) &&
    head.rows > 0 &&
    sampleOf(table, column).every((cell) => cell === "")
  );
}

/** The columns that one table shows to be labels: words, a marked or unnamed index, dates, or a key's name. */
export function labelColumns(table: Table): number[] {
  const { columns, header, index = [] } = table;
  if (header === "bare") return [];
  const words = new Set(index);
  const keys: number[] = [];
  let others = 0;
  columns.forEach((name, j) => {
    if (words.has(j) || isBlank(table, j)) return;
    const isLeading = others === 0;
    // R calls its row names X when it reads its own file back.
    const isUnnamed =
      name === "" ||
      (name === "X" && cellOf(table.head, 0, j) === 1 && table.head.rows > 4 && isCounter(table, j));
    const isIndex = isLeading && header === "names" && isUnnamed && index.length === 0;
    if (holdsWords(table, j)) words.add(j);
    else if (isIndex || isKeyName(name, isLeading && keys.length === 0) || (j === 0 && holdsDates(table)))
      keys.push(j);
    else others++;
  });
  // A name alone never takes a table's last numbers.
  return [...words, ...(others > 0 ? keys : keys.slice(0, -1))].sort((a, b) => a - b);
}

export function valueColumns(table: Table, labels: readonly number[] = labelColumns(table)): number[] {
  const taken = new Set(labels);
  return range(table.columns.length).filter((j) => !taken.has(j) && !isBlank(table, j));
}

/** pandas' 0, 1, 2 or R's 1, 2, 3, in a column that nobody named. */
export function isCounter(table: Table, column: number): boolean {
  const name = table.columns[column];
  const { head } = table;
  const first = cellOf(head, 0, column);
  return (
    (isDefaultName(name) || /^(index|level_0|__index_level_0__|\.\.\.1)$/.test(name)) &&
    (first === 0 || first === 1) &&
    range(head.rows).every((i) => cellOf(head, i, column) === first + i)
  );
}

/** Whether both start with the same rising or falling numbers. */
export function shareAxis(x: Table, y: Table): boolean {
  const [left, right] = [sampleOf(x, 0), sampleOf(y, 0)];
  const length = Math.min(left.length, right.length);
  const step = (i: number): number => Math.sign(Number(left[i]) - Number(left[i - 1]));
  return (
    x.header !== "bare" &&
    y.header !== "bare" &&
    length >= 5 &&
    range(length).every((i) => left[i] === right[i] && (i === 0 || (step(i) !== 0 && step(i) === step(1))))
  );
}

/** Whether a table's first column holds the distinct numbers of another's label column, in any order. */
export function startsWithKeysOf(table: Table, other: Table, column: number): boolean {
  const [own, keys] = [sampleOf(table, 0), new Set(sampleOf(other, column))];
  const isWhole =
    table.header !== "bare" && table.columns[0] !== "" && own.length >= 3 && own.every(Number.isInteger);
  return (
    isWhole &&
    !isCounter(other, column) &&
    new Set(own).size === own.length &&
    own.every((cell) => keys.has(cell))
  );
}
