// Which row of y goes with which row of X.
import { InputError } from "../base/errors.js";
import { range } from "../base/numbers.js";
import { plural, quoteSome } from "../base/text.js";
import { type Options } from "../problem/schema.js";
import { isDefaultName } from "./key-names.js";
import type { Roles, Side } from "./roles.js";
import { type Block, cellOf, collect, labelOf } from "./table.js";

/** Row xRows[i] of x goes with row yRows[i] of y. */
export interface Pairs {
  x: Block;
  y: Block;
  xRows: number[];
  yRows: number[];
}

/** The label columns to compare. */
interface Keys {
  x: number[];
  y: number[];
}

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

const BY_POSITION: string = 'If the rows are in the same order, set pair: "position" (--pair position).';

/** Labels that differ only in case, or numbers only past twelve digits, have the same fold. */
function fold(label: string): string {
  return label
    .normalize("NFC")
    .toLowerCase()
    .replace(/-?\d*\.\d{12,}(e[-+]\d+)?/g, (number) => String(Number(Number(number).toPrecision(12))));
}

function labelsOf(block: Block, columns: readonly number[]): string[] {
  return range(block.rows).map((i) => labelOf(block, i, columns));
}

/** pandas' 0, 1, 2 or R's 1, 2, 3 in a column that nobody named. */
function isCounter({ table }: Side, column: number): boolean {
  const { sample, columns } = table;
  const first = cellOf(sample, 0, column);
  const isUnnamed =
    isDefaultName(columns[column]) || /^(index|__index_level_0__|\.\.\.1)$/.test(columns[column]);
  return (
    isUnnamed &&
    (first === 0 || first === 1) &&
    range(sample.rows).every((i) => cellOf(sample, i, column) === first + i)
  );
}

/** The ways to compare labels, most likely first. None means pairing by position. */
function candidateKeys({ X, y }: Roles, given: Options["labels"]): Keys[] {
  const real = (side: Side): number[] => side.labels.filter((j) => !isCounter(side, j));
  let [left, right] = [real(X), real(y)];
  if (left.length === 0 && right.length === 0) return [];
  // A counter is a key only against whole numbers: the index of a table that was shuffled or filtered.
  const isIndex = ({ table }: Side, j: number): boolean =>
    !table.sample.texts[j] && (isDefaultName(table.columns[j]) || /index/.test(table.columns[j]));
  if (left.length === 0 && right.some((j) => isIndex(y, j))) left = X.labels;
  if (right.length === 0 && left.some((j) => isIndex(X, j))) right = y.labels;
  const named = (side: Side, labels: number[]): number[] => {
    const chosen = labels.filter((j) => [given ?? []].flat().includes(side.table.columns[j]));
    return chosen.length > 0 ? chosen : labels;
  };
  [left, right] = [named(X, left), named(y, right)];
  const shared = left.filter((j) =>
    right.some((k) => y.table.columns[k] === X.table.columns[j] && y.table.columns[k] !== ""),
  );
  const all: Keys[] = [
    { x: shared, y: shared.map((j) => y.table.columns.indexOf(X.table.columns[j])) },
    { x: left, y: right },
    ...left.slice(0, 8).flatMap((j) => right.slice(0, 8).map((k) => ({ x: [j], y: [k] }))),
  ];
  return all.filter((keys) => keys.x.length > 0 && keys.x.length === keys.y.length);
}

/** The keys under which the most distinct labels meet. */
function bestKeys(candidates: readonly Keys[], x: Block, y: Block): Keys {
  if (
    candidates.every(
      ({ x: columns, y: others }) => String([columns, others]) === String([candidates[0].x, candidates[0].y]),
    )
  )
    return candidates[0];
  const scores = candidates.map((keys) => {
    const known = new Set(labelsOf(x, keys.x).map(fold));
    return new Set(
      labelsOf(y, keys.y)
        .map(fold)
        .filter((label) => known.has(label)),
    ).size;
  });
  return candidates[scores.indexOf(Math.max(...scores))];
}

/** `mustJoin` is set on the second reading, after `OutOfStep`. Notes are added to `roles.notes`. */
export async function* pairRows(roles: Roles, options: Options, mustJoin: boolean): AsyncGenerator<Pairs> {
  const { X, y } = roles;
  if (X.table === y.table) {
    for await (const block of X.table.blocks()) {
      const rows = range(block.rows);
      yield { x: block, y: block, xRows: rows, yRows: rows };
    }
    return;
  }
  const candidates = options.pair === "position" ? [] : candidateKeys(roles, options.labels);
  if (candidates.length === 0) {
    const bare = [X, y].find(({ labels }) => labels.length === 0);
    if (options.pair === "label" && bare)
      throw new InputError(
        "pairing",
        `pair is "label", but ${bare.table.name} has no label column. Name one in \`labels\`.`,
        "pair",
      );
    return yield* inStep(roles, undefined);
  }
  const keys = bestKeys(candidates, X.table.sample, y.table.sample);
  const leading = range(Math.min(X.table.sample.rows, y.table.sample.rows));
  if (!mustJoin && agree({ x: X.table.sample, y: y.table.sample, xRows: leading, yRows: leading }, keys))
    return yield* inStep(roles, keys);
  const [xBlock, yBlock] = [await collect(X.table), await collect(y.table)];
  yield join(roles, xBlock, yBlock, bestKeys(candidates, xBlock, yBlock), options.missing === "drop");
}

