// How a text file is written, judged from its head.
import { badFile } from "../../base/errors.js";
import { LIMITS, checkLimit } from "../../base/limits.js";
import type { SourceOptions } from "../../request/source-options.js";
import { findLayout } from "../../tables/infer/layout.js";
import { type NumberStyle, detectStyle, parseNumber } from "../../tables/infer/numbers.js";
import { type RawRow, filledWidth, mostCommon } from "../../tables/infer/raw-row.js";
import type { Table } from "../../tables/table.js";
import {
  BLANKS,
  WIDE_BLANKS,
  commentText,
  countLines,
  lineEnd,
  nextLine,
  recordEnd,
  splitRecord,
} from "./records.js";

export interface Dialect {
  delimiter: string;
  style: NumberStyle;
  columns: string[];
  header: Table["header"];
  /** Whether the first column holds words, which may then begin with a comment mark. */
  startsWithWord: boolean;
  isFromR: boolean;
  /** Where the data begins in the head's text, and on which line. */
  offset: number;
  line: number;
}

interface Record {
  offset: number;
  line: number;
  texts: string[];
  /** Set for a line with a comment mark: its cells without the mark. */
  comment?: string[];
}

/** In order of preference where they do equally well. */
const DELIMITERS: readonly string[] = ["\t", ";", ",", "|", WIDE_BLANKS, BLANKS];
const MOST_RECORDS: number = 300;
/** Rows this wide are judged from a few. */
const MOST_CELLS: number = 5000;

export function detectDialect(head: string, name: string, options: SourceOptions): Dialect {
  const declared = /^"?sep=(.)"?[\r\n]/.exec(head)?.[1];
  const skip = options.skip ?? Number(declared !== undefined);
  const given = options.delimiter ?? declared;
  const readings = (
    given ? [given] : DELIMITERS.filter((delimiter) => delimiter === "\t" || head.includes(delimiter))
  )
    .filter((delimiter) => given || delimiter !== options.decimal)
    .map((delimiter) => ({ delimiter, records: readRecords(head, delimiter, skip) }))
    .map((reading) => ({ ...reading, score: scoreOf(reading.records) }));
  let { delimiter, records } = readings.reduce((best, reading) =>
    reading.score > best.score ? reading : best,
  );
  if (!given && !options.decimal && delimiter === "," && isOneColumnWithCommas(records, head, name)) {
    ({ delimiter, records } = { delimiter: ";", records: readRecords(head, ";", skip) });
  }

  // Where every row under the header starts as #1 does, those are its labels.
  const [heading, ...others] = records.slice(
    Math.max(
      0,
      records.findIndex(({ comment }) => !comment),
    ),
  );
  if (
    others.every(
      ({ texts }) => /^#\S/.test(texts[0]) && texts.length === heading.texts.length && texts.length > 1,
    ) &&
    !heading?.texts.some((text) => NUMBER.test(text))
  ) {
    for (const record of others) record.comment = undefined;
  }
  const plain = records.filter(({ comment }) => !comment);
  const style = options.decimal
    ? { decimal: options.decimal, groups: true }
    : detectStyle(
        plain.slice(plain.length > 1 ? 1 : 0).flatMap(({ texts }) => texts),
        delimiter,
        name,
      );
  const rawRow = ({ line, texts }: Record): RawRow => ({
    line,
    texts,
    values: texts.map((text) => parseNumber(text, style)),
  });
  const rows = plain.map(rawRow);
  const layout = findLayout(rows, name, options.header);
  checkLimit(layout.columns.length, 2 * LIMITS.features, `Columns of ${name}`, "Is it transposed?");
  const startsWithWord =
    2 * rows.slice(layout.start).filter(({ values }) => Number.isNaN(values[0])).length >
    rows.length - layout.start;

  // The data starts just after the header, or after whatever precedes the first row.
  let first =
    layout.start > 0 && layout.header !== "none"
      ? records.indexOf(plain[layout.start - 1]) + 1
      : records.indexOf(plain[layout.start]);
  const isLabelled = ({ texts }: Record): boolean =>
    startsWithWord && texts.length > 1 && !Number.isNaN(parseNumber(texts[texts.length - 1], style));
  while (
    layout.header === "none" &&
    first > 0 &&
    records[first - 1].comment &&
    isLabelled(records[first - 1])
  )
    first--;
  const above = layout.header === "none" && options.header !== false ? records[first - 1] : undefined;
  // NumPy and many instruments write the header as the last comment.
  const names = [above?.comment, above?.texts].find(
    (cells) =>
      above?.comment &&
      cells?.length === layout.columns.length &&
      cells.every((cell) => Number.isNaN(parseNumber(cell, style))),
  );
  const isHeader = names !== undefined && (names.length > 1 || !/\s/.test(names[0]));
  const { offset, line } = records[first] ?? { offset: head.length, line: countLines(head) };
  return {
    delimiter,
    style,
    startsWithWord,
    isFromR: head[offset] === '"' || (layout.columns[0] === "" && plain[layout.start - 1]?.texts[0] !== ""),
    offset,
    line,
    columns: isHeader ? names.map((cell, j) => cell || (j === 0 ? "#" : "")) : layout.columns,
    header: isHeader ? "names" : layout.header,
  };
}

