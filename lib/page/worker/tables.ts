// How the page's files are read, as its first step shows them.
import { range } from "../../base/numbers.js";
import type { ColumnReading, Inspection } from "../../dataset/reading-schema.js";
import type { Context } from "../../run/context.js";
import { inspect } from "../../run/inspect.js";
import { type ResolvedRequest, acceptRequest, withTables } from "../../sources/load.js";
import { blobFiles } from "../../storage/blob-files.js";
import { findKernelAxis } from "../../tables/infer/kernel-axis.js";
import { type Problem, problemOf } from "../form/problems.js";
import { type Setup, filesOf, requestOf } from "../form/setup.js";
import { fieldOf } from "../form/texts.js";

/** Of each role. Past this, a role is changed by name or pattern in the settings. */
const LISTED_COLUMNS: number = 100_000;
/** A decay this much slower than the last time still bends enough to be told from a constant. */
const SLOWEST_DECAY: number = 3;

export interface TablesView extends Omit<Inspection, "problem"> {
  problem?: Problem;
  /** The shortest and longest time constants worth trying, if the one table is a decay. */
  timeConstants?: [from: number, to: number];
}

export function acceptSetup(setup: Setup): Promise<ResolvedRequest> {
  const files = blobFiles(new Map(filesOf(setup).map((file) => [file.name, file])));
  return acceptRequest(requestOf(setup), files, false);
}

function timeConstantsOf(request: ResolvedRequest): Promise<TablesView["timeConstants"]> {
  const plan = { ...request.plan, kernel: undefined };
  return withTables({ ...request, plan }, ({ X }): TablesView["timeConstants"] => {
    const [axis, { rows, columns, data }] = [findKernelAxis(X, plan), X.head];
    const times = Float64Array.from(
      range(rows)
        .map((i) => data[i * columns + axis])
        .filter((time) => time > 0),
    ).sort();
    const rounded = (time: number): number => Number(time.toPrecision(1));
    return times.length > 1
      ? [rounded(times[0]), rounded(SLOWEST_DECAY * times[times.length - 1])]
      : undefined;
  });
}

async function read(setup: Setup, context: Context): Promise<TablesView> {
  const request = await acceptSetup(setup);
  request.plan.listedColumns = LISTED_COLUMNS;
  const inspection = await inspect(request, context);
  // A table that is no decay simply gets no suggestion.
  return request.y
    ? inspection
    : { ...inspection, timeConstants: await timeConstantsOf(request).catch(() => undefined) };
}

/** A kernel's features are not in the file. Whatever else would be fitted is a signal. */
function withoutKernel(view: TablesView): TablesView {
  const { reading, firstRows } = view;
  if (!reading.X) return view;
  const width = firstRows.X?.[0].length ?? 0;
  const columns = reading.X.columns
    .filter(({ position = 0 }) => position <= width)
    .map((column): ColumnReading => (column.role === "feature" ? { ...column, role: "target" } : column));
  return { ...view, reading: { ...reading, X: { ...reading.X, columns } } };
}

/** Where the settings are refused, the tables are still shown, as their own options read them. */
export async function viewTables(setup: Setup, context: Context): Promise<TablesView> {
  const view = await read(setup, context).catch(async (error: unknown) => {
    const texts = Object.fromEntries(Object.entries(setup.texts).filter(([flag]) => fieldOf(flag).source));
    return { ...(await read({ ...setup, texts }, context)), notes: [], problem: problemOf(error) };
  });
  return setup.texts.kernel && setup.y.length === 0 ? withoutKernel(view) : view;
}
