// Cells that are numbers only in the light of their column: yes and no, amounts in one unit, long integers.
import { type ColumnKind, type NumberStyle, Revision } from "../../request/findings.js";
import type { Plan } from "../../request/plan.js";
import { mapBlocks } from "../blocks.js";
import { flagValue, judgeColumn, kindOf } from "../infer/kinds.js";
import { PLAIN_STYLE, parseNumber } from "../infer/numbers.js";
import { isCurrency, splitUnit } from "../infer/units.js";
import { type Block, type Table, describeColumn } from "../table.js";

/** `known` are the kinds of a table that this one continues. A cell keeps its text, for labels and messages. */
export function withValues(
  table: Table,
  source: "X" | "y",
  { findings }: Plan,
  known?: Table["kinds"],
): Table {
  if (table.header === "bare" || table.curves) return table;
  const style = table.style ?? PLAIN_STYLE;
  const kinds = known ?? { ...judgeColumns(table), ...findings[source]?.kinds };
  const provisional = Object.entries(kinds).filter(
    ([, { type, words }]) => type === "empty" || type === "flags" || words,
  );
  return mapBlocks({ ...table, kinds }, (block) => {
    const changed = provisional.flatMap(([j, kind]) => {
      const found = block === table.head && !known ? undefined : contradiction(block, Number(j), kind, style);
      return found ? [[j, found] as const] : [];
    });
    if (changed.length > 0) {
      const message = `${block.locate(0)}: from here on, ${describeColumn(table, Number(changed[0][0]))} holds another kind of value. Make it all numbers or all words.`;
      throw new Revision(
        { [source]: { kinds: Object.fromEntries(changed) } },
        { code: "invalid-data", message },
      );
    }
    block.texts.forEach((texts, j) => {
      const kind = kinds[j] ?? { type: "numbers" };
      if (kind.type === "words") return;
      texts?.forEach((text, i) => text && (block.data[i * block.columns + j] = valueOf(text, kind, style)));
    });
    return block;
  });
}

export function judgeColumns(table: Table): Record<number, ColumnKind> {
  const kinds = table.columns.map((_, j) => [j, kindOf(table, j)] as const);
  return Object.fromEntries(
    kinds.filter(([, { type, unit, problem }]) => type !== "numbers" || unit || problem),
  );
}

function valueOf(text: string, kind: ColumnKind, style: NumberStyle): number {
  if (kind.type === "flags") return flagValue(text);
  const { number, unit } = splitUnit(text);
  const isOwn = unit === "" || (kind.unit === undefined ? isCurrency(unit) : unit === kind.unit);
  return isOwn ? parseNumber(number, style) : NaN;
}

/** What a column is after all, if these rows show that its leading ones misled. */
function contradiction(
  block: Block,
  column: number,
  kind: ColumnKind,
  style: NumberStyle,
): ColumnKind | undefined {
  const found = judgeColumn(block, column, style, kind.type === "flags" ? ["yes", "no"] : kind.words);
  if (found.type === kind.type || found.type === "empty") return undefined;
  return kind.type === "flags" && found.type === "words" ? { type: "words" } : found;
}
