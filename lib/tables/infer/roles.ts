// Which columns are labels, features, targets and weights.
import { InputError, badFile } from "../../base/errors.js";
import {
  defaultFeatureNames,
  defaultTargetNames,
  firstRepeat,
  listOf,
  matches,
  selectColumns,
  unknownName,
} from "../../base/names.js";
import { range } from "../../base/numbers.js";
import { quote, quoteSome } from "../../base/text.js";
import type { Plan } from "../../request/plan.js";
import type { Table, Tables } from "../table.js";
import { isDefaultName } from "./key-names.js";
import { type Keys, findKeys } from "./keys.js";
import { holdsWords, labelColumns, shareAxis, startsWithKeysOf, valueColumns } from "./labels.js";

export interface Side {
  labels: number[];
  /** The features of X, or the targets of y. */
  values: number[];
  names: string[];
}

/** Plain data, so that it is worked out once and every shard is handed the same. */
export interface Roles {
  X: Side;
  /** Its columns are X's where one table holds both. */
  y: Side;
  weight?: { source: "X" | "y"; column: number };
  /** Absent where rows pair by position. */
  keys?: Keys;
  notes: string[];
}

/** The side whose labels name the paired rows. */
export function labelSource({ X }: Roles): "X" | "y" {
  return X.labels.length > 0 ? "X" : "y";
}

/** One table while its roles are worked out. */
class Draft {
  labels: number[];
  /** Columns that the request names outright for another role. */
  readonly claimed: Set<number>;

  constructor(
    readonly table: Table,
    named: readonly string[],
    given: readonly string[] | undefined,
  ) {
    if (table.head.rows === 0 && table.columns.length === 0) throw badFile(table.name, "the table is empty.");
    const names = new Set(named);
    this.claimed = new Set(range(table.columns.length).filter((j) => names.has(table.columns[j])));
    const chosen = range(table.columns.length).filter((j) => given?.includes(table.columns[j]));
    const isGuessed = given?.length !== 0 && chosen.length === 0;
    const isKept = (j: number): boolean => isGuessed || table.columns[j] === "" || holdsWords(table, j);
    this.labels = [...new Set([...chosen, ...labelColumns(table).filter(isKept)])].filter(
      (j) => !this.claimed.has(j),
    );
  }

  get open(): number[] {
    return valueColumns(this.table, this.labels);
  }
}

/** Numeric columns that both tables have: under one name, or as a first column with the other's values. */
function addSharedKeys(x: Draft, y: Draft): void {
  const [xOpen, yOpen] = [x.open, y.open];
  const places = new Map(y.table.columns.map((name, j) => [name.toLowerCase(), j]));
  const xNumeric = new Set(xOpen);
  const yNumeric = new Set(yOpen);
  let shared = x.table.columns.flatMap((name, j): [number, number][] => {
    const k = places.get(name.toLowerCase());
    return k === undefined || isDefaultName(name) || x.claimed.has(j) || y.claimed.has(k) ? [] : [[j, k]];
  });
  const leavesValues = (pairs: [number, number][]): boolean =>
    pairs.filter(([j]) => xNumeric.has(j)).length < xOpen.length &&
    pairs.filter(([, k]) => yNumeric.has(k)).length < yOpen.length;
  if (!leavesValues(shared))
    shared = shared.filter(([j, k]) => j === 0 && k === 0 && x.labels.length + y.labels.length === 0);
  if (shared.length === 0 && !x.claimed.has(0) && !y.claimed.has(0) && shareAxis(x.table, y.table))
    shared = [[0, 0]];
  if (shared.length === 0 && !x.claimed.has(0) && !y.claimed.has(0)) {
    const [fromY, fromX] = [
      y.labels.find((k) => startsWithKeysOf(x.table, y.table, k)),
      x.labels.find((j) => startsWithKeysOf(y.table, x.table, j)),
    ];
    shared = fromY !== undefined ? [[0, fromY]] : fromX !== undefined ? [[fromX, 0]] : [];
  }
  if (!leavesValues(shared)) return;
  x.labels = [...new Set([...x.labels, ...shared.map(([j]) => j)])];
  y.labels = [...new Set([...y.labels, ...shared.map(([, k]) => k)])];
}

/** Columns without a name are called by their place among the table's numbers, unless `given` names them all. */
function namesOf(
  draft: Draft,
  defaults: (count: number) => string[],
  given: readonly string[],
  field: string,
): string[] {
  const { open } = draft;
  const names = [...draft.table.columns];
  const isNaming =
    given.length === open.length &&
    open.every((j) => names[j] === "") &&
    !given.some((name) => name.includes("*") && defaults(open.length).some((other) => matches(name, other)));
  const repeat = isNaming ? firstRepeat(given) : undefined;
  if (repeat !== undefined)
    throw new InputError("invalid-request", `${field} names ${quote(repeat)} twice.`, field);
  (isNaming ? given : defaults(open.length)).forEach((name, place) => (names[open[place]] ||= name));
  return names;
}

function wholeSide(names: string[]): Side {
  return { labels: [], values: range(names.length), names };
}