function agree({ x, y, xRows, yRows }: Pairs, keys: Keys): boolean {
  return xRows.every((row, i) =>
    keys.x.every((j, k) => cellOf(x, row, j) === cellOf(y, yRows[i], keys.y[k])),
  );
}

/** Both tables side by side, a block at a time. */
async function* inStep(roles: Roles, keys: Keys | undefined): AsyncGenerator<Pairs> {
  const [x, y] = [roles.X, roles.y].map(({ table }) => new Cursor(table.blocks()));
  for (;;) {
    const [xBlock, yBlock] = [await x.current(), await y.current()];
    if (!xBlock || !yBlock) {
      if (!xBlock && !yBlock) return;
      throw keys ? new OutOfStep() : new CountMismatch(roles, await x.total(), await y.total());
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
      this.seen += next.value.rows;
    }
    return this.block;
  }

  take(count: number): number[] {
    return range(count, (this.row += count) - count);
  }

  async total(): Promise<number> {
    while (await this.current()) this.row = Infinity;
    return this.seen;
  }
}

const REPEATED: number = -1;

/** Each label's row, or REPEATED. */
function indexOf(labels: readonly string[], rows: readonly number[]): Map<string, number> {
  const index = new Map<string, number>();
  rows.forEach((row, i) => index.set(labels[i], index.has(labels[i]) ? REPEATED : row));
  index.delete("");
  return index;
}

function join(roles: Roles, x: Block, y: Block, keys: Keys, dropsGaps: boolean): Pairs {
  const [xName, yName] = [roles.X.table.name, roles.y.table.name];
  const [xLabels, yLabels] = [labelsOf(x, keys.x), labelsOf(y, keys.y)];
  for (const [block, labels] of [
    [x, xLabels],
    [y, yLabels],
  ] as const) {
    if (!dropsGaps && labels.includes(""))
      throw new InputError(
        "pairing",
        `${block.locate(labels.indexOf(""))}: the row has no label. Give it one, or set missing: "drop".`,
        "labels",
      );
  }
  const [xIndex, yIndex] = [indexOf(xLabels, range(x.rows)), indexOf(yLabels, range(y.rows))];
  const repeats = [...xIndex.keys()].filter(
    (label) => yIndex.has(label) && (xIndex.get(label) === REPEATED || yIndex.get(label) === REPEATED),
  );
  if (repeats.length > 0) {
    const name = xIndex.get(repeats[0]) === REPEATED ? xName : yName;
    throw new InputError(
      "pairing",
      `Labels are repeated in ${name}, so the join is ambiguous: ${quoteSome(repeats)}. Make them unique. ${BY_POSITION}`,
      "labels",
    );
  }
  const partners = xLabels.map((label) => yIndex.get(label) ?? -1);
  const foldedRest = (labels: string[], other: Map<string, number>): Map<string, number> => {
    const rest = range(labels.length).filter((i) => !other.has(labels[i]));
    return indexOf(
      rest.map((i) => fold(labels[i])),
      rest,
    );
  };
  const yFolded = foldedRest(yLabels, xIndex);
  for (const [label, row] of foldedRest(xLabels, yIndex))
    if (row !== REPEATED) partners[row] = yFolded.get(label) ?? -1;

  const xRows = range(x.rows).filter((i) => partners[i] >= 0);
  const yRows = xRows.map((i) => partners[i]);
  const used = new Set(yRows);
  const lost = [
    { name: xName, rows: x.rows, labels: xLabels.filter((_, i) => partners[i] < 0) },
    { name: yName, rows: y.rows, labels: yLabels.filter((_, i) => !used.has(i)) },
  ];
  if (2 * xRows.length < Math.min(x.rows, y.rows)) {
    const examples = lost.map(({ name, labels }) => `${name} has ${quoteSome(labels, 3)}`).join("; ");
    const problem =
      xRows.length === 0
        ? "have no row label in common"
        : `share only ${plural(xRows.length, "row label")}, under half of the smaller table's ${Math.min(x.rows, y.rows)}`;
    throw new InputError("pairing", `${xName} and ${yName} ${problem}: ${examples}. ${BY_POSITION}`, "pair");
  }
  const losses = lost.map(
    ({ name, rows, labels }) =>
      `${name} lost ${labels.length} of ${plural(rows, "row")}${labels.length > 0 ? ` (${quoteSome(labels, 4)})` : ""}`,
  );
  roles.notes.push(`Joined ${plural(xRows.length, "row")} by label: ${losses.join("; ")}.`);
  return { x, y, xRows, yRows };
}
