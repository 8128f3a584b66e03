// A request's sources as a dataset.
import { InputError } from "../base/errors.js";
import { type SparseMatrix, denseMatrix, isSparse, pickColumns } from "../base/matrix.js";
import { defaultFeatureNames } from "../base/names.js";
import { range } from "../base/numbers.js";
import { isList, isRecord } from "../base/values.js";
import { Collector, type Loaded, needsRows } from "../dataset/collector.js";
import { datasetOfRows, inlineDataset } from "../dataset/dataset.js";
import type { Digest } from "../dataset/digest.js";
import { copyNumbers, extractRows } from "../dataset/rows.js";
import type { ByteRange } from "../formats/csv/reader.js";
import { openFile } from "../formats/open.js";
import type { Options, ParsedRequest } from "../request/schema.js";
import type { Files, InputFile } from "../storage/input.js";
import { readWeights } from "../tables/arrays.js";
import { type Roles, assignRoles } from "../tables/infer/roles.js";
import { BlanksMatter, CountMismatch, OutOfStep } from "../tables/join/in-step.js";
import { pairRows } from "../tables/join/pairing.js";
import { type Table, bareTable, collect } from "../tables/table.js";
import { withBlankRows } from "../tables/transform/blank-rows.js";
import { closing, denseTable, isStacked, openInterpolated, openSource } from "./assemble.js";
import { type Source, resolveSource } from "./source.js";

/** A request whose paths have become particular versions of files. */
export interface ResolvedRequest {
  X: Source;
  y?: Source;
  sampleWeight: unknown;
  options: Options;
}

/** One of `count` equal runs of the targets. */
export interface TargetSlice {
  index: number;
  count: number;
}

export async function resolveRequest(
  { X, y, sampleWeight, options }: ParsedRequest,
  files: Files,
): Promise<ResolvedRequest> {
  return {
    X: await resolveSource(X, "X", files),
    y: y === undefined ? undefined : await resolveSource(y, "y", files),
    sampleWeight,
    options,
  };
}

export function inputsOf({ X, y }: ResolvedRequest): InputFile[] {
  return [...X.files, ...(y?.files ?? [])];
}

export function sliceOf({ index, count }: TargetSlice, targets: number): number[] {
  const first = Math.floor((index * targets) / count);
  return range(Math.floor(((index + 1) * targets) / count) - first, first);
}

/** Numbers alone, with no names or labels to read. */
export function isBareMatrix({ kind, value }: Source): boolean {
  if (kind !== "inline") return false;
  return isRecord(value) ? typeof value.rows === "number" : !isList(value) || !isRecord(value[0]);
}

function rolesFor({ options, sampleWeight }: ResolvedRequest, x: Table, y: Table | undefined): Roles {
  return assignRoles(x, y, options, typeof sampleWeight === "string" ? sampleWeight : undefined);
}

async function collectRows(request: ResolvedRequest, roles: Roles, mustJoin: boolean): Promise<Collector> {
  const { options, sampleWeight } = request;
  const collector = new Collector(roles, options, roles.weight ? undefined : sampleWeight);
  for await (const pairs of pairRows(roles, options, mustJoin))
    collector.add(extractRows(roles, pairs, options));
  for (const table of new Set([roles.X.table, roles.y.table])) roles.notes.push(...(table.notes ?? []));
  return collector;
}

export async function loadDataset(request: ResolvedRequest, slice?: TargetSlice): Promise<Loaded> {
  const { X, y, sampleWeight, options } = request;
  if (isBareMatrix(X) && (!y || isBareMatrix(y)) && !options.interpolate && !options.range) {
    return { dataset: inlineDataset({ X: X.value, y: y?.value, sampleWeight, options }) };
  }
  return load(request, slice, {});
}

/** What an earlier reading showed that the next must do. */
interface Learnt {
  mustJoin?: boolean;
  keepsBlanks?: boolean;
}

/** Opens X, and y if there is one, for as long as `use` takes. */
async function withTables<Result>(
  request: ResolvedRequest,
  use: (x: Table | SparseMatrix, y: Table | undefined, notes: string[]) => Promise<Result>,
): Promise<Result> {
  const { X, y, options } = request;
  if (options.interpolate) {
    const { tables, note } = await openInterpolated(y ? [X, y] : [X], options);
    return use(tables[0], tables[1], [note]);
  }
  const x = await openSource(X);
  const withY = async (): Promise<Result> =>
    y
      ? closing(denseTable(await openSource(y), y.name), (table) => use(x, table, []))
      : use(x, undefined, []);
  return isSparse(x) ? withY() : closing(x, withY);
}

