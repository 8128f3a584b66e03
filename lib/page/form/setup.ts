// The files and settings on the page, and the request that they stand for.
import { InputError } from "../../base/errors.js";
import { isRecord } from "../../base/values.js";
import { FIELDS, withTexts } from "../../request/fields.js";
import { planRequest } from "../../request/plan.js";
import { readSourceSpec } from "../../request/source-options.js";
import { type Texts, fieldOf, textOf } from "./texts.js";

export type Side = "X" | "y";

export interface Setup extends Record<Side, readonly File[]> {
  texts: Texts;
}

export const EMPTY_SETUP: Setup = { X: [], y: [], texts: {} };

export function filesOf({ X, y }: Setup): File[] {
  return [...X, ...y];
}

/** Without those of a y that is not there. */
export function activeTexts({ y, texts }: Setup): [flag: string, text: string][] {
  return Object.entries(texts).filter(([flag]) => y.length > 0 || fieldOf(flag).source !== "y");
}

/** As model.json holds it. */
export function requestOf(setup: Setup): Record<string, unknown> {
  const pathOf = (files: readonly File[]): string | string[] =>
    files.length === 1 ? files[0].name : files.map(({ name }) => name);
  const { X, y, texts } = setup;
  const sources = y.length > 0 ? { X: pathOf(X), y: pathOf(y) } : { [texts.kernel ? "y" : "X"]: pathOf(X) };
  return withTexts(sources, new Map(activeTexts(setup).map(([flag, text]) => [flag, [text]])));
}

/** The settings of a model.json, with those of `files` that it names. */
export function setupOf(request: unknown, files: readonly File[]): Setup {
  const { plan, X, y } = planRequest(request, false);
  const specs = { X: readSourceSpec(X, "X"), y: y === undefined ? undefined : readSourceSpec(y, "y") };
  const find = (path: string): File => {
    const file = files.find(({ name }) => name === path.split("/").at(-1));
    if (file) return file;
    throw new InputError("not-found", `The model reads "${path}". Add that file together with the model.`);
  };
  const options: Record<string, unknown> = { ...plan.settings, sampleWeight: plan.sampleWeight };
  const texts = FIELDS.filter(({ option }) => option.topic !== "request").flatMap(
    ({ flag, name, source }) => {
      const holder: unknown = source ? specs[source] : options;
      const value = isRecord(holder) ? holder[name] : undefined;
      return value === undefined ? [] : [[flag, textOf(flag, value)] as const];
    },
  );
  return {
    X: [specs.X.path].flat().map(find),
    y: [specs.y?.path ?? []].flat().map(find),
    texts: Object.fromEntries(texts),
  };
}

/** Each file takes its reading options along. Roles were chosen for the other order, so they go. */
export function swapped({ X, y, texts }: Setup): Setup {
  const entries = Object.entries(texts)
    .filter(([flag]) => !["target", "features", "exclude"].includes(flag))
    .map(([flag, text]) => {
      const { source } = fieldOf(flag);
      return [source === "X" ? `y-${flag}` : source === "y" ? flag.slice(2) : flag, text] as const;
    });
  return { X: y, y: X, texts: Object.fromEntries(entries) };
}

/** The table that is left becomes the first. */
export function without(setup: Setup, side: Side): Setup {
  const { X, texts } = side === "X" ? swapped(setup) : setup;
  const kept = Object.entries(texts).filter(([flag]) => fieldOf(flag).source !== "y" && flag !== "target");
  return { X, y: [], texts: Object.fromEntries(kept) };
}
