import { range } from "../../base/numbers.js";
import { type Block, writtenCell } from "../table.js";
import type { Keys } from "./key-texts.js";

export interface PickedRows {
  block: Block;
  rows: number[];
}

/** Row `X.rows[i]` of one block goes with row `y.rows[i]` of the other. */
export type Pairs = Record<"X" | "y", PickedRows>;

/** For a table that holds both X and y. */
export function ownPairs(block: Block): Pairs {
  const picked = { block, rows: range(block.rows) };
  return { X: picked, y: picked };
}

export function pickPairs({ X, y }: Pairs, keeps: (pair: number) => boolean): Pairs {
  const kept = range(X.rows.length).filter(keeps);
  return { X: { ...X, rows: kept.map((i) => X.rows[i]) }, y: { ...y, rows: kept.map((i) => y.rows[i]) } };
}

/** Whether the keys are the same, pair by pair. */
export function agree({ X, y }: Pairs, keys: Keys): boolean {
  return X.rows.every((row, i) =>
    keys.x.every((j, k) => writtenCell(X.block, row, j) === writtenCell(y.block, y.rows[i], keys.y[k])),
  );
}
