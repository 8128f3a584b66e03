// Folders such as region=east/, as Spark, Hive and pandas write them, are columns of the files below.
import { denseMatrix, joinColumns } from "../../base/matrix.js";
import { range } from "../../base/numbers.js";
import { quoteSome } from "../../base/text.js";
import { mapBlocks } from "../blocks.js";
import { toCell } from "../cells.js";
import { flagValue } from "../infer/flags.js";
import { isMissing } from "../infer/numbers.js";
import { type Table, denseTable, setCell } from "../table.js";

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function foldersOf(path: string): [name: string, cell: number | string][] {
  return Array.from(path.matchAll(/([^/=]+)=([^/]*)\//g), ([, name, value]) => [
    decoded(name),
    toCell(value === "__HIVE_DEFAULT_PARTITION__" ? "" : decoded(value)),
  ]);
}

/** The folders' keys whose numbers are names, since words stand beside them: region=1, region=2, region=north. */
export function namingFolders(paths: readonly string[]): string[] {
  const folders = paths.flatMap(foldersOf);
  const isWord = (cell: number | string): boolean =>
    typeof cell === "string" && /^\p{L}/u.test(cell) && !isMissing(cell) && Number.isNaN(flagValue(cell));
  const numbered = new Set(folders.filter(([, cell]) => typeof cell === "number").map(([name]) => name));
  return [
    ...new Set(folders.filter(([name, cell]) => numbered.has(name) && isWord(cell)).map(([name]) => name)),
  ];
}

/** `path` is the file's, within the source's folder. */
export function withPartitions(table: Table, path: string, naming: readonly string[] = []): Table {
  const added = foldersOf(path).filter(([name]) => !table.columns.includes(name));
  if (added.length === 0) return table;
  const cells = added.map(([, cell]) => cell);
  const widened = mapBlocks(denseTable(table), (block) => {
    const wider = {
      ...block,
      ...joinColumns(block, denseMatrix(block.rows, cells.length)),
      texts: [...block.texts],
    };
    cells.forEach((cell, k) => range(block.rows).forEach((i) => setCell(wider, i, block.columns + k, cell)));
    return wider;
  });
  return {
    ...widened,
    columns: [...table.columns, ...added.map(([name]) => name)],
    header: table.header === "bare" ? "none" : table.header,
    partitions: range(added.length, table.columns.length),
    wordColumns: added.flatMap(([name], k) => (naming.includes(name) ? [table.columns.length + k] : [])),
    steps: [...(table.steps ?? []), `${quoteSome(added.map(([name]) => name))} read from the folders' names`],
  };
}
