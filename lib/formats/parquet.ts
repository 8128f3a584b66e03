import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { badFile, messageOf } from "../base/errors.js";
import { checkCells } from "../base/limits.js";
import { type InputFile, readWhole } from "../storage/input.js";
import { toCell } from "../tables/cells.js";
import { type Block, type Table, emptyBlock, setCell, wholeTable } from "../tables/table.js";

/** One row group at a time, by ranged reads. */
export async function readParquet(file: InputFile): Promise<Table> {
  const { name } = file;
  const failedReads = new Set<unknown>();
  const buffer: AsyncBuffer = {
    byteLength: file.size,
    async slice(start: number, end: number = file.size): Promise<ArrayBuffer> {
      if (!(start >= 0 && start < end && end <= file.size))
        throw new Error("an offset lies outside the file");
      const bytes = await readWhole(file.read(start, end), name).catch((error: unknown) => {
        failedReads.add(error);
        throw error;
      });
      return new Uint8Array(bytes).buffer;
    },
  };
  // A failure to fetch bytes is not the file's fault.
  const explain = (error: unknown): never => {
    throw failedReads.has(error)
      ? error
      : badFile(
          name,
          `the Parquet file is cut short, corrupt or of an unsupported kind (${messageOf(error)}).`,
        );
  };
  const describe = async (): Promise<[FileMetaData, string[]]> => {
    const found = await parquetMetadataAsync(buffer);
    return [found, parquetSchema(found).children.map(({ element }) => element.name)];
  };
  const [metadata, stored] = await describe().catch(explain);
  const pandas = metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value ?? "";
  const indexList = /"index_columns":\s*\[([^\]]*)\]/.exec(pandas)?.[1] ?? "";
  // An evenly spaced index is only described, and not stored as a column.
  const [start, step] = ["start", "step"].map((field) =>
    Number(new RegExp(`"${field}":\\s*(-?\\d+)`).exec(indexList)?.[1]),
  );
  const hasRange = !Number.isNaN(start + step);
  const columns = hasRange ? [/"name":\s*"([^"]*)"/.exec(indexList)?.[1] ?? "", ...stored] : stored;
  const index = hasRange
    ? [0]
    : Array.from(columns.keys()).filter((j) => indexList.includes(JSON.stringify(columns[j])));

  let rowEnd = 0;
  const groups = metadata.row_groups.map(({ num_rows }) => {
    checkCells(Number(num_rows), columns.length, `a row group of ${name}`);
    return { rowStart: rowEnd, rowEnd: (rowEnd += Number(num_rows)) };
  });
  const readGroup = async ({ rowStart, rowEnd: end } = { rowStart: 0, rowEnd: 0 }): Promise<Block> => {
    const chunks: { columnName: string; columnData: ArrayLike<unknown>; rowStart: number }[] = [];
    if (end > rowStart)
      await parquetRead({
        file: buffer,
        metadata,
        compressors,
        rowStart,
        rowEnd: end,
        onChunk: (chunk) => chunks.push(chunk),
      }).catch(explain);
    if (
      !(end >= rowStart) ||
      chunks.reduce((cells, { columnData }) => cells + columnData.length, 0) !==
        (end - rowStart) * stored.length
    ) {
      explain(new Error("a row group does not hold the rows that it declares"));
    }
    const block = emptyBlock(
      end - rowStart,
      columns.length,
      name,
      (row) => `${name}, row ${rowStart + row + 1}`,
    );
    for (let i = 0; hasRange && i < block.rows; i++) setCell(block, i, 0, start + step * (rowStart + i));
    for (const { columnName, columnData, rowStart: first } of chunks) {
      const j = columns.lastIndexOf(columnName);
      for (let i = 0; i < columnData.length; i++)
        setCell(block, first - rowStart + i, j, toCell(columnData[i]));
    }
    return block;
  };
  const [first, ...others] = groups.filter((group) => group.rowEnd !== group.rowStart);
  async function* rest(): AsyncGenerator<Block> {
    for (const group of others) yield await readGroup(group);
  }
  const table = wholeTable(name, "parquet", columns, "names", await readGroup(first));
  return { ...table, index, rest: others.length > 0 ? rest() : undefined };
}
