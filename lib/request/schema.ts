// The request's options: their types, their checks and their OpenAPI description, from one source.
import * as z from "zod";
import { InputError } from "../base/errors.js";
import { quote, suggest } from "../base/text.js";
import { isRecord } from "../base/values.js";

const nonnegative = z.number().min(0);
const names = z.union([z.string(), z.array(z.string()).min(1)], "expected a column name or a list of them");
const bound = z.number().nullable();
const bounds = z.union(
  [bound, z.array(bound), z.record(z.string(), bound)],
  "expected a number, one per feature, or numbers by feature name",
);

const constraint = z.strictObject({
  coef: z.union(
    [z.array(z.number()), z.record(z.string(), z.number())],
    "expected one number per feature, or numbers by feature name",
  ),
  min: bound.optional(),
  max: bound.optional(),
});

export const optionsSchema = z
  .strictObject({
    version: z.literal(1).describe("Of the request format."),
    model: z.enum(["linear", "ridge", "lasso", "elasticNet"]).describe("Default linear."),
    alpha: z
      .union(
        [nonnegative, z.array(nonnegative), z.enum(["cv", "gcv"])],
        'expected a number of 0 or more, one per feature, "cv" or "gcv"',
      )
      .describe("The penalty's strength, squared for ridge. Default 1."),
    alphas: z.array(nonnegative).min(1).max(10_000).describe("The grid of a path or of cross-validation."),
    l1Ratio: nonnegative.max(1).describe("The elastic net's share of L1. Default 0.5."),
    fitIntercept: z.boolean(),
    standardize: z.boolean().describe("Penalise as if each feature had unit variance."),
    target: names.describe("Columns to explain: names or * patterns."),
    features: names.describe("Columns to explain them with: names or * patterns."),
    labels: z
      .union([z.string(), z.array(z.string())], "expected a column name or a list of them")
      .describe("Columns that name the rows."),
    pair: z.enum(["label", "position"]).describe("How rows of X meet rows of y."),
    missing: z.enum(["error", "drop"]),
    interpolate: z.boolean().describe("Put curves on the grid of the first y."),
    range: z.array(bound).length(2).describe("Keep rows whose numeric label lies in [from, to]."),
    free: z
      .array(z.union([z.string(), z.int().min(0)], "expected a feature's name or 0-based index"))
      .describe("Features allowed either sign."),
    lower: bounds.describe("Default 0; null for none."),
    upper: bounds.describe("Default none."),
    sumToOne: z.boolean(),
    constraints: z.array(constraint).max(2000).describe("min <= coef . x <= max"),
    maxFeatures: z.int().min(1).describe("The best fit with at most this many nonzero coefficients."),
    folds: z
      .union(
        [z.int().min(2).max(1000), z.array(z.int().min(0).max(999))],
        "expected 2 to 1000 folds, or each row's 0-based fold",
      )
      .describe('For alpha: "cv". Default 5.'),
    timeOrdered: z.boolean().describe("Test each fold on a fit to the rows before it."),
    bootstrap: z.int().min(0).max(100_000).describe("Number of draws."),
    level: z.number().gt(0).lt(1).describe("Of bootstrap intervals. Default 0.95."),
    seed: z.int().describe("For folds and draws. Default 0."),
    solver: z.enum(["auto", "quadprog"]),
    timeLimit: z.number().positive().describe("Seconds."),
    output: z.string().min(1).describe("Where to write the result: .json, .csv or .npy."),
  })
  .partial();

export type Options = z.infer<typeof optionsSchema>;

/** These can be large, so they are checked where they are copied. */
const DATA_FIELDS: readonly string[] = ["X", "y", "sampleWeight"];

export interface ParsedRequest {
  X: unknown;
  y: unknown;
  sampleWeight: unknown;
  options: Options;
}

export function parseRequest(request: unknown): ParsedRequest {
  if (!isRecord(request)) {
    throw new InputError(
      "invalid-request",
      `A request is an object such as { X, y }, not ${quote(request)}.`,
    );
  }
  const { X, y, sampleWeight, ...rest } = request;
  for (const field in rest) rest[field] = asJson(rest[field], field);
  const options = parseWith(optionsSchema, rest, "", DATA_FIELDS);
  if (X === undefined) throw new InputError("invalid-request", "X is missing. Give the design matrix.", "X");
  return { X, y, sampleWeight, options };
}

/** Programs may also use typed arrays, and an infinity where JSON has null. */
function asJson(value: unknown, field: string): unknown {
  if (value === (field === "lower" || field === "min" ? -Infinity : Infinity)) {
    return ["lower", "upper", "min", "max"].includes(field) ? null : value;
  }
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return Array.from(value as unknown[], (entry) => (Array.isArray(entry) ? entry : asJson(entry, field)));
  }
  if (!isRecord(value)) return value;
  const nested = ([key, entry]: [string, unknown]): [string, unknown] => [
    key,
    isRecord(entry) ? entry : asJson(entry, field === "constraints" ? key : field),
  ];
  return Object.fromEntries(Object.entries(value).map(nested));
}

/** Parses, or throws an error that names the first faulty field. */
export function parseWith<Schema extends z.ZodObject>(
  schema: Schema,
  value: unknown,
  prefix: string,
  otherFields: readonly string[] = [],
): z.infer<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const steps = issue.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  const place = (prefix + steps.join("")).replace(/^\./, "");
  if (issue.code === "unrecognized_keys") {
    const [key] = issue.keys;
    const nested = issue.path[0] === "constraints" ? Object.keys(constraint.shape) : [];
    const known = steps.length > 0 ? nested : [...Object.keys(schema.shape), ...otherFields];
    const message = `Unknown field ${quote(key)}${place && ` in ${place}`}.${suggest(key, known)}`;
    throw new InputError("invalid-request", message, key);
  }
  const found = issue.path.reduce(
    (inner, step) => (inner as Record<PropertyKey, unknown> | undefined)?.[step],
    value,
  );
  const expected = issue.message.replace(/^[A-Z][a-z ]+: /, "").replace(/, received .*/, "");
  const hint =
    issue.code === "invalid_value" && typeof found === "string"
      ? suggest(found, issue.values.map(String))
      : "";
  throw new InputError(
    "invalid-request",
    `${place} is ${quote(found)}: ${expected}.${hint}`,
    prefix || String(issue.path[0]),
  );
}
