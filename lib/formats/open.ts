// A file as a table, by what its first bytes say. Each format's reader is loaded on first use.
import { badFile } from "../base/errors.js";
import type { SourceOptions } from "../request/source-options.js";
import {
  ByteReader,
  type InputFile,
  checkUnpacked,
  decodeText,
  gunzip,
  memoryFile,
  readWhole,
} from "../storage/input.js";
import type { Table } from "../tables/table.js";
import type { ByteRange } from "./csv/reader.js";

/* eslint-disable no-control-regex -- these are the formats' magic numbers */
const FORMATS: readonly [format: string, start: RegExp, name?: RegExp][] = [
  ["gzip", /^\x1f\x8b/],
  ["npy", /^\x93NUMPY/, /\.npy$/i],
  ["zip", /^PK[\x03\x05]/, /\.(xlsx|npz)$/i],
  ["parquet", /^PAR1[^ -~]/, /\.parquet$/i],
  ["xls", /^\xd0\xcf\x11\xe0/],
  ["matrix-market", /^(\xef\xbb\xbf)?%%MatrixMarket/i, /\.mtx$/i],
  ["json", /^(\xef\xbb\xbf)?\s*(\[\s*[[{"]|\[\s*-?[\d.]+\s*,|\{\s*")/, /\.(json|jsonl|ndjson)$/i],
];
/* eslint-enable no-control-regex */

async function formatOf(reader: ByteReader, name: string): Promise<string> {
  const start = (await reader.peek(256)).toString("latin1");
  if (start === "") throw badFile(name, "the file is empty.");
  const bare = name.replace(/\.gz$/i, "");
  return (
    (FORMATS.find(([, magic]) => magic.test(start)) ??
      FORMATS.find(([, , ending]) => ending?.test(bare)))?.[0] ?? "delimited"
  );
}

/** Whether ranges of the file's bytes can be read apart: plain text with line feeds. */
export async function isSplittable(file: InputFile): Promise<boolean> {
  const reader = new ByteReader(file.read(0, Math.min(file.size, 2 ** 20)));
  try {
    return (await formatOf(reader, file.name)) === "delimited" && (await reader.peek(2 ** 20)).includes(10);
  } finally {
    await reader.close();
  }
}

export async function openFile(
  file: InputFile,
  role: string,
  options: SourceOptions,
  byteRange?: ByteRange,
): Promise<Table> {
  const { name } = file;
  let reader = new ByteReader(file.read());
  try {
    let format = await formatOf(reader, name);
    const isPacked = format === "gzip";
    if (isPacked) format = await formatOf((reader = new ByteReader(gunzip(reader, name))), name);
    const whole = (): Promise<Buffer> => {
      checkUnpacked(file.size, name);
      return readWhole(reader, name);
    };
    switch (format) {
      case "npy":
        return await (await import("./npy.js")).readNpy(reader, name);
      case "matrix-market":
        return await (await import("./matrix-market.js")).readMatrixMarket(reader, name);
      case "json":
        return (await import("./json.js")).readJson(decodeText(await whole(), name), name, options);
      case "parquet": {
        const seekable = isPacked ? memoryFile(name, await whole()) : file;
        await reader.close();
        return await (await import("./parquet.js")).readParquet(seekable);
      }
      case "zip": {
        const members = (await import("./zip.js")).unzip(await whole(), name);
        return members["xl/workbook.xml"]
          ? await (await import("./xlsx.js")).readXlsx(members, name, options)
          : await (await import("./npz.js")).readNpz(members, name, role, options.array);
      }
      case "xls":
        throw badFile(name, "this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.");
      case "gzip":
        throw badFile(name, "this was compressed twice. Unpack it once.");
      default:
        return await (await import("./csv/reader.js")).readDelimited(reader, file, options, byteRange);
    }
  } catch (error) {
    await reader.close();
    throw error;
  }
}
