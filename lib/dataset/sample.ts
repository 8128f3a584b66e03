import { type DenseMatrix, pickRows, stackRows } from "../base/matrix.js";
import type { RowBlock } from "./row-block.js";

export const SAMPLE_ROWS: number = 1024;

/** Rows spread evenly through the data, for a report to draw. */
export interface Sample {
  table: DenseMatrix;
  labels: string[];
}

/** Every `step`th row, counting from `before` rows earlier. Rows without weight are left out. */
export function sampleRows(
  { table, weights, labelOf: label }: RowBlock,
  step: number,
  before: number,
): Sample {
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
  const rows: RowBlock = {
    table,
    labelOf: labels.length === table.rows ? (row: number): string => labels[row] : undefined,
  };
  return sampleRows(rows, Math.max(1, Math.ceil(table.rows / most)), 0);
}
