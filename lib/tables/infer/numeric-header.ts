import type { Table } from "../table.js";
import { isKeyName } from "./key-names.js";
import { type RawRow, filledWidth, isWord } from "./raw-row.js";

export function isCounting(texts: readonly string[]): boolean {
  return texts.every((text, j) => text === String(j));
}

/** Whether a first row with numbers in it names the columns, as wavelengths, years or pandas' 0, 1, 2 do. */
export function numericHeader(
  [first, ...rest]: readonly RawRow[],
  numeric: readonly number[],
): Table["header"] {
  if (rest.length === 0) return "none";
  const texts = first.texts.slice(0, filledWidth(first.texts));
  if (isCounting(texts)) return "doubtful";
  const isWhole = (text: string): boolean => /^\d+$/.test(text);
  const cells = numeric.filter((j) => !Number.isNaN(first.values[j]));
  const rises = ({ values }: RawRow): boolean =>
    cells.every((j, k) => k === 0 || values[j] > values[cells[k - 1]]);
  const isOrdered = (row: RawRow): boolean =>
    rises(row) || rises({ ...row, values: row.values.map((value) => -value) });
  const areWhole = cells.every((j) => isWhole(texts[j]));
  if (numeric.some((j) => isWord(first, j))) return areWhole || isWord(first, numeric[0]) ? "names" : "none";
  if (texts[0] === "")
    return isCounting(texts.slice(1)) || !numeric.includes(0) || rest.every((row) => isWhole(row.texts[0]))
      ? "names"
      : "none";
  if (!isWord(first, 0)) return "none";
  // The corner is a word above other words: a name such as "gene", or the first label.
  const isAlone = rest.every((row) => cells.some((j) => !isWhole(row.texts[j] ?? "")));
  const areYears = ({ values }: RawRow): boolean =>
    cells.every((j) => values[j] >= 1900 && values[j] <= 2100);
  const isNumbering = texts.length > 6 && texts.slice(1).every((text, j) => text === String(j + 1));
  const isSeries =
    isOrdered(first) &&
    (cells.length >= 8
      ? !rest.some(isOrdered)
      : cells.length >= 2 && areWhole && isAlone && rest.length >= 3);
  const isOdd =
    areWhole &&
    cells.length > 0 &&
    ((areYears(first) && !rest.some(areYears)) || isNumbering || (isCounting(texts.slice(1)) && isAlone));
  return isKeyName(texts[0], true) || isSeries || isOdd ? "names" : "none";
}
