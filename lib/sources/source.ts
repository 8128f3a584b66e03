// The files that a request's X or y stands for.
import { InputError } from "../base/errors.js";
import { matches } from "../base/names.js";
import { quote } from "../base/text.js";
import { isRecord } from "../base/values.js";
import { parseWith } from "../request/schema.js";
import { type ReadOptions, sourceSchema } from "../request/source-schema.js";
import type { Files, InputFile } from "../storage/input.js";

export interface Source {
  /** "X" or "y". */
  role: string;
  /** As the request has it. */
  name: string;
  kind: "inline" | "file" | "folder" | "list";
  value?: unknown;
  files: InputFile[];
  options: ReadOptions;
}

// What programs and people leave beside a folder's tables.
const CLUTTER: RegExp =
  /(^|\/)([._]|~\$|(readme|license)(\.\w+)?$|thumbs\.db$|desktop\.ini$|model\.json$)|\.(md|crc|tmp)$/i;

export function namesFiles(value: unknown): boolean {
  const isPathList =
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((entry) => typeof entry === "string" && Number.isNaN(Number(entry)));
  return typeof value === "string" || isPathList || (isRecord(value) && "path" in value);
}

export async function resolveSource(value: unknown, role: string, files: Files): Promise<Source> {
  if (!namesFiles(value)) return { role, name: role, kind: "inline", value, files: [], options: {} };
  const { path: given, ...options } = parseWith(
    sourceSchema,
    isRecord(value) ? value : { path: value },
    role,
  );
  const paths = [given].flat();
  const found: InputFile[] = [];
  for (const entry of paths)
    for (const file of await expand(entry, role, files, options.combine === "rows")) found.push(file);
  const kind = Array.isArray(given) || given.includes("*") ? "list" : given.endsWith("/") ? "folder" : "file";
  return { role, name: paths.length > 1 ? `${paths[0]} and others` : paths[0], kind, files: found, options };
}

async function expand(entry: string, role: string, files: Files, isStacked: boolean): Promise<InputFile[]> {
  const cut = entry.lastIndexOf("/") + 1;
  const [folder, pattern] = [entry.slice(0, cut), entry.slice(cut)];
  if (pattern !== "" && !pattern.includes("*")) return [await files.open(entry)];
  const listed = await files.list(folder, pattern === "");
  const names = [...listed.keys()].filter(
    (name) =>
      !CLUTTER.test(name) && listed.get(name)?.size !== 0 && (pattern === "" || matches(pattern, name)),
  );
  if (names.length === 0)
    throw new InputError(
      "not-found",
      `${role}: there is no file ${pattern ? "like" : "in"} ${quote(entry)}.`,
      role,
    );
  // Parts go as people number them: part2 before part10.
  const keyOf = (name: string): string =>
    pattern === "" || isStacked ? name.replace(/\d+/g, (digits) => digits.padStart(30, "0")) : name;
  const keyed = names.sort().map((name) => ({ key: keyOf(name), file: listed.get(name) as InputFile }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ file }) => file);
}
