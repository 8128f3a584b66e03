import { InputError } from "../../base/errors.js";
import { range } from "../../base/numbers.js";
import { plural, quoteSome } from "../../base/text.js";
import { BY_POSITION, type Keys, fold, labelsOf } from "../infer/keys.js";
import { addNote } from "../log.js";
import type { Table } from "../table.js";
import type { Pairs } from "./pairs.js";

const REPEATED: number = -1;

/** Each label's row, or REPEATED. */
function indexOf(labels: readonly string[], rows: readonly number[]): Map<string, number> {
  const index = new Map<string, number>();
  rows.forEach((row, i) => index.set(labels[i], index.has(labels[i]) ? REPEATED : row));
  index.delete("");
  return index;
}

/** Pairs rows by label, in X's order, and notes what each side lost. */
export function join(
  { head: x, name: xName, log }: Table,
  { head: y, name: yName }: Table,
  keys: Keys,
  dropsGaps: boolean,
): Pairs {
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
  addNote(log, `Joined ${plural(xRows.length, "row")} by label: ${losses.join("; ")}.`);
  return { X: { block: x, rows: xRows }, y: { block: y, rows: yRows } };
}
