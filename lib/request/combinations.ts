// Options that do not go together, or have no effect. Neither needs any data.
import { InputError } from "../base/errors.js";
import type { Options } from "./options.js";

export function refuse(field: string, message: string): never {
  throw new InputError("unsupported", message, field);
}

export function checkCombination(options: Options, isPath: boolean): void {
  const { model, alpha, maxFeatures } = options;
  const choice = "ridge, lasso or elasticNet";
  if (isPath) {
    if (model === undefined || model === "linear")
      refuse("model", `A path needs a penalty. Set model to ${choice}.`);
    const field = (["alpha", "maxFeatures", "bootstrap", "folds", "timeOrdered"] as const).find(
      (name) => options[name],
    );
    if (field) refuse(field, `A path takes \`alphas\` and no \`${field}\`. Leave it out, or use fit.`);
    return;
  }
  if (alpha && (model === undefined || (model === "linear" && typeof alpha === "string"))) {
    refuse("alpha", `alpha is set, but the linear model has no penalty. Set model to ${choice}.`);
  }
  if (alpha === "gcv" && (model !== "ridge" || options.constraints?.length)) {
    refuse("alpha", 'alpha: "gcv" is for ridge without `constraints`. Use alpha: "cv".');
  }
  if (options.alphas && typeof alpha !== "string")
    refuse("alphas", '`alphas` is the grid of a path or of alpha: "cv". For one fit, set `alpha`.');
  const foldField = (["folds", "timeOrdered"] as const).find((name) => options[name]);
  if (foldField && alpha !== "cv") refuse(foldField, `\`${foldField}\` needs alpha: "cv".`);
  if (maxFeatures && typeof alpha === "string")
    refuse("maxFeatures", "`maxFeatures` needs a fixed alpha. Choose alpha first, then the subset.");
  if (maxFeatures && (options.constraints?.length || options.solver === "quadprog")) {
    refuse(
      "maxFeatures",
      '`maxFeatures` works with bounds and sumToOne, but not with `constraints` or solver: "quadprog".',
    );
  }
}

/** Released programs may pass these, so they are noted and not refused. */
export function idleOptionNotes(options: Options, hasY: boolean): string[] {
  const { model = "linear", alpha, l1Ratio, bootstrap, level, seed, standardize, pair } = options;
  const notes: string[] = [];
  if (model === "linear" && alpha) notes.push("alpha has no effect on the linear model.");
  if (model === "linear" && standardize) notes.push("standardize has no effect on the linear model.");
  if (model !== "elasticNet" && l1Ratio !== undefined)
    notes.push(`l1Ratio has no effect on the ${model} model.`);
  if (level !== undefined && !bootstrap) notes.push("level has no effect without bootstrap.");
  if (seed !== undefined && !bootstrap && alpha !== "cv")
    notes.push('seed has no effect without bootstrap or alpha: "cv".');
  if (pair && !hasY) notes.push("pair has no effect where one table holds both X and y.");
  return notes;
}