/** A name that differs from exactly one column's, and only in case, means that column. */
function speller(names: readonly string[]): (name: string) => string {
  const known = new Set(names);
  return (name: string): string => {
    const alike = known.has(name)
      ? []
      : [...known].filter((other) => other.toLowerCase() === name.toLowerCase());
    return alike.length === 1 ? alike[0] : name;
  };
}

/** Without y or a `target` there are only features, as for a prediction. */
export function assignRoles({ X: xTable, y: yTable }: Tables, plan: Plan): Roles {
  const weightColumn = typeof plan.sampleWeight === "string" ? plan.sampleWeight : undefined;
  const namesColumns = plan.features ?? plan.target ?? plan.labels ?? weightColumn ?? plan.pair;
  if (xTable.header === "bare" && yTable?.header === "bare" && namesColumns === undefined) {
    // Two plain matrices leave nothing to work out, and a small fit takes less time than looking would.
    const [features, targets] = [
      defaultFeatureNames(xTable.columns.length),
      defaultTargetNames(yTable.columns.length),
    ];
    return { X: wholeSide(features), y: wholeSide(targets), notes: [] };
  }
  const everyName = [...xTable.columns, ...(yTable?.columns ?? [])];
  const spell = speller(everyName);
  const [features, targets] = [listOf(plan.features).map(spell), listOf(plan.target).map(spell)];
  const given = plan.labels === undefined ? undefined : listOf(plan.labels).map(spell);
  const weightName = weightColumn === undefined ? undefined : spell(weightColumn);
  const where = yTable ? `${xTable.name} or ${yTable.name}` : xTable.name;
  const unknown = given?.find((name) => !everyName.includes(name));
  if (unknown !== undefined) throw unknownName("labels", unknown, everyName, where);
  const weights = listOf(weightName);
  const x = new Draft(xTable, [...features, ...targets, ...weights], given);
  const y = yTable ? new Draft(yTable, [...targets, ...weights], given) : x;
  if (yTable && !given) addSharedKeys(x, y);
  const xNames = namesOf(x, defaultFeatureNames, features, "features");
  const yNames = yTable ? namesOf(y, defaultTargetNames, targets, "target") : xNames;

  let weight: Roles["weight"];
  if (weightName !== undefined) {
    const [source, names] = xNames.includes(weightName) ? (["X", xNames] as const) : (["y", yNames] as const);
    if (!names.includes(weightName)) throw unknownName("sampleWeight", weightName, everyName, where);
    weight = { source, column: names.indexOf(weightName) };
  }
  const pick = (
    draft: Draft,
    names: string[],
    patterns: readonly string[],
    field: string,
    taken: readonly string[],
  ): Side => {
    const { table, labels } = draft;
    const others = new Set(taken);
    const usable = new Set(draft.open.filter((j) => !others.has(names[j])));
    const reserved = new Set(range(names.length).filter((j) => !usable.has(j)));
    const values =
      patterns.length > 0 ? selectColumns(patterns, names, field, table.name, reserved) : [...usable];
    const chosen = values.map((j) => names[j]);
    if (values.length === 0)
      throw badFile(
        table.name,
        `no column of numbers is left for ${field === "target" ? "y" : "X"}. Its columns are ${quoteSome(names)}; check the \`delimiter\` and \`labels\`.`,
      );
    const repeat = firstRepeat(chosen);
    if (repeat !== undefined)
      throw badFile(table.name, `two columns are called ${quote(repeat)}. Rename one.`);
    return { labels: labels.sort((a, b) => a - b), values, names: chosen };
  };
  const ySide = yTable || plan.target ? pick(y, yNames, targets, "target", weights) : wholeSide([]);
  const leaked = plan.target ? ySide.names : [];
  // A list that names the columns names the target and the weight too.
  const others = [...weights, ...leaked.filter((name) => !yTable || !isDefaultName(name))];
  const isNaming = xTable.columns.every((name) => name === "") && features.length === x.open.length;
  const xSide = pick(
    x,
    xNames,
    isNaming ? features.filter((name) => !others.includes(name)) : features,
    "features",
    others,
  );
  const both = yTable ? undefined : xSide.names.find((name) => leaked.includes(name));
  if (both !== undefined)
    throw new InputError("invalid-request", `${quote(both)} is both a feature and a target.`, "features");
  const notes = [
    ...(features.length > 0 ? [] : labelNotes(xTable, xSide, "features", yTable)),
    ...(yTable && targets.length === 0 ? labelNotes(yTable, ySide, "target", xTable) : []),
  ];
  return { X: xSide, y: ySide, weight, keys: yTable && findKeys(x, y, plan), notes };
}

/** What a user could not take for granted: numbers, or words amid the features, that were left out. */
function labelNotes(table: Table, { labels }: Side, field: string, other: Table | undefined): string[] {
  const surprising = labels.filter(
    (j, place) =>
      !table.index?.includes(j) &&
      table.columns[j] !== "" &&
      !(j === 0 && other?.columns[0] === table.columns[0]) &&
      (j > place || !holdsWords(table, j)),
  );
  if (surprising.length === 0) return [];
  return [
    `Read ${quoteSome(surprising.map((j) => table.columns[j]))} in ${table.name} as row labels. To fit a column of numbers, name it in \`${field}\`.`,
  ];
}
