import { largest } from "../base/numbers.js";
import { plural, quoteSome } from "../base/text.js";
import type { Dataset } from "../dataset/dataset.js";
import { withRowsUsed } from "../dataset/reading.js";
import type { Plan } from "../request/plan.js";
import { STATUSES, type Status } from "../solve/types.js";
import { alphaNotes } from "./alpha-notes.js";
import { type Analysis, ILL_CONDITIONED, fixedAlpha } from "./analysis.js";
import { bestAlpha } from "./cross-validation.js";
import type { FitResult } from "./result-schema.js";
import { TIME_LIMIT, UNKNOWN, countMethods, toList, toRows } from "./solutions.js";

/** What a result needs to know of the data. */
export interface Description extends Omit<Dataset, "targetSets"> {
  /** For each target, where rows with gaps were dropped. */
  rowsDropped?: number[];
}

export function descriptionOf(
  { features, targets, rows, notes, reading, interpolatedAt, targetSets }: Dataset,
  { missing }: Plan,
): Description {
  if (missing !== "drop") return { features, targets, rows, notes, reading, interpolatedAt };
  const rowsDropped = new Array<number>(targets.length);
  for (const targetSet of targetSets)
    for (const t of targetSet.targets) rowsDropped[t] = rows - targetSet.rows;
  return { features, targets, rows, notes, reading, interpolatedAt, rowsDropped };
}

/** The worst status, the targets that are not optimal, and a note on them. */
export function verdict(
  statuses: ArrayLike<number>,
  targets: readonly string[],
): { status: Status; notOptimal?: string[]; notes: string[] } {
  let worst = 0;
  for (let t = 0; t < statuses.length; t++) worst = Math.max(worst, statuses[t]);
  if (worst === 0) return { status: "optimal", notes: [] };
  const notOptimal = targets.filter((_, t) => statuses[t] > 0);
  const status = STATUSES[worst];
  return {
    status,
    notOptimal,
    notes: [`Not optimal (${status}) for ${quoteSome(notOptimal)}: these are the best coefficients found.`],
  };
}

/** The rows that some target used, and a note on the others. */
export function rowsUsed({ rows, rowsDropped }: Description): { rows: number; notes: string[] } {
  if (!rowsDropped?.some((count) => count > 0)) return { rows, notes: [] };
  const [least, most] = [Math.min, Math.max].map((pick) => rowsDropped.reduce((a, b) => pick(a, b)));
  const count = least === most ? plural(most, "row") : `${least} to ${most} rows per target`;
  return { rows: rows - least, notes: [`Dropped ${count} with a missing or bad cell, out of ${rows}.`] };
}

const shares = new WeakMap<number[][], number[][]>();
/** As large as `coef`, so it is worked out when first read. One getter for all results keeps them one shape. */
const SHARE: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: FitResult): number[][] | undefined {
    if (!shares.has(this.coef)) shares.set(this.coef, this.coef.map(sharesOf));
    return shares.get(this.coef);
  },
};

