// Options as a spec: defaults filled in, names resolved, and combinations checked.
import { InputError } from "../base/errors.js";
import { selectColumns, unknownName } from "../base/names.js";
import { EPSILON, sum } from "../base/numbers.js";
import { quote } from "../base/text.js";
import type { Options } from "../request/schema.js";
import type { Constraint, Spec } from "./types.js";

function refuse(field: string, message: string): never {
  throw new InputError("unsupported", message, field);
}

/** Needs no data, so it can run before any is read. */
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

export function buildSpec(options: Options, features: readonly string[], deadline: number): Spec {
  const lower = perFeature(options.lower, features, "lower", 0, -Infinity);
  const upper = perFeature(options.upper, features, "upper", Infinity, Infinity);
  for (const entry of options.free ?? []) {
    if (typeof entry === "number" && entry >= features.length) {
      throw new InputError(
        "invalid-request",
        `free: ${entry} is past the last feature, ${features.length - 1}. Indexes start at 0.`,
        "free",
      );
    }
    for (const j of typeof entry === "number"
      ? [entry]
      : selectColumns([entry], features, "free", "the features")) {
      // A bound below zero that the caller also gave still holds.
      if (lower[j] >= 0) lower[j] = -Infinity;
    }
  }
  if (Array.isArray(options.alpha)) checkLength(options.alpha, features, "alpha");
  const spec: Spec = {
    model: options.model ?? "linear",
    l1Ratio: options.l1Ratio ?? 0.5,
    intercept: options.fitIntercept ?? false,
    standardize: options.standardize ?? false,
    lower,
    upper,
    sumToOne: options.sumToOne ?? false,
    constraints: (options.constraints ?? []).map((constraint, i) =>
      readConstraint(constraint, features, `constraints[${i}]`),
    ),
    solver: options.solver ?? "auto",
    deadline:
      options.timeLimit === undefined ? deadline : Math.min(deadline, Date.now() + 1000 * options.timeLimit),
  };
  checkFeasible(spec, features);
  if (
    options.alpha === "cv" &&
    spec.model === "lasso" &&
    spec.sumToOne &&
    !spec.standardize &&
    lower.every((bound) => bound >= 0)
  ) {
    refuse(
      "alpha",
      "Under sumToOne the lasso's penalty is constant, so there is no alpha to choose. Use ridge, or maxFeatures.",
    );
  }
  return spec;
}

function checkLength(values: readonly unknown[], features: readonly string[], field: string): void {
  if (values.length === features.length) return;
  throw new InputError(
    "size-mismatch",
    `${field} has ${values.length} entries, but there are ${features.length} features.`,
    field,
  );
}

function perFeature(
  value: Options["lower"],
  features: readonly string[],
  field: string,
  unset: number,
  none: number,
): number[] {
  const values = features.map(() => unset);
  if (value === undefined) return values;
  if (value === null || typeof value === "number") return values.fill(value ?? none);
  if (Array.isArray(value)) {
    checkLength(value, features, field);
    return value.map((entry) => entry ?? none);
  }
  for (const [name, entry] of Object.entries(value)) {
    const j = features.indexOf(name);
    if (j < 0) throw unknownName(field, name, features, "the features");
    values[j] = entry ?? none;
  }
  return values;
}

function readConstraint(
  given: NonNullable<Options["constraints"]>[number],
  features: readonly string[],
  field: string,
): Constraint {
  const row = Float64Array.from(perFeature(given.coef, features, `${field}.coef`, 0, 0));
  const [min, max] = [given.min ?? -Infinity, given.max ?? Infinity];
  if ((min === -Infinity && max === Infinity) || row.every((entry) => entry === 0)) {
    throw new InputError(
      "invalid-request",
      `${field} needs a nonzero coef, and a min, a max or both.`,
      "constraints",
    );
  }
  if (min > max)
    throw new InputError("infeasible", `${field} is infeasible: its min is above its max.`, "constraints");
  return { row, min, max };
}

/** Bounds such as ten times 0.1 miss one by rounding alone. */
export function canReach(total: number, least: number, most: number, count: number): boolean {
  const rounding = Math.min(count, 256) * EPSILON * total;
  return least <= total + rounding && most >= total - rounding;
}

function checkFeasible({ lower, upper, sumToOne }: Spec, features: readonly string[]): void {
  const j = lower.findIndex((bound, i) => bound > upper[i]);
  if (j >= 0) {
    const message = `The bounds of ${quote(features[j])} are infeasible: lower ${lower[j]} is above upper ${upper[j]}.`;
    throw new InputError("infeasible", message, "lower");
  }
  if (sumToOne && !canReach(1, sum(lower), sum(upper), features.length)) {
    const message = `sumToOne is infeasible: the bounds allow sums from ${sum(lower)} to ${sum(upper)}.`;
    throw new InputError("infeasible", message, "sumToOne");
  }
}
