import { badFile, messageOf } from "../base/errors.js";
import type { SourceOptions } from "../request/source-options.js";
import { type InputFile, decodeText } from "../storage/input.js";
import { contentsOf } from "../storage/store.js";
import type { Table } from "../tables/table.js";
import { tableOfValue } from "../tables/values.js";

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badFile(name, `this is not valid JSON (${messageOf(error).replace(/\s+/g, " ")}).`);
  }
}

export function readJson(written: string, name: string, options: SourceOptions): Table {
  // JavaScript sorts keys that are whole numbers. A space, trimmed later, keeps the file's order.
  const text = written.replace(/"(\d+"\s*:)/g, '" $1');
  const isLines = /\.(jsonl|ndjson)(\.gz)?$/i.test(name);
  const parseLines = (): unknown[] =>
    text
      .split(/\r\n|\r|\n/)
      .flatMap((line, i) => (line.trim() ? [parseJson(line, `${name}, line ${i + 1}`)] : []));
  return { ...tableOfValue(isLines ? parseLines() : parseJson(text, name), name, options), format: "json" };
}

export async function readJsonFile(file: InputFile): Promise<unknown> {
  return parseJson(decodeText(await contentsOf(file), file.name), file.name);
}