function readRecords(head: string, delimiter: string, skip: number): Record[] {
  const records: Record[] = [];
  let [plain, cells] = [0, 0];
  for (
    let offset = 0, line = 1;
    offset < head.length && plain < MOST_RECORDS && (cells < MOST_CELLS || plain < 16);
  ) {
    const simpleEnd = lineEnd(head, offset);
    const comment = commentText(head.slice(offset, simpleEnd));
    const end =
      comment !== undefined || line <= skip
        ? simpleEnd
        : Math.max(simpleEnd, recordEnd(head, offset, delimiter));
    const record = head.slice(offset, end);
    const texts = splitRecord(record, delimiter) ?? record.split(delimiter);
    if (line > skip && filledWidth(texts) > 0) {
      records.push({
        offset,
        line,
        texts,
        comment: comment === undefined ? undefined : (splitRecord(comment, delimiter) ?? []),
      });
      if (comment === undefined) [plain, cells] = [plain + 1, cells + texts.length];
    }
    line += countLines(record);
    offset = nextLine(head, end);
  }
  return records;
}

const NUMBER: RegExp = /^[-+−($€£]{0,2}[\d.,]*\d\.?(?:[eEdD][-+]?\d+)?[%)]?$/;

/** The right delimiter leaves rows of one width, with numbers in cells of their own. */
function scoreOf(records: readonly Record[]): number {
  const rows = records.filter(({ comment }) => !comment).map(({ texts }) => texts);
  const isNumber = (text: string): boolean =>
    text.length < 400 &&
    NUMBER.test(text) &&
    !/^,|\..*,.*\.|,.*\..*,|,\d{0,2},|,\d{4,},|\..*\./.test(text.replace(/^-?\d{1,3}(\.\d{3})+(?=,|$)/, "0"));
  const numbered = rows.filter((texts) => texts.some(isNumber));
  if (numbered.length === 0) return Math.min(0.1, mostCommon(rows.map(({ length }) => length)) / 1e6);
  const width = mostCommon(numbered.map(({ length }) => length));
  const regular = numbered.filter(({ length }) => length === width);
  // A cell that still holds a stronger delimiter was cut in the wrong place.
  const isClean = regular.every((texts) => !texts.some((text) => /\t|\d;|;-?\d/.test(text)));
  const heading = rows[rows.indexOf(regular[0]) - 1];
  const fitsHeading = heading === undefined || heading.length === width || heading.length === width - 1;
  return (
    (regular.length / rows.length) * (isClean ? 1 : 0.25) * (width > 1 ? 1 : 0.5) * (fitsHeading ? 1 : 0.9)
  );
}

/** A column of decimal commas under one name, which is not R's row names beside one value. */
function isOneColumnWithCommas(records: readonly Record[], head: string, name: string): boolean {
  const rows = records.filter(({ comment }) => !comment).map(({ texts }) => texts);
  const first = rows.findIndex(([text]) => /^[-+−]?\d+$/.test(text));
  const data = rows.slice(first);
  const isSplitNumber = ([whole, fraction = "0", ...rest]: string[]): boolean =>
    rest.length === 0 && /^[-+−]?\d+$/.test(whole) && /^\d+(?:[eE][-+]?\d+)?$/.test(fraction);
  const isCounted =
    data.length > 2 && data.every((texts, i) => texts.length === 2 && texts[0] === String(i + 1));
  if (first < 1 || rows[first - 1].length > 1 || !data.every(isSplitNumber)) return false;
  if (!isCounted || head.includes('"')) return !isCounted;
  throw badFile(
    name,
    'its commas could be decimal marks, or set off row numbers. Set `decimal` or `delimiter` to ",".',
  );
}

export function brokenQuote(place: string): Error {
  return badFile(
    place,
    "a quoted cell does not end where it should. Close the quote, and double any quote inside it.",
  );
}