export function buildResult(description: Description, plan: Plan, analysis: Analysis): FitResult {
  const { features, targets, rowsDropped } = description;
  const { solutions, errorCurves, searches } = analysis;
  const spreads = isCutShort(analysis.spreads) ? undefined : analysis.spreads;
  const { status, notOptimal, notes } = verdict(solutions.status, targets);
  const used = rowsUsed(description);
  const alpha = fixedAlpha(plan);
  const coef = toRows(solutions.coef, features.length);
  const result = {
    version: 1,
    model: plan.model,
    status,
    rows: used.rows,
    features,
    targets,
    coef,
    intercept: toList(solutions.intercept),
    alpha: errorCurves ? errorCurves.map(bestAlpha) : new Array<typeof alpha>(targets.length).fill(alpha),
    objective: toList(solutions.objective),
    residualNorm: toList(solutions.residualNorm),
    r2: toList(solutions.r2),
    cosine: toList(solutions.cosine),
    kktResidual: toList(solutions.kktResidual),
    unique: uniquenessOf(solutions.unique),
    solvedBy: countMethods(solutions),
    notes: [
      ...notes,
      ...description.notes,
      ...used.notes,
      ...plan.notes,
      ...analysisNotes(description, analysis),
      ...alphaNotes(plan, targets, errorCurves),
    ],
    settings: plan.settings,
    reading: withRowsUsed(description.reading, used.rows),
  } satisfies Omit<FitResult, "share"> as FitResult;
  Object.defineProperty(result, "share", SHARE);
  if (description.interpolatedAt) result.interpolatedAt = description.interpolatedAt;
  if (notOptimal) result.notOptimal = notOptimal;
  if (rowsDropped) result.rowsDropped = rowsDropped;
  if (searches) result.subsetSearch = searches;
  if (errorCurves && !isCutShort(errorCurves)) {
    result.cv = {
      alphas: errorCurves.map(({ alphas }) => alphas),
      error: errorCurves.map(({ error }) => error),
    };
    if (plan.alpha === "cv")
      result.cv.standardError = errorCurves.map(({ standardError = [] }) => standardError);
  }
  if (spreads) {
    result.interval = {
      level: plan.level,
      lower: spreads.map(({ lower }) => lower),
      upper: spreads.map(({ upper }) => upper),
    };
    result.selectionFrequency = spreads.map(({ selected }) => selected);
  }
  return result;
}

/** Draws or folds that never ran would read as results. */
function isCutShort(parts: readonly { status: number }[] | undefined): boolean {
  return parts?.some(({ status }) => status === TIME_LIMIT) ?? false;
}

function uniquenessOf(codes: Float64Array): (boolean | null)[] {
  const flags = new Array<boolean | null>(codes.length).fill(true);
  for (let t = 0; t < codes.length; t++) if (codes[t] !== 1) flags[t] = codes[t] === UNKNOWN ? null : false;
  return flags;
}

function sharesOf(coef: number[]): number[] {
  const total = coef.reduce((sum, value) => sum + Math.abs(value), 0);
  return coef.map((value) => (total > 0 ? Math.abs(value) / total : 0));
}

function analysisNotes(
  { features, targets }: Description,
  { solutions, diagnosis, errorCurves, spreads, searches }: Analysis,
): string[] {
  const notes: string[] = [];
  const note = (applies: (t: number) => boolean, write: (names: string) => string): void => {
    const names: string[] = [];
    for (let t = 0; t < targets.length; t++) if (applies(t)) names.push(targets[t]);
    if (names.length > 0)
      notes.push(
        write(names.length === targets.length && names.length > 1 ? "every target" : quoteSome(names, 3)),
      );
  };
  const { unique, condition, status } = solutions;
  const isPlain = !errorCurves && !spreads && !searches && !unique.includes(0) && !unique.includes(UNKNOWN);
  if (isPlain && !(largest(condition) > ILL_CONDITIONED)) return notes;
  const facts = diagnosis
    ? ` X has rank ${diagnosis.rank} for ${plural(features.length, "feature")}, and its condition number is ${diagnosis.condition < Infinity ? diagnosis.condition.toExponential(1) : "infinite"}.`
    : "";
  note(
    (t) => unique[t] === 0,
    (names) =>
      `The answer is not unique for ${names}: other coefficients fit equally well.${facts} Ridge gives one answer.`,
  );
  note(
    (t) => unique[t] === UNKNOWN && status[t] === 0,
    (names) => `Too many features tie or are in use for ${names} to tell whether the answer is unique.`,
  );
  note(
    (t) => unique[t] !== 0 && condition[t] > ILL_CONDITIONED,
    (names) =>
      `The coefficients are ill-determined for ${names}: a tiny change in the data can move them far.${facts} Ridge steadies them.`,
  );
  if (searches) {
    note(
      (t) => searches[t] === "heuristic",
      (names) =>
        `The subset for ${names} comes from a heuristic: there were too many to rule out a better one.`,
    );
  }
  if (isCutShort(spreads)) notes.push("Time ran out during the bootstrap, so there are no intervals.");
  if (isCutShort(errorCurves))
    notes.push("Time ran out while choosing alpha, so alpha and the coefficients mean little.");
  return notes;
}
