import { quoteSome } from "./text.js";

/** A result has one entry for each target or, with `groupBy`, for each group and target. */
export interface Entries {
  targets: readonly string[];
  groups?: readonly Record<string, string>[];
}

/** For people to read: "sales", or "sales (east, 9)". */
export function entryNames({ targets, groups }: Entries): readonly string[] {
  return groups ? targets.map((target, t) => `${target} (${Object.values(groups[t]).join(", ")})`) : targets;
}

/** Names the entries at `places`, for one note about them all: "every target", or the first few. */
export function nameEntries(names: readonly string[], places: readonly number[]): string {
  if (places.length > 1 && places.length === names.length) return "every target";
  return quoteSome(
    places.map((place) => names[place]),
    3,
  );
}
