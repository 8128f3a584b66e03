// Paired rows as checked numbers.
import { InputError } from "../base/errors.js";
import { type DenseMatrix, denseMatrix, stackRows } from "../base/matrix.js";
import { quote } from "../base/text.js";
import type { Plan } from "../request/plan.js";
import { badCell } from "../tables/bad-cell.js";
import { isMissing } from "../tables/infer/numbers.js";
import { type Roles, labelSource } from "../tables/infer/roles.js";
import type { Pairs, PickedRows } from "../tables/join/pairs.js";
import { type Table, type Tables, describeColumn, labelOf } from "../tables/table.js";

/** Features, then targets. A gap is NaN, and only where the request drops gaps. */
export interface RowBlock {
  table: DenseMatrix;
  weights?: Float64Array;
  labelOf?: (row: number) => string;
}

const ADVICE: string = 'Correct it, or set missing: "drop" (--missing drop) to leave out such rows.';

/** Copies columns into `out`, from its column `first`. */
export function copyNumbers(
  table: Table,
  { block, rows }: PickedRows,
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
      else if (dropsGaps) target[to + p] = dropCell(table, block.texts[columns[p]]?.[rows[i]]);
      else throw badCell(table, block, rows[i], columns[p], advice);
    }
  }
}

function isAllFinite(data: Float64Array): boolean {
  for (let cell = 0; cell < data.length; cell++) if (data[cell] - data[cell] !== 0) return false;
  return true;
}

export function readRowBlock(pairs: Pairs, tables: Tables, roles: Roles, plan: Plan): RowBlock {
  const { X, y } = roles;
  const { block, rows } = pairs.X;
  const dropsGaps = plan.missing === "drop";
  const width = X.values.length + y.values.length;
  // A table of just the features and then the targets is checked where it lies.
  const isInPlace =
    block === pairs.y.block &&
    rows.length === block.rows &&
    width === block.columns &&
    [...X.values, ...y.values].every((j, place) => j === place);
  const table = isInPlace
    ? { rows: block.rows, columns: width, data: block.data }
    : denseMatrix(rows.length, width);
  if (!isInPlace || !isAllFinite(block.data)) {
    copyNumbers(tables.X, pairs.X, X.values, table, 0, dropsGaps);
    copyNumbers(tables.y ?? tables.X, pairs.y, y.values, table, X.values.length, dropsGaps);
  }
  const source = labelSource(roles);
  const { labels } = roles[source];
  const label = (row: number): string => labelOf(pairs[source].block, pairs[source].rows[row], labels);
  return {
    table,
    weights: readWeightColumn(pairs, tables, roles, dropsGaps),
    labelOf: labels.length > 0 ? label : undefined,
  };
}

function readWeightColumn(
  pairs: Pairs,
  tables: Tables,
  { weight }: Roles,
  dropsGaps: boolean,
): Float64Array | undefined {
  if (!weight) return undefined;
  const { source, column } = weight;
  const [table, { block, rows }] = [tables[source] ?? tables.X, pairs[source]];
  const weights = denseMatrix(rows.length, 1);
  copyNumbers(table, pairs[source], [column], weights, 0, dropsGaps);
  const negative = weights.data.findIndex((weight) => weight < 0);
  if (negative < 0) return weights.data;
  const place = `${block.locate(rows[negative])}, ${describeColumn(table, column)}`;
  throw new InputError(
    "invalid-data",
    `${place}: the weight ${weights.data[negative]} is negative. Weights must be 0 or more.`,
    "sampleWeight",
  );
}

export function joinWeights(parts: readonly RowBlock[]): Float64Array | undefined {
  if (!parts[0].weights) return undefined;
  return stackRows(
    parts.map(({ table, weights = new Float64Array() }) => ({ rows: table.rows, columns: 1, data: weights })),
  ).data;
}

/** Text that is no usual mark of a gap may have been a measurement. */
function dropCell({ log }: Table, text: string | undefined): number {
  if (text !== undefined && log.droppedText === undefined && (text === "-" || !isMissing(text)))
    log.droppedText = quote(text);
  return NaN;
}
