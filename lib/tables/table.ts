import { InputError } from "../base/errors.js";
import { LIMITS, checkCells, checkLimit } from "../base/limits.js";
import { type DenseMatrix, denseMatrix, stackRows } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import { quote } from "../base/text.js";

/** Some rows of a table. A cell that is not a number is NaN in `data`, and in `texts` unless it is empty. */
export interface Block extends DenseMatrix {
  /** By column, then by row. */
  texts: ((string | undefined)[] | undefined)[];
  /** For each blank row that was passed over, the row that follows it. */
  blanks?: number[];
  /** Where a row is, such as "X.csv, line 7". */
  locate(row: number): string;
}

export interface Table {
  name: string;
  /** Empty for a column without a name. */
  columns: string[];
  /**
   * "names": from the file. "none": the file has no header. "bare": the format holds numbers alone.
   * "doubtful": the first row reads 0, 1, 2, as pandas writes it, but could be data.
   */
  header: "names" | "none" | "bare" | "doubtful";
  /** Columns that the format itself marks as row labels. */
  index?: number[];
  /** Set where row names are written as only R writes them. */
  isFromR?: boolean;
  /** What users should know of how it was read. Reading may add to them. */
  notes?: string[];
  /** The leading rows, from which the columns' roles are judged. */
  sample: Block;
  /** All rows, once. */
  blocks(): AsyncIterable<Block> | Iterable<Block>;
  close(): Promise<void>;
}

/** About how many cells a reader puts in one block. */
export const BLOCK_CELLS: number = 2 ** 17;

export function unnamed(count: number): string[] {
  return new Array<string>(count).fill("");
}

export function wholeTable(name: string, columns: string[], header: Table["header"], block: Block): Table {
  return {
    name,
    columns,
    header,
    sample: block,
    blocks: (): Block[] => [block],
    close: (): Promise<void> => Promise.resolve(),
  };
}

export function numericBlock(matrix: DenseMatrix, name: string, firstRow: number = 0): Block {
  return { ...matrix, texts: [], locate: (row: number): string => `${name}, row ${firstRow + row + 1}` };
}

export function bareTable(name: string, matrix: DenseMatrix): Table {
  return wholeTable(name, unnamed(matrix.columns), "bare", numericBlock(matrix, name));
}

export function emptyBlock(rows: number, columns: number, name: string, locate: Block["locate"]): Block {
  checkCells(rows, columns, name);
  const matrix = denseMatrix(rows, columns);
  matrix.data.fill(NaN);
  return { ...matrix, texts: [], locate };
}

export function setCell(block: Block, row: number, column: number, cell: number | string): void {
  block.data[row * block.columns + column] = typeof cell === "number" ? cell : NaN;
  if (typeof cell === "string" && cell !== "") (block.texts[column] ??= [])[row] = cell;
}

/** A number, or else the cell's text, which is empty for an empty cell. */
export function cellOf(block: Block, row: number, column: number): number | string {
  const value = block.data[row * block.columns + column];
  return Number.isNaN(value) ? (block.texts[column]?.[row] ?? "") : value;
}

export function labelOf(block: Block, row: number, columns: readonly number[]): string {
  return columns.length === 1
    ? String(cellOf(block, row, columns[0]))
    : columns.map((j) => cellOf(block, row, j)).join(" | ");
}

export function describeColumn(table: Table, column: number): string {
  return `column ${table.columns[column] ? quote(table.columns[column]) : column + 1}`;
}

export function badCell(table: Table, block: Block, row: number, column: number, advice: string): InputError {
  const cell = cellOf(block, row, column);
  const hint =
    row === 0 && block.texts[column]
      ? " If this line is above the header, pass over it with `skip` (--skip)."
      : "";
  const problem =
    cell === ""
      ? "the cell is empty or NaN"
      : `${quote(cell)} is not a ${typeof cell === "number" ? "finite " : ""}number`;
  return new InputError(
    "invalid-data",
    `${block.locate(row)}, ${describeColumn(table, column)}: ${problem}. ${advice}${hint}`,
  );
}

/** The whole table as one block. */
export async function collect(table: Table): Promise<Block> {
  const blocks: Block[] = [];
  const starts: number[] = [];
  let rows = 0;
  for await (const block of table.blocks()) {
    starts.push(rows);
    blocks.push(block);
    checkCells((rows += block.rows), block.columns, table.name);
    checkLimit(
      rows,
      LIMITS.joinedRows,
      `Rows of ${table.name} in memory`,
      "Put X and y in one table, or in the same row order, and they are streamed.",
    );
  }
  if (blocks.length <= 1) return blocks[0] ?? table.sample;
  const texts = range(table.columns.length).map((j) => {
    if (blocks.every((block) => !block.texts[j])) return undefined;
    const column = new Array<string | undefined>(rows);
    blocks.forEach((block, k) => block.texts[j]?.forEach((text, i) => (column[starts[k] + i] = text)));
    return column;
  });
  const locators = blocks.map(({ locate }) => locate);
  const locate = (row: number): string => {
    const k = starts.findLastIndex((start) => start <= row);
    return locators[k](row - starts[k]);
  };
  return { ...stackRows(blocks), texts, locate };
}

/** Row xRows[i] of x goes with row yRows[i] of y. */
export interface Pairs {
  x: Block;
  y: Block;
  xRows: number[];
  yRows: number[];
}
