// Sources as tables: one file, stacked parts, or curves side by side.
import { InputError } from "../base/errors.js";
import { checkCells } from "../base/limits.js";
import { type SparseMatrix, isSparse, toDense, transposeSparse } from "../base/matrix.js";
import { tableOfValue } from "../formats/json.js";
import { openFile } from "../formats/open.js";
import type { Options } from "../request/schema.js";
import type { InputFile } from "../storage/input.js";
import { type Table, bareTable } from "../tables/table.js";
import {
  type Curve,
  alignCurves,
  curveOfFile,
  curvesOfTable,
  interpolate,
  startsAtZero,
} from "../tables/transform/curves.js";
import { pivot, transpose } from "../tables/transform/reshape.js";
import { stackParts } from "./parts.js";
import type { Source } from "./source.js";

export function denseTable(opened: Table | SparseMatrix, name: string): Table {
  if (!isSparse(opened)) return opened;
  checkCells(opened.rows, opened.columns, name);
  return bareTable(name, toDense(opened));
}

export function isStacked({ kind, options }: Source, interpolates: boolean = false): boolean {
  return (
    kind !== "inline" &&
    kind !== "file" &&
    (options.combine ? options.combine === "rows" : kind === "folder" && !interpolates)
  );
}

async function openOne(source: Source, file: InputFile): Promise<Table | SparseMatrix> {
  const opened = await openFile(file, source.role, source.options);
  if (!source.options.transpose) return opened;
  return isSparse(opened) ? transposeSparse(opened) : closing(opened, transpose);
}

export async function closing<Result>(table: Table, use: (table: Table) => Promise<Result>): Promise<Result> {
  try {
    return await use(table);
  } finally {
    await table.close();
  }
}

async function readCurves(source: Source, interpolates: boolean): Promise<Curve[]> {
  const curves: Curve[] = [];
  const { combine, column } = source.options;
  for (const file of source.files) {
    const read = async (options: Source["options"]): Promise<Curve> =>
      closing(denseTable(await openOne({ ...source, options }, file), file.name), (table) =>
        curveOfFile(table, column),
      );
    let curve = await read(source.options);
    if (startsAtZero(curve)) curve = await read({ ...source.options, header: false });
    if (!interpolates && !combine && column === undefined && curve.table.columns.length > curve.axis + 2) {
      const message = `${file.name} has more than two columns, so ${source.name} could be parts of one table or one curve per file. Set \`combine\` (--combine) to "rows" or "columns".`;
      throw new InputError("invalid-request", message, source.role);
    }
    curves.push(curve);
  }
  return curves;
}

function isCurves(source: Source, interpolates: boolean): boolean {
  return (source.kind === "list" || source.kind === "folder") && !isStacked(source, interpolates);
}

export async function openSource(
  source: Source,
  interpolates: boolean = false,
): Promise<Table | SparseMatrix> {
  const { kind, name, files, options } = source;
  if (kind === "inline") return tableOfValue(source.value, name, options);
  if (isCurves(source, interpolates)) return alignCurves(name, await readCurves(source, false));
  const opened =
    kind === "file"
      ? await openOne(source, files[0])
      : await stackParts(name, files, async (file) => denseTable(await openOne(source, file), file.name));
  const spec = options.pivot;
  return spec ? closing(denseTable(opened, name), (table) => pivot(table, spec)) : opened;
}

/** X and then y, if there is one, on a common grid. */
export async function openInterpolated(
  sources: readonly Source[],
  { missing }: Options,
): Promise<{ tables: Table[]; note: string }> {
  const groups: { name: string; curves: Curve[] }[] = [];
  for (const source of sources) {
    const { name } = source;
    const curves = isCurves(source, true)
      ? await readCurves(source, true)
      : await closing(denseTable(await openSource(source, true), name), curvesOfTable);
    groups.push({ name, curves });
  }
  return interpolate(groups, missing === "drop");
}