function load(request: ResolvedRequest, slice: TargetSlice | undefined, learnt: Learnt): Promise<Loaded> {
  return withTables(request, async (x, y, notes) => {
    if (isSparse(x) && y) return loadSparse(request, x, y);
    const xTable = denseTable(x, request.X.name);
    const doubted = [xTable, y].map((table) => table?.header === "doubtful");
    checkDoubt(xTable, y);
    const roles =
      learnt.keepsBlanks && y
        ? rolesFor(request, withBlankRows(xTable), withBlankRows(y))
        : rolesFor(request, xTable, y);
    roles.notes.unshift(...notes);
    if (slice) {
      const picks = sliceOf(slice, roles.y.values.length);
      roles.y = {
        ...roles.y,
        values: picks.map((t) => roles.y.values[t]),
        names: picks.map((t) => roles.y.names[t]),
      };
    }
    try {
      return (await collectRows(request, roles, learnt.mustJoin ?? false)).finish();
    } catch (error) {
      if (error instanceof OutOfStep) return load(request, slice, { mustJoin: true });
      if (error instanceof BlanksMatter) return load(request, slice, { keepsBlanks: true });
      // A first row of 0, 1, 2 was data after all, if that makes the counts agree.
      const shortSide = error instanceof CountMismatch ? [1, -1].indexOf(error.yRows - error.xRows) : -1;
      const source = [request.X, request.y][shortSide];
      if (!source || !doubted[shortSide]) throw error;
      return load(
        { ...request, [source.role]: { ...source, options: { ...source.options, header: false } } },
        slice,
        learnt,
      );
    }
  });
}

/** A first row of 0, 1, 2 counts as pandas' header if it is long, or stands over fractions, or the other table settles it. */
function checkDoubt(x: Table, y: Table | undefined): void {
  const tables = y ? [x, y] : [x];
  const isPlain = ({ header, columns, sample }: Table): boolean =>
    header !== "doubtful" ||
    columns.length > 2 ||
    (columns.length === 2 && !sample.data.every(Number.isInteger));
  if (tables.some(isPlain)) return;
  const message = `The first row of ${tables.map(({ name }) => name).join(" and of ")} counts from 0, so it could be pandas' header or data. Set \`header\` (--header yes or no).`;
  throw new InputError("invalid-file", message, "X");
}

/** A sparse X has no labels, so rows pair by position. It is never made dense. */
async function loadSparse(request: ResolvedRequest, X: SparseMatrix, y: Table): Promise<Loaded> {
  const { options, sampleWeight } = request;
  if (options.range || options.pair === "label")
    throw new InputError(
      "unsupported",
      "A sparse X has no row labels, which `range` and pairing by label need.",
      "X",
    );
  const names = defaultFeatureNames(X.columns);
  const roles = rolesFor(
    request,
    { ...bareTable(request.X.name, denseMatrix(0, X.columns)), columns: names },
    y,
  );
  const block = await collect(y);
  if (block.rows + 1 === X.rows && y.header === "doubtful" && request.y) {
    return loadSparse(
      request,
      X,
      denseTable(
        await openSource({ ...request.y, options: { ...request.y.options, header: false } }),
        y.name,
      ),
    );
  }
  if (block.rows !== X.rows) throw new CountMismatch(roles, X.rows, block.rows);
  const dropsGaps = options.missing === "drop";
  const Y = denseMatrix(block.rows, roles.y.values.length);
  copyNumbers(y, block, range(block.rows), roles.y.values, Y, 0, dropsGaps);
  if (roles.weight && roles.weight.table !== y)
    throw new InputError(
      "unsupported",
      "With a sparse X, the column of weights belongs in y.",
      "sampleWeight",
    );
  const weights = readWeights(
    roles.weight ? pickColumns(block, [roles.weight.column]).data : sampleWeight,
    X.rows,
  );
  const dataset = datasetOfRows(
    { X: pickColumns(X, roles.X.values), Y, weights },
    roles.X.names,
    roles.y.names,
    dropsGaps,
  );
  return { dataset: { ...dataset, notes: roles.notes } };
}

/** How many targets a request has, from the tables' heads. A sparse or interpolated request counts as one. */
export async function countTargets(request: ResolvedRequest): Promise<number> {
  if (request.options.interpolate || isBareMatrix(request.X)) return 1;
  return withTables(request, (x, y) =>
    Promise.resolve(isSparse(x) ? 1 : rolesFor(request, x, y).y.values.length),
  );
}

/** Whether the rows of one table, in one file or in parts, can be digested apart and merged. */
export function isDivisible({ X, y, sampleWeight, options }: ResolvedRequest): boolean {
  // A row's fold depends on its place among all rows.
  const needsOrder = options.alpha === "cv" || options.interpolate || X.options.pivot || X.options.transpose;
  return !y && (X.kind === "file" || isStacked(X)) && !needsOrder && !needsRows(options, sampleWeight);
}

/** One file, or a stretch of it, of a divisible request. */
export async function digestPiece(
  request: ResolvedRequest,
  file: InputFile,
  byteRange?: ByteRange,
): Promise<Digest> {
  const table = denseTable(await openFile(file, "X", request.X.options, byteRange), file.name);
  return closing(table, async () => {
    checkDoubt(table, undefined);
    return (await collectRows(request, rolesFor(request, table, undefined), false)).digest();
  });
}
