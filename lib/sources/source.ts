// The files that a request's X or y stands for.
import { InputError } from "../base/errors.js";
import { matches } from "../base/names.js";
import { quote } from "../base/text.js";
import { type SourceOptions, namesFiles, readSourceSpec } from "../request/source-options.js";
import type { Files, InputFile } from "../storage/input.js";

export interface Source {
  role: "X" | "y";
  /** As the request has it. */
  name: string;
  kind: "inline" | "file" | "folder" | "list";
  value?: unknown;
  files: InputFile[];
  options: SourceOptions;
}

// What programs and people leave beside a folder's tables.
const CLUTTER: RegExp =
  /(^|\/)([._]|~\$|(readme|license)(\.\w+)?$|thumbs\.db$|desktop\.ini$|model\.json$)|\.(md|crc|tmp)$/i;

export async function resolveSource(value: unknown, role: Source["role"], files: Files): Promise<Source> {
  if (!namesFiles(value)) return { role, name: role, kind: "inline", value, files: [], options: {} };
  const { path: given, ...options } = readSourceSpec(value, role);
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
