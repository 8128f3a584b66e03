// Cells that are numbers only in the light of their column: yes and no, amounts in one unit, long integers.
import { listOf } from "../../base/names.js";
import { type ColumnKind, type NumberStyle, Revision } from "../../request/findings.js";
import type { Plan } from "../../request/plan.js";
import { mapBlocks } from "../blocks.js";
import { bothAnswers, flagValue } from "../infer/flags.js";
import { judgeColumn, kindOf } from "../infer/kinds.js";
import { isPassedOver } from "../infer/named-columns.js";
import { PLAIN_STYLE, parseNumber } from "../infer/numbers.js";
import { type Amount, isCurrency, singular, splitAnyUnit, splitUnit } from "../infer/units.js";
import { type Block, type Table, describeColumn } from "../table.js";

/** `known` are the kinds of a table that this one continues. A cell keeps its text, for labels and messages. */
export function withValues(table: Table, source: "X" | "y", plan: Plan, known?: Table["kinds"]): Table {
  if (table.header === "bare" || table.curves) return table;
  const style = table.style ?? PLAIN_STYLE;
  const kinds = known ?? { ...withLoneFlags(table, plan), ...plan.findings[source]?.kinds };
  const provisional = Object.entries(kinds).filter(
    ([j, { type, words }]) =>
      (type === "empty" || type === "flags" || words) && !isPassedOver(table.columns[Number(j)], source, plan),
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
      if (kind.type === "words" || kind.type === "empty") return;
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

/** "NO" alone may be Norway, but not in a column that is asked for as numbers. */
function withLoneFlags(table: Table, { features, isPrediction }: Plan): Record<number, ColumnKind> {
  const kinds = judgeColumns(table);
  for (const [j, { words }] of Object.entries(kinds)) {
    const isLone = words?.length === 1 && !Number.isNaN(flagValue(words[0]));
    if (isLone && (isPrediction || listOf(features).includes(table.columns[Number(j)])))
      kinds[Number(j)] = { type: "flags" };
  }
  return kinds;
}

function valueOf(text: string, kind: ColumnKind, style: NumberStyle): number {
  if (kind.type === "flags") return flagValue(text);
  const read = ({ number, unit }: Amount): number => {
    const isOwn =
      unit === "" ||
      (kind.unit === undefined
        ? isCurrency(unit)
        : unit === kind.unit || singular(unit) === singular(kind.unit));
    return isOwn ? parseNumber(number, style) : NaN;
  };
  const value = read(splitUnit(text));
  return Number.isNaN(value) && kind.unit !== undefined ? read(splitAnyUnit(text)) : value;
}

/** What a column is after all, if these rows show that its leading ones misled. */
function contradiction(
  block: Block,
  column: number,
  kind: ColumnKind,
  style: NumberStyle,
): ColumnKind | undefined {
  const found = judgeColumn(
    block,
    column,
    style,
    kind.type === "flags" ? bothAnswers(block.texts[column]) : kind.words,
  );
  if (found.type === kind.type || found.type === "empty") return undefined;
  return kind.type === "flags" && found.type === "words" ? { type: "words" } : found;
}
