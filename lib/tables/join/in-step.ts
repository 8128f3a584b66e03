// Two tables read side by side, a block at a time.
import { InputError } from "../../base/errors.js";
import { range } from "../../base/numbers.js";
import { plural } from "../../base/text.js";
import type { Keys } from "../infer/keys.js";
import type { Roles } from "../infer/roles.js";
import { type Block, type Pairs, cellOf } from "../table.js";

/** Blank rows hold places in a pairing by position. The tables have to be read again, with them. */
export class BlanksMatter extends Error {}

/** The tables are not in the same order after all. They have to be read again, and joined in memory. */
export class OutOfStep extends Error {}

/** By position, the tables have these numbers of rows. */
export class CountMismatch extends InputError {
  constructor(
    { X, y }: Roles,
    readonly xRows: number,
    readonly yRows: number,
  ) {
    const hint =
      xRows === y.values.length || yRows === X.values.length
        ? "Is one transposed? Set `transpose` (--transpose)."
        : "Give both a label column, or make them equally long.";
    super(
      "size-mismatch",
      `${X.table.name} has ${plural(xRows, "row")}, but ${y.table.name} has ${yRows}, so they cannot be paired by position. ${hint}`,
      "y",
    );
  }
}

export function agree({ x, y, xRows, yRows }: Pairs, keys: Keys): boolean {
  return xRows.every((row, i) =>
    keys.x.every((j, k) => cellOf(x, row, j) === cellOf(y, yRows[i], keys.y[k])),
  );
}

/** With `keys`, their labels must agree row by row. */
export async function* inStep(roles: Roles, keys: Keys | undefined): AsyncGenerator<Pairs> {
  const [x, y] = [roles.X, roles.y].map(({ table }) => new Cursor(table.blocks()));
  for (;;) {
    const [xBlock, yBlock] = [await x.current(), await y.current()];
    if (!xBlock || !yBlock) {
      if (keys && (xBlock || yBlock)) throw new OutOfStep();
      const [xRows, yRows] = [await x.total(), await y.total()];
      const [xBlanks, yBlanks] = [x.blanksBefore(xRows), y.blanksBefore(yRows)];
      const areOffset =
        xRows === yRows
          ? xBlanks.length * yBlanks.length > 0 && String(xBlanks) !== String(yBlanks)
          : xRows + xBlanks.length === yRows + yBlanks.length;
      if (!keys && areOffset) throw new BlanksMatter();
      if (xRows !== yRows) throw new CountMismatch(roles, xRows, yRows);
      return;
    }
    const count = Math.min(xBlock.rows - x.row, yBlock.rows - y.row);
    const pairs = { x: xBlock, y: yBlock, xRows: x.take(count), yRows: y.take(count) };
    if (keys && !agree(pairs, keys)) throw new OutOfStep();
    yield pairs;
  }
}

class Cursor {
  row: number = 0;
  private block: Block | undefined;
  private seen: number = 0;
  private readonly blanks: number[] = [];
  private readonly blocks: AsyncIterator<Block> | Iterator<Block>;

  constructor(blocks: AsyncIterable<Block> | Iterable<Block>) {
    this.blocks = Symbol.asyncIterator in blocks ? blocks[Symbol.asyncIterator]() : blocks[Symbol.iterator]();
  }

  /** The block with the next row, if any is left. */
  async current(): Promise<Block | undefined> {
    while (this.row >= (this.block?.rows ?? 0)) {
      const next = await this.blocks.next();
      if (next.done) return undefined;
      [this.block, this.row] = [next.value, 0];
      for (const row of next.value.blanks ?? []) this.blanks.push(this.seen + row);
      this.seen += next.value.rows;
    }
    return this.block;
  }

  blanksBefore(end: number): number[] {
    return this.blanks.filter((row) => row < end);
  }

  take(count: number): number[] {
    return range(count, (this.row += count) - count);
  }

  async total(): Promise<number> {
    while (await this.current()) this.row = Infinity;
    return this.seen;
  }
}
