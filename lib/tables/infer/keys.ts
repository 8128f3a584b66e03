// Which label columns of X and y are compared.
import { InputError } from "../../base/errors.js";
import { listOf } from "../../base/names.js";
import { range } from "../../base/numbers.js";
import type { Plan } from "../../request/plan.js";
import { type Block, type Table, cellOf, labelOf } from "../table.js";
import { isDefaultName } from "./key-names.js";
import { isCounter, sampleOf } from "./labels.js";

interface Labelled {
  table: Table;
  labels: number[];
}

type Both = Record<"X" | "y", Labelled>;

export interface Keys {
  x: number[];
  y: number[];
}

export const BY_POSITION: string =
  'If the rows are in the same order, set pair: "position" (--pair position).';

/** The same for labels that differ only in case, in digits past the twelfth, or in spelling out midnight. */
export function fold(label: string): string {
  return label
    .normalize("NFC")
    .toLowerCase()
    .replace(/(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d)(?::00(?:\.0+)?)?/, "$1 $2")
    .replace(/ 00:00$/, "")
    .replace(/-?\d*\.\d{12,}(e[-+]\d+)?/g, (number) => String(Number(Number(number).toPrecision(12))));
}

export function labelsOf(block: Block, columns: readonly number[]): string[] {
  return range(block.rows).map((i) => labelOf(block, i, columns));
}

/** A column of remarks, mostly empty, names no rows. */
function filledLabels({ table, labels }: Labelled): number[] {
  return labels.filter((j) => {
    const cells = sampleOf(table, j);
    return 2 * cells.filter((cell) => cell === "").length <= cells.length || (labels.length === 1 && j === 0);
  });
}

function unclearCounter({ X, y }: Both): InputError {
  const message = `${X.table.name} and ${y.table.name} number their rows differently, and the numbers could be labels or a mere count. Set \`pair\` (--pair) to "label" or "position".`;
  return new InputError("pairing", message, "pair");
}

/** A count is no key, unless the other table's index is a shuffled or filtered one. */
function comparableLabels(roles: Both, isByLabel: boolean): [number[], number[]] {
  const sides = [roles.X, roles.y];
  const all = sides.map(filledLabels);
  const real = all.map((labels, k) => labels.filter((j) => !isCounter(sides[k].table, j)));
  const [left, right] = sides.map(({ table }, k) => {
    const [other, [counter]] = [sides[1 - k].table, all[k]];
    if (real[k].length > 0 || counter === undefined) return real[k];
    const numeric = real[1 - k].filter((j) => !other.head.texts[j]);
    if (isByLabel || numeric.some((j) => isDefaultName(other.columns[j]) || /index/.test(other.columns[j])))
      return all[k];
    const counts = new Set(sampleOf(table, counter));
    const isShuffle = (cells: (number | string)[]): boolean =>
      cells.every((cell) => counts.has(cell)) &&
      new Set(cells).size === cells.length &&
      cells.some((cell, i) => i > 0 && cell < cells[i - 1]);
    // R counts from 1. Any other count from 1, beside one from 0, may be an index that lost its first row.
    const isShifted =
      real[1 - k].length === 0 &&
      !table.isFromR &&
      !counts.has(0) &&
      all[1 - k].some((j) => cellOf(other.head, 0, j) === 0);
    if (isShifted || numeric.some((j) => isShuffle(sampleOf(other, j)))) throw unclearCounter(roles);
    return [];
  });
  return [left, right];
}

/** The ways to compare labels, most likely first. None means pairing by position. */
function candidateKeys(roles: Both, { labels: given, pair }: Plan): Keys[] {
  const { X, y } = roles;
  const [left, right] = comparableLabels(roles, pair === "label").map((labels, k) => {
    const named = labels.filter((j) => listOf(given).includes([X, y][k].table.columns[j]));
    return named.length > 0 ? named : labels;
  });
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

/** Nothing where rows pair by position. */
export function findKeys(X: Labelled, y: Labelled, plan: Plan): Keys | undefined {
  const candidates = plan.pair === "position" ? [] : candidateKeys({ X, y }, plan);
  if (candidates.length > 0) return bestKeys(candidates, X.table.head, y.table.head);
  if (plan.pair !== "label") return undefined;
  const { name } = (X.labels.length === 0 ? X : y).table;
  throw new InputError(
    "pairing",
    `pair is "label", but ${name} has no label column. Name one in \`labels\`.`,
    "pair",
  );
}
