// Spectra and the like: values along an axis, from one file each or from a table's columns.
import { posix } from "node:path";
import { InputError, badFile } from "../../base/errors.js";
import { firstRepeat, selectColumns } from "../../base/names.js";
import { range } from "../../base/numbers.js";
import { quote } from "../../base/text.js";
import { isCounter, labelColumns } from "../infer/labels.js";
import {
  type Block,
  type Table,
  badCell,
  cellOf,
  collect,
  emptyBlock,
  setCell,
  wholeTable,
} from "../table.js";

export interface Curve {
  name: string;
  table: Table;
  block: Block;
  axis: number;
  column: number;
}

/** Whether a first row of 0, 1 is a point of the curve, as in a decay, rather than pandas' header. */
export function startsAtZero({ table, block }: Curve): boolean {
  const [first, second] = [block.data[0], block.data[block.columns]];
  return table.header === "doubtful" && first > 0 && !(first > 2 * (second - first));
}

/** pandas' and R's row numbers come before the axis. */
function firstAxis(table: Table): number {
  return Number(
    table.header === "names" &&
      table.columns.length > 2 &&
      isCounter(table, 0) &&
      !/^x$/i.test(table.columns[0]),
  );
}

/** A file's first column is the axis, and the next its values unless `column` names another. */
export async function curveOfFile(table: Table, column: string | undefined): Promise<Curve> {
  if (table.columns.length < 2)
    throw badFile(table.name, "a curve needs two columns: its axis and its values.");
  const axis = firstAxis(table);
  const [values] =
    column === undefined ? [axis + 1] : selectColumns([column], table.columns, "column", table.name);
  const { name } = posix.parse(table.name.replaceAll("\\", "/").replace(/\.gz$/i, ""));
  return { name, table, block: await collect(table), axis, column: values };
}

export async function curvesOfTable(table: Table): Promise<Curve[]> {
  const first = firstAxis(table);
  const labels = labelColumns(table);
  const axis = labels.find((j) => j >= first) ?? first;
  const block = await collect(table);
  const columns = range(table.columns.length).filter((j) => j !== axis && !labels.includes(j));
  if (columns.length === 0)
    throw badFile(
      table.name,
      "to interpolate, a table needs an axis in its first column and values beside it.",
    );
  return columns.map((column) => ({ name: table.columns[column], table, block, axis, column }));
}

function tableOfCurves(
  name: string,
  curves: readonly Curve[],
  labels: readonly (number | string)[],
  axisName: string,
): Table {
  const repeat = firstRepeat(curves.map((curve) => curve.name).filter(Boolean));
  if (repeat !== undefined) throw badFile(name, `two curves are called ${quote(repeat)}. Rename one.`);
  const block = emptyBlock(
    labels.length,
    curves.length + 1,
    name,
    (row) => `${name}, at ${quote(labels[row])}`,
  );
  labels.forEach((label, row) => setCell(block, row, 0, label));
  return {
    ...wholeTable(name, [axisName, ...curves.map((curve) => curve.name)], "names", block),
    index: [0],
  };
}

function axisOf({ block, axis }: Curve): (number | string)[] {
  return range(block.rows).map((i) => cellOf(block, i, axis));
}

/** Curves that have the same points, in any order, side by side. */
export function alignCurves(name: string, curves: readonly Curve[]): Table {
  const labels = axisOf(curves[0]);
  const table = tableOfCurves(name, curves, labels, curves[0].table.columns[curves[0].axis] || "axis");
  curves.forEach((curve, k) => {
    const own = axisOf(curve);
    const rows = new Map(own.map((label, i) => [label, i]));
    const isSame = own.length === labels.length && own.every((label, i) => label === labels[i]);
    if (
      !isSame &&
      (rows.size !== labels.length ||
        own.length !== labels.length ||
        new Set(labels).size !== labels.length ||
        labels.some((label) => !rows.has(label)))
    ) {
      throw new InputError(
        "pairing",
        `${curve.table.name} and ${curves[0].table.name} are on different grids. Set \`interpolate\` (--interpolate) or, if they are parts of one table, \`combine\` (--combine) to "rows".`,
        "interpolate",
      );
    }
    labels.forEach((label, i) =>
      setCell(table.sample, i, k + 1, cellOf(curve.block, isSame ? i : (rows.get(label) ?? 0), curve.column)),
    );
  });
  return table;
}

/** A curve's points, by rising axis. */
function pointsOf(
  { table, block, axis, column }: Curve,
  dropsGaps: boolean,
): { at: number[]; values: number[] } {
  const value = (i: number, j: number): number => block.data[i * block.columns + j];
  const rows = range(block.rows).filter((i) => {
    const bad = [axis, column].find((j) => !Number.isFinite(value(i, j)));
    if (bad !== undefined && !dropsGaps)
      throw badCell(table, block, i, bad, 'Interpolation needs numbers: correct it, or set missing: "drop".');
    return bad === undefined;
  });
  if (rows.length < 2) throw badFile(table.name, "a curve needs at least two points.");
  rows.sort((a, b) => value(a, axis) - value(b, axis));
  return { at: rows.map((i) => value(i, axis)), values: rows.map((i) => value(i, column)) };
}

/**
 * Linear interpolation onto the points of the last group's first curve, which is the first y, within
 * the range that all curves cover. Nothing is extrapolated.
 */
export function interpolate(
  groups: readonly { name: string; curves: Curve[] }[],
  dropsGaps: boolean,
): { tables: Table[]; note: string } {
  const points = groups.map(({ curves }) => curves.map((curve) => pointsOf(curve, dropsGaps)));
  const from = points.flat().reduce((most, { at }) => Math.max(most, at[0]), -Infinity);
  const to = points.flat().reduce((least, { at }) => Math.min(least, at[at.length - 1]), Infinity);
  const [guide] = groups[groups.length - 1].curves;
  const grid = [...new Set(points[groups.length - 1][0].at)].filter((at) => at >= from && at <= to);
  if (grid.length === 0) {
    throw new InputError(
      "pairing",
      `The curves share no range: one starts at ${from}, and one ends at ${to}. Are their axes in the same units?`,
      "interpolate",
    );
  }
  const tables = groups.map(({ name, curves }, g) => {
    const table = tableOfCurves(name, curves, grid, guide.table.columns[guide.axis] || "axis");
    points[g].forEach(({ at, values }, k) => {
      let left = 0;
      grid.forEach((position, row) => {
        while (left + 1 < at.length && at[left + 1] <= position) left++;
        const rise =
          position === at[left]
            ? 0
            : ((values[left + 1] - values[left]) * (position - at[left])) / (at[left + 1] - at[left]);
        setCell(table.sample, row, k + 1, values[left] + rise);
      });
    });
    return table;
  });
  return {
    tables,
    note: `Interpolated onto the ${grid.length} points of ${guide.table.name} from ${grid[0]} to ${grid[grid.length - 1]}, which all curves cover.`,
  };
}
