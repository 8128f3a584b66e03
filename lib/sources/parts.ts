import { badFile } from "../base/errors.js";
import { pickColumns } from "../base/matrix.js";
import { firstRepeat } from "../base/names.js";
import { range } from "../base/numbers.js";
import { quoteSome } from "../base/text.js";
import type { NumberStyle } from "../request/findings.js";
import type { InputFile } from "../storage/input.js";
import { blocksOf, mapBlocks } from "../tables/blocks.js";
import { mergeLog } from "../tables/log.js";
import type { Block, Table } from "../tables/table.js";
import { checkTallies } from "../tables/totals/tally.js";
import type { Source } from "./source.js";

/** Where each of the first part's columns is in another part. */
function matchColumns(
  wanted: readonly string[],
  found: readonly string[],
  name: string,
  firstName: string,
): number[] {
  if (wanted.length === found.length && wanted.every((column, j) => column === found[j]))
    return range(wanted.length);
  const places = new Map(found.map((column, j) => [column, j]));
  const known = new Set(wanted);
  const [lacking, extra] = [
    wanted.filter((column) => !places.has(column)),
    found.filter((column) => !known.has(column)),
  ];
  if (
    lacking.length + extra.length === 0 &&
    firstRepeat(wanted) === undefined &&
    wanted.length === found.length
  ) {
    return wanted.map((column) => places.get(column) ?? 0);
  }
  const differences = [
    lacking.length > 0 && `it lacks ${quoteSome(lacking)}`,
    extra.length > 0 && `it adds ${quoteSome(extra)}`,
  ].filter(Boolean);
  throw badFile(
    name,
    `its columns differ from those of ${firstName}: ${differences.join(", and ") || `it has ${found.length} against ${wanted.length}, without distinct names`}. All parts need the same columns.`,
  );
}

/** A part with the columns of the first, in their order. */
export function alignPart(part: Table, first: Pick<Table, "name" | "columns">): Table {
  const picks = matchColumns(first.columns, part.columns, part.name, first.name);
  const aligned = mapBlocks(part, (block) => ({
    ...pickColumns(block, picks),
    texts: picks.map((j) => block.texts[j]),
    locate: block.locate,
  }));
  return { ...aligned, columns: first.columns };
}

/** Several files as one table, whose head is that of the first with rows. One is open at a time. */
export async function stackParts(
  { name, role, files }: Source,
  open: (file: InputFile, style?: NumberStyle) => Promise<Table>,
): Promise<Table> {
  let next = 0;
  let first = await open(files[next++]);
  while (first.head.rows === 0 && next < files.length) {
    await first.close?.();
    first = await open(files[next++]);
  }
  let current = first;
  async function* rest(): AsyncGenerator<Block> {
    if (first.rest) yield* first.rest;
    for (const file of files.slice(next)) {
      await current.close?.();
      current = await open(file, first.style);
      yield* blocksOf(alignPart(current, first));
      mergeLog(first.log, current.log);
    }
    checkTallies(first.log.tallies, role);
  }
  return {
    ...first,
    name,
    totals: undefined,
    combine: files.length > 1 ? "rows" : undefined,
    rest: rest(),
    close: async (): Promise<void> => current.close?.(),
  };
}
