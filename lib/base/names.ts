import { InputError } from "./errors.js";
import { range } from "./numbers.js";
import { quote, quoteSome, suggest } from "./text.js";

/** This many default names (x1, x2, ...) are cached, since building the strings would slow a small fit. */
const KEPT_NAMES: number = 4096;
const keptNames: Record<"x" | "y", string[]> = { x: [], y: [] };

function numbered(prefix: "x" | "y", count: number): string[] {
  const kept = keptNames[prefix];
  while (kept.length < Math.min(count, KEPT_NAMES)) kept.push(prefix + (kept.length + 1));
  const names = kept.slice(0, count);
  while (names.length < count) names.push(prefix + (names.length + 1));
  return names;
}

export function defaultFeatureNames(count: number): string[] {
  return numbered("x", count);
}

export function defaultTargetNames(count: number): string[] {
  return count === 1 ? ["y"] : numbered("y", count);
}

export function listOf(names: string | readonly string[] | undefined): readonly string[] {
  return typeof names === "string" ? [names] : (names ?? []);
}

/** Whether `name` fits a pattern in which each * stands for any text. */
export function matches(pattern: string, name: string): boolean {
  const [head, ...pieces] = pattern.split("*");
  const tail = pieces.pop();
  if (tail === undefined) return name === head;
  let position = head.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.startsWith(head) && name.endsWith(tail) && position <= name.length - tail.length;
}

export function unknownName(
  field: string,
  name: string,
  names: readonly string[],
  where: string,
): InputError {
  const hint = suggest(name, names) || ` It has ${quoteSome(names, 8)}.`;
  return new InputError(
    "invalid-request",
    `${field}: nothing in ${where} is called ${quote(name)}.${hint}`,
    field,
  );
}

/**
 * Returns a function that finds the columns which a name or a pattern picks. Patterns skip `reserved`
 * columns.
 */
export function columnSelector(
  names: readonly string[],
  field: string,
  where: string,
  reserved?: ReadonlySet<number>,
): (pattern: string) => number[] {
  const places = new Map<string, number[]>();
  names.forEach((name, j) => places.get(name)?.push(j) ?? places.set(name, [j]));
  return (pattern: string): number[] => {
    const found =
      places.get(pattern) ??
      range(names.length).filter((j) => !reserved?.has(j) && matches(pattern, names[j]));
    if (found.length === 0) throw unknownName(field, pattern, names, where);
    return found;
  };
}

/** The columns that names and patterns pick, in their order. */
export function selectColumns(
  patterns: readonly string[],
  ...among: Parameters<typeof columnSelector>
): number[] {
  return [...new Set(patterns.flatMap(columnSelector(...among)))];
}

export function firstRepeat(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

/**
 * Turns values keyed by name or pattern into one value for each feature. An exact name wins over a pattern,
 * whichever comes first.
 */
export function valuesByName<Value>(
  named: Record<string, Value>,
  features: readonly string[],
  field: string,
): (Value | undefined)[] {
  const values = new Array<Value | undefined>(features.length).fill(undefined);
  const known = new Set(features);
  const entries = Object.entries(named).sort(([a], [b]) => Number(known.has(a)) - Number(known.has(b)));
  const select = columnSelector(features, field, "the features");
  for (const [name, value] of entries) for (const j of select(name)) values[j] = value;
  return values;
}
