// A key that two long tables share, but that their heads do not show, as when one is reversed.
import { range } from "../../base/numbers.js";
import { mapBlocks } from "../blocks.js";
import { roundedCell } from "../infer/column.js";
import type { Table } from "../table.js";
import { outOfStep } from "./in-step.js";
import type { Keys } from "./key-texts.js";

const PROBES: number = 16;

/** Looks through X, as it is streamed, for some values of y's possible keys. If they turn up, the tables need a join. */
export function withKeysWatched(x: Table, y: Table, possible: Keys | undefined): Table {
  if (!possible?.x.length || !possible.y.length) return x;
  const rows = range(PROBES).map((k) => Math.floor((k * y.head.rows) / PROBES));
  const owners = new Map(possible.y.flatMap((k) => rows.map((i) => [roundedCell(y.head, i, k), k] as const)));
  const found = new Map<string, Set<number | string>>();
  return mapBlocks(x, (block) => {
    for (const j of possible.x) {
      for (let i = 0; i < block.rows; i++) {
        const cell = roundedCell(block, i, j);
        const k = owners.get(cell);
        // Columns that start alike were already judged by their heads.
        if (k === undefined || roundedCell(x.head, 0, j) === roundedCell(y.head, 0, k)) continue;
        const cells = (found.get(`${j} ${k}`) ?? new Set()).add(cell);
        found.set(`${j} ${k}`, cells);
        if (cells.size >= 0.75 * PROBES) throw outOfStep(x, y);
      }
    }
    return block;
  });
}
