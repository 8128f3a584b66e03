// Which row of y goes with which row of X.
import { InputError } from "../../base/errors.js";
import { firstRepeat } from "../../base/names.js";
import { range } from "../../base/numbers.js";
import { quote } from "../../base/text.js";
import type { Options } from "../../request/schema.js";
import { type Keys, bestKeys, candidateKeys, labelsOf } from "../infer/keys.js";
import type { Roles } from "../infer/roles.js";
import { type Pairs, collect } from "../table.js";
import { agree, inStep } from "./in-step.js";
import { join } from "./join.js";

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
  const candidates = options.pair === "position" ? [] : candidateKeys(roles, options);
  if (candidates.length === 0) {
    const bare = [X, y].find(({ labels }) => labels.length === 0) ?? y;
    if (options.pair === "label")
      throw new InputError(
        "pairing",
        `pair is "label", but ${bare.table.name} has no label column. Name one in \`labels\`.`,
        "pair",
      );
    return yield* inStep(roles, undefined);
  }
  const keys = bestKeys(candidates, X.table.sample, y.table.sample);
  if (!mustJoin && startsInStep(roles, keys)) return yield* inStep(roles, keys);
  const [xBlock, yBlock] = [await collect(X.table), await collect(y.table)];
  yield join(roles, xBlock, yBlock, bestKeys(candidates, xBlock, yBlock), options.missing === "drop");
}

/** Whether the leading labels are the same, row for row, and that shows the rows to belong together. */
function startsInStep({ X, y, notes }: Roles, keys: Keys): boolean {
  const [x, other] = [X.table.sample, y.table.sample];
  const leading = range(Math.min(x.rows, other.rows));
  if (!agree({ x, y: other, xRows: leading, yRows: leading }, keys)) return false;
  const labels = labelsOf(x, keys.x);
  const repeat = firstRepeat(labels);
  if (repeat === undefined) return true;
  // Equal numbers may have been spelt apart, as 7 and 007 are; and other labels may tell the rows apart.
  const hasOthers = X.labels.length > keys.x.length && y.labels.length > keys.y.length;
  if (hasOthers || !Number.isNaN(Number(repeat))) return false;
  notes.push(
    `Labels such as ${quote(repeat)} are repeated. Both tables list them alike, so rows were paired in order.`,
  );
  return true;
}
