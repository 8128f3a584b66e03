// What a column holds, judged from its cells alone.
import { sum } from "../../base/numbers.js";
import { quoteSome } from "../../base/text.js";
import type { ColumnKind, NumberStyle } from "../../request/findings.js";
import { NESTED_VALUE, UNSAVED_FORMULA } from "../cells.js";
import type { Block, Table } from "../table.js";
import { PLAIN_STYLE, isMissing, looksNumeric, parseNumber } from "./numbers.js";
import { isCommonUnit, isCurrency, splitUnit } from "./units.js";

const NUMBERS: ColumnKind = { type: "numbers" };
/** Distinct texts looked at in a column. */
const JUDGED_TEXTS: number = 1000;
const FLAGS: Record<string, number | undefined> = { yes: 1, y: 1, t: 1, on: 1, no: 0, n: 0, f: 0, off: 0 };
const PROBLEMS: Map<string, string> = new Map([
  [
    NESTED_VALUE,
    "it holds nested values (lists or structs). Flatten them into columns of their own, or name the others in `features`.",
  ],
  [
    UNSAVED_FORMULA,
    "it holds formulas without saved values. Open the workbook in a spreadsheet program and save it again.",
  ],
]);

export function flagValue(text: string): number {
  const word = text.toLowerCase();
  return (Object.hasOwn(FLAGS, word) ? FLAGS[word] : undefined) ?? NaN;
}

export function kindOf(table: Table, column: number): ColumnKind {
  if (table.kinds) return table.kinds[column] ?? NUMBERS;
  return judgeColumn(table.head, column, table.style ?? PLAIN_STYLE);
}

/** `earlier` are words that the column had in other rows. */
export function judgeColumn(
  block: Block,
  column: number,
  style: NumberStyle,
  earlier: readonly string[] = [],
): ColumnKind {
  const { data, rows, columns } = block;
  if (!block.texts[column] && earlier.length === 0 && !Number.isNaN(data[column] ?? NaN)) return NUMBERS;
  const numbers: number[] = [];
  const counts = new Map(earlier.map((word) => [word, 1]));
  for (let i = 0; i < rows && counts.size < JUDGED_TEXTS; i++) {
    const text = block.texts[column]?.[i];
    if (text !== undefined) counts.set(text, (counts.get(text) ?? 0) + 1);
    else if (!Number.isNaN(data[i * columns + column])) numbers.push(data[i * columns + column]);
  }
  const texts = [...counts.keys()].filter((text) => !isMissing(text));
  if (texts.length === 0) return numbers.length > 0 ? NUMBERS : { type: "empty" };
  const problem = texts.map((text) => PROBLEMS.get(text)).find(Boolean);
  if (problem) return { type: "numbers", problem };
  if (areFlags(texts, numbers)) return { type: "flags" };

  const amounts = amountsAmong(texts, style);
  const words = texts.filter((text) => !amounts.has(text) && !looksNumeric(text));
  const [wordCount, textCount] = [words, texts].map((some) => sum(some.map((text) => counts.get(text) ?? 0)));
  const cells = textCount + numbers.length;
  // Labels differ from row to row, and may include a gene called 7157. A mark for "too little to measure" repeats.
  const areNames =
    (column < 2 || cells >= 10) &&
    2 * wordCount > cells &&
    4 * words.length > 3 * wordCount &&
    numbers.every(Number.isInteger);
  if (wordCount === cells || areNames) return { type: "words", ...(texts.length <= 2 && { words: texts }) };

  const units = [...new Set(amounts.values())].filter(Boolean);
  // Among numbers in one unit, a bare one is in that unit only if it is money or zero: 500 beside 1.2k is not.
  const hasBare = numbers.some((value) => value !== 0) && !units.every(isCurrency);
  if (units.length > 1)
    return { type: "numbers", problem: `it mixes the units ${quoteSome(units)}. Write it in one.` };
  return units.length === 1 && !hasBare ? { type: "numbers", unit: units[0] } : NUMBERS;
}

/** One letter alone, such as N, could as well be a region. */
function areFlags(texts: readonly string[], numbers: readonly number[]): boolean {
  const values = new Set(texts.map(flagValue));
  const areClear = values.size === 2 || texts.every(({ length }) => length > 1);
  return !values.has(NaN) && areClear && numbers.every((value) => value === 0 || value === 1);
}

/** The unit of each text that is a number. None has one where they read as names, such as wells "1A" and "1B". */
function amountsAmong(texts: readonly string[], style: NumberStyle): Map<string, string> {
  const split = texts
    .map((text) => ({ text, ...splitUnit(text) }))
    .filter(({ number }) => !Number.isNaN(parseNumber(number, style)));
  const dressed = split.filter(({ unit }) => unit !== "");
  const units = [...new Set(dressed.map(({ unit }) => unit))];
  const areMeasured =
    units.every(isCommonUnit) ||
    2 * dressed.filter(({ number }) => /[.,]\d/.test(number)).length > dressed.length ||
    (units.length === 1 && dressed.some(({ text }) => /\s|[.,]\d/.test(text)));
  const areMost = 4 * split.length >= 3 * texts.filter((text) => /\d/.test(text)).length;
  return new Map(
    split.filter(({ unit }) => unit === "" || (areMeasured && areMost)).map(({ text, unit }) => [text, unit]),
  );
}
