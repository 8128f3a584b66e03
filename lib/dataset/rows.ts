// Paired rows as checked numbers.
import { InputError } from "../base/errors.js";
import { type DenseMatrix, denseMatrix, pickRows, stackRows } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import type { Options } from "../request/schema.js";
import type { Roles, Side } from "../tables/infer/roles.js";
import { type Block, type Pairs, type Table, badCell, describeColumn, labelOf } from "../tables/table.js";

/** Features, then targets. A gap is NaN, and only where the request drops gaps. */
export interface Rows {
  table: DenseMatrix;
  weights?: Float64Array;
  labelOf?: (row: number) => string;
}

const ADVICE: string =
  'Correct it, name the column in `labels` if it is one, or set missing: "drop" (--missing drop).';

export function labelSide({ X, y }: Roles): Side | undefined {
  return [X, y].find(({ labels }) => labels.length > 0);
}

/** Copies columns into `out`, from its column `first`. */
export function copyNumbers(
  table: Table,
  block: Block,
  rows: readonly number[],
  columns: readonly number[],
  out: DenseMatrix,
  first: number,
  dropsGaps: boolean,
  advice: string = ADVICE,
): void {
  const { data } = block;
  const target = out.data;
  for (let i = 0; i < rows.length; i++) {
    const from = rows[i] * block.columns;
    const to = i * out.columns + first;
    for (let p = 0; p < columns.length; p++) {
      const value = data[from + columns[p]];
      if (Number.isFinite(value)) target[to + p] = value;
      else if (dropsGaps) target[to + p] = NaN;
      else throw badCell(table, block, rows[i], columns[p], advice);
    }
  }
}

export function extractRows(roles: Roles, given: Pairs, options: Options): Rows {
  const { X, y, weight } = roles;
  const pairs = options.range ? withinRange(roles, given, options.range) : given;
  const dropsGaps = options.missing === "drop";
  const partOf = (table: Table): [Block, number[]] =>
    table === X.table ? [pairs.x, pairs.xRows] : [pairs.y, pairs.yRows];
  const width = X.values.length + y.values.length;
  // A table of just the features and then the targets is checked where it lies.
  const isInPlace =
    pairs.x === pairs.y &&
    pairs.xRows.length === pairs.x.rows &&
    width === pairs.x.columns &&
    [...X.values, ...y.values].every((j, place) => j === place);
  const table = isInPlace
    ? { rows: pairs.x.rows, columns: width, data: pairs.x.data }
    : denseMatrix(pairs.xRows.length, width);
  copyNumbers(X.table, pairs.x, pairs.xRows, X.values, table, 0, dropsGaps);
  copyNumbers(y.table, pairs.y, pairs.yRows, y.values, table, X.values.length, dropsGaps);
  const rows: Rows = { table };
  if (weight)
    rows.weights = readWeightColumn(weight.table, ...partOf(weight.table), weight.column, dropsGaps);
  const side = labelSide(roles);
  if (side) {
    const [block, places] = partOf(side.table);
    rows.labelOf = (row: number): string => labelOf(block, places[row], side.labels);
  }
  return rows;
}

function readWeightColumn(
  table: Table,
  block: Block,
  rows: number[],
  column: number,
  dropsGaps: boolean,
): Float64Array {
  const weights = denseMatrix(rows.length, 1);
  copyNumbers(table, block, rows, [column], weights, 0, dropsGaps);
  const negative = weights.data.findIndex((weight) => weight < 0);
  if (negative < 0) return weights.data;
  const place = `${block.locate(rows[negative])}, ${describeColumn(table, column)}`;
  throw new InputError(
    "invalid-data",
    `${place}: the weight ${weights.data[negative]} is negative. Weights must be 0 or more.`,
    "sampleWeight",
  );
}

function withinRange(roles: Roles, pairs: Pairs, [from, to]: (number | null)[]): Pairs {
  const side = labelSide(roles);
  const column = side?.labels.findLast((j) => !side.table.sample.texts[j]);
  if (!side || column === undefined)
    throw new InputError(
      "invalid-request",
      "`range` needs a label column of numbers. Name one in `labels`.",
      "range",
    );
  const [block, rows] = side === roles.X ? [pairs.x, pairs.xRows] : [pairs.y, pairs.yRows];
  const positions = denseMatrix(rows.length, 1);
  copyNumbers(side.table, block, rows, [column], positions, 0, false);
  const kept = range(rows.length).filter(
    (i) => positions.data[i] >= (from ?? -Infinity) && positions.data[i] <= (to ?? Infinity),
  );
  return { ...pairs, xRows: kept.map((i) => pairs.xRows[i]), yRows: kept.map((i) => pairs.yRows[i]) };
}

export function joinWeights(parts: readonly Rows[]): Float64Array | undefined {
  if (!parts[0].weights) return undefined;
  return stackRows(
    parts.map(({ table, weights = new Float64Array() }) => ({ rows: table.rows, columns: 1, data: weights })),
  ).data;
}

/** Rows spread evenly through the data, for a report to draw. */
export interface Sample {
  table: DenseMatrix;
  labels: string[];
}

/** Every `step`th row, counting from `before` rows earlier. Rows without weight are left out. */
export function sampleRows({ table, weights, labelOf: label }: Rows, step: number, before: number): Sample {
  const kept: number[] = [];
  for (let i = (step - (before % step)) % step; i < table.rows; i += step)
    if (!weights || weights[i] > 0) kept.push(i);
  // Copied, since a slice of a string keeps the whole of it alive.
  return {
    table: kept.length === table.rows ? table : pickRows(table, kept),
    labels: label ? structuredClone(kept.map(label)) : [],
  };
}

export function joinSamples(samples: readonly Sample[], most: number): Sample {
  const table = stackRows(samples.map((sample) => sample.table));
  const labels = samples.flatMap((sample) => sample.labels);
  const rows: Rows = {
    table,
    labelOf: labels.length === table.rows ? (row: number): string => labels[row] : undefined,
  };
  return sampleRows(rows, Math.max(1, Math.ceil(table.rows / most)), 0);
}
