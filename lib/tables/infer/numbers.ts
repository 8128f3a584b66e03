// Numbers as people, spreadsheets and Fortran write them.
import { badFile } from "../../base/errors.js";
import { quote } from "../../base/text.js";

export interface NumberStyle {
  decimal: "." | ",";
  /** Whether the other mark is known to group thousands. */
  groups: boolean;
}

export const PLAIN_STYLE: NumberStyle = { decimal: ".", groups: false };

const PLAIN: RegExp = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const MISSING: RegExp =
  /^(?:|[-–—.?]|--|na|n\/a|nan|null|none|nil|<na>|#n\/a|#div\/0!|#value!|#ref!|#num!|#name\?|#null!|[+-]?inf(?:inity)?)$/i;
const DRESSED: RegExp =
  /^(\()?([+-]?)[$€£¥]?\s?([+-]?)([\d.,](?:[\d.,'’\s]*[\d.,])?)(?:[eEdD]([+-]?\d+))?\s?(%|[$€£¥])?(\))?$/;
const GROUPED: Record<string, RegExp> = {
  ",": /^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?$/,
  ".": /^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?$/,
};
const SPACED: RegExp = /^[1-9]\d{0,2}(?:['’\s]\d{3})+(?:[.,]\d*)?$/;
const LONGEST_NUMBER: number = 400;

export function isMissing(text: string): boolean {
  return MISSING.test(text);
}

/** Whether text is some spelling of a number, even one that cannot be read, such as "<0.5", "12 kg" or "ND". */
export function looksNumeric(text: string): boolean {
  if (/^(?:n\.?d\.?|bdl|<\s?(?:lod|loq|dl)|\d{1,20}\.\d{1,20}[a-zµ]{1,3})$/i.test(text)) return true;
  return (
    text.length < LONGEST_NUMBER &&
    /^[(<>~≤≥]?\s?[+\-−]?[$€£¥]?\s?[\d.,]*\d(?:[eE][+-]?\d+)?(?:\s?[%$€£¥*]|\s[a-zµ]{1,3})?\)?$/i.test(
      text,
    ) &&
    !/^\d+\.\d+\.\d+$/.test(text)
  );
}

/** Trimmed text as a number, or NaN. */
export function parseNumber(text: string, { decimal, groups }: NumberStyle): number {
  if (text.length > LONGEST_NUMBER) return NaN;
  if (decimal === "." && PLAIN.test(text)) return Number(text);
  const parts = DRESSED.exec(text.replaceAll("−", "-"));
  if (!parts) return /^true$/i.test(text) ? 1 : /^false$/i.test(text) ? 0 : NaN;
  const [, open, outerSign, innerSign, body, exponent = "0", unit, close] = parts;
  if (Boolean(open) !== Boolean(close) || (outerSign && innerSign)) return NaN;
  const other = decimal === "." ? "," : ".";
  let digits = SPACED.test(body) ? body.replace(/['’\s]/g, "") : body;
  // With both marks present, or one twice, the grouping is plain to see.
  if (GROUPED[other].test(digits) && (groups || /[.,].*[.,]/.test(digits)))
    digits = digits.replaceAll(other, "");
  if (digits.includes(other)) return NaN;
  const plain = `${open ? "-" : ""}${outerSign}${innerSign}${digits.replace(",", ".")}e${Number(exponent) - (unit === "%" ? 2 : 0)}`;
  return PLAIN.test(plain) ? Number(plain) : NaN;
}

export function parseCell(text: string, style: NumberStyle): number | string {
  const value = parseNumber(text, style);
  return Number.isNaN(value) ? text : value;
}

/** Judges the decimal mark from a file's cells. `delimiter` settles what the cells leave open, where custom does. */
export function detectStyle(cells: readonly string[], delimiter: string, name: string): NumberStyle {
  const readings = cells
    .filter((cell) => /[.,]/.test(cell))
    .map((cell) => ({
      cell,
      asPoint: !Number.isNaN(parseNumber(cell, { decimal: ".", groups: true })),
      asComma: !Number.isNaN(parseNumber(cell, { decimal: ",", groups: true })),
    }));
  const points = readings.filter(({ asPoint, asComma }) => asPoint && !asComma).length;
  const commas = readings.filter(({ asPoint, asComma }) => asComma && !asPoint).length;
  const either = readings.filter(({ asPoint, asComma }) => asPoint && asComma).map(({ cell }) => cell);
  if (points + commas > 0)
    return { decimal: commas > points ? "," : ".", groups: points === 0 || commas === 0 };
  if (either.length === 0) return { decimal: delimiter === ";" ? "," : ".", groups: false };

  // Every mark has three digits after it: 1,234 or 1.234. Bare whole numbers beside them suggest thousands.
  const hasWhole = cells.some((cell) => /^-?[1-9]\d{0,2}$/.test(cell));
  const [withComma, withPoint] = [",", "."].map((mark) => either.find((cell) => cell.includes(mark)));
  if (!withComma && !(delimiter === ";" && hasWhole)) return PLAIN_STYLE;
  if (!withPoint && delimiter === ";") return { decimal: ",", groups: true };
  if (delimiter === "," && (hasWhole || withPoint)) return { decimal: ".", groups: true };
  throw badFile(
    name,
    `${quote(withComma ?? withPoint)} could have a decimal mark or a thousands separator. Set \`decimal\` (--decimal) to "." or ",".`,
  );
}
