// Turns a click on a column's role into the options that say the same.
import type { ColumnReading, Reading } from "../../dataset/reading-schema.js";
import type { Side } from "./setup.js";
import { type Texts, standsFor, textOf, withChanges } from "./texts.js";

export type Role = ColumnReading["role"];

export const ROLE_NAMES: Record<Role, string> = {
  feature: "Feature",
  target: "Target",
  key: "Key",
  label: "Label",
  group: "Group",
  categorical: "Category",
  weight: "Weight",
  unused: "Left out",
};

/** The roles that an option can give this column, with the one that it has. */
export function rolesFor(
  { name, role }: ColumnReading,
  side: Side,
  reading: Partial<Reading>,
  texts: Texts,
): Role[] {
  const [hasY, hasHeader] = [!!reading.y, !!reading[side]?.header];
  if (name === "") return [role];
  const hasFeatures = side === "X" && !texts.kernel;
  const [own, other] = (side === "X" ? [reading.X, reading.y] : [reading.y, reading.X]).map(
    (source) => source?.columns ?? [],
  );
  // With no target named, every column of y would be one again.
  if (side === "y" && role === "target" && !own.some((each) => each.role === role && each.name !== name))
    return [role];
  // `labels` holds for both tables, so a key that both have can only give way to another that both have.
  const namesake = other.find((each) => each.name === name);
  const canPair = namesake
    ? namesake.role !== "target"
    : !other.some((key) => key.role === "key" && own.some((each) => each.name === key.name));
  // An option that names a column of both tables means the one in X.
  const isReachable = side === "X" || !namesake;
  const isPossible: Record<Role, boolean> = {
    feature: hasFeatures,
    target: side === "y" || !hasY,
    key: hasY && hasHeader && canPair,
    // Where the tables share a label, it pairs their rows.
    label: hasHeader && role !== "key",
    group: hasHeader && isReachable,
    categorical: hasFeatures && hasHeader,
    // A name such as 2024 would be read as a weight for every row.
    weight: isReachable && standsFor("sample-weight", name, name) && !texts["sample-weight"],
    // A label is not fitted as it is.
    unused: role !== "label" && role !== "key",
  };
  return (Object.keys(ROLE_NAMES) as Role[]).filter((each) => each === role || isPossible[each]);
}

/** `pending` has earlier clicks, which `texts` holds but the reading does not show yet. */
export function withRole(
  texts: Texts,
  reading: Partial<Reading>,
  side: Side,
  column: ColumnReading,
  role: Role,
  pending: ReadonlyMap<ColumnReading, Role> = new Map(),
): Texts {
  const { name } = column;
  const old = pending.get(column) ?? column.role;
  const roleOf = (other: ColumnReading): Role =>
    other === column ? role : (pending.get(other) ?? other.role);
  const named = (sides: readonly Side[], ...roles: Role[]): string[] => [
    ...new Set(
      sides
        .flatMap((own) => reading[own]?.columns ?? [])
        .filter((other) => other.name !== "" && other.position && roles.includes(roleOf(other)))
        .map((other) => other.name),
    ),
  ];
  const changes: Record<string, string> = {};
  const list = (flag: string, names: readonly string[]): void => {
    changes[flag] = names.length > 0 ? textOf(flag, names) : "";
  };
  const touches = (...roles: Role[]): boolean => roles.includes(old) || roles.includes(role);
  const wasLabel = old === "label" || old === "key";

  if (touches("group")) list("group-by", named(["X", "y"], "group"));
  if (touches("categorical")) list("categorical", named(["X", "y"], "categorical"));
  if (touches("weight")) changes["sample-weight"] = role === "weight" ? name : "";

  // A new key takes the place of the old ones, except in the other table if that has no column of its name.
  const other: Side = side === "X" ? "y" : "X";
  const isShared = reading[other]?.columns.some((each) => each.name === name);
  if (role === "key") {
    list("labels", [name, ...(isShared ? [] : named([other], "key"))]);
    changes.pair = "label";
  } else if (role === "label" || (wasLabel && texts.labels))
    list("labels", named(["X", "y"], "label", "key"));

  // Once `labels` is given, other labels that hold numbers would be fitted unless the fitted columns are named.
  const listsFitted = "labels" in changes;
  if (touches("target") || (reading.y && (listsFitted || (side === "y" && role === "unused"))))
    list("target", named(reading.y ? ["y"] : ["X"], "target"));
  if (texts.kernel) return withChanges(texts, changes);

  // A column may look like a label, and then only `features` makes it a feature.
  if (listsFitted || texts.features || role === "feature") list("features", named(["X"], "feature"));
  const listsFeatures = Boolean(changes.features ?? texts.features);
  if (touches("unused") || changes.features === "")
    list("exclude", listsFeatures ? [] : named(["X"], "unused"));
  return withChanges(texts, changes);
}
