// Folders such as region=east/, as Spark, Hive and pandas write them, are columns of the files below.
import { denseMatrix, joinColumns } from "../../base/matrix.js";
import { range } from "../../base/numbers.js";
import { quoteSome } from "../../base/text.js";
import { mapBlocks } from "../blocks.js";
import { toCell } from "../cells.js";
import { type Table, denseTable, setCell } from "../table.js";

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `path` is the file's, within the source's folder. */
export function withPartitions(table: Table, path: string): Table {
  const pairs = Array.from(path.matchAll(/([^/=]+)=([^/]*)\//g), ([, name, value]) => [
    decoded(name),
    decoded(value),
  ]);
  const added = pairs.filter(([name]) => !table.columns.includes(name));
  if (added.length === 0) return table;
  const cells = added.map(([, value]) => toCell(value === "__HIVE_DEFAULT_PARTITION__" ? "" : value));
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
    steps: [...(table.steps ?? []), `${quoteSome(added.map(([name]) => name))} read from the folders' names`],
  };
}
