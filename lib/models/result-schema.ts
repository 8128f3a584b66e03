// The documents that users get. Their types, OpenAPI and the check of a stored result all come from here.
import * as z from "zod";
import { InputError } from "../base/errors.js";
import { readingSchema } from "../dataset/reading-schema.js";
import { OPTIONS } from "../request/options.js";
import type { Settings } from "../request/plan.js";
import { checked } from "../request/validate.js";
import { METHOD_NAMES, STATUSES } from "../solve/types.js";

const names = z.array(z.string());
const numbers = z.array(z.number());
const table = z.array(numbers);

const heading = z.object({
  version: z.literal(1),
  model: OPTIONS.model.schema,
  status: z.enum(STATUSES),
  rows: z.int(),
  features: names,
  targets: names,
  notes: names,
  notOptimal: names.optional(),
  solvedBy: z
    .partialRecord(z.enum(METHOD_NAMES), z.int())
    .optional()
    .describe("How many fits each method finished. Absent from results of release 0.1.0."),
  reading: readingSchema.optional().describe("Absent from results of release 0.1.0."),
  interpolatedAt: numbers.optional().describe("With `interpolate`: the points of the common grid."),
});

/** Every list has one entry per target. docs/api.md describes each field. */
export const resultSchema = heading.extend({
  coef: table,
  intercept: numbers,
  alpha: z.array(z.union([z.number(), numbers])),
  objective: numbers,
  residualNorm: numbers,
  r2: numbers,
  cosine: numbers,
  share: table,
  kktResidual: numbers,
  unique: z.array(z.boolean().nullable()),
  settings: z.custom<Settings>().meta({ type: "object", description: "The request's options." }),
  rowsDropped: numbers.optional(),
  subsetSearch: z.array(z.enum(["exact", "heuristic"])).optional(),
  cv: z.object({ alphas: table, error: table, standardError: table.optional() }).optional(),
  interval: z.object({ level: z.number(), lower: table, upper: table }).optional(),
  selectionFrequency: table.optional(),
});

/** Each table is indexed by alpha, then by target. */
export const pathResultSchema = heading.extend({
  alphas: numbers,
  coef: z.array(table),
  intercept: table,
  objective: table,
  r2: table,
  kktResidual: table,
});

export const predictionSchema = z.object({
  version: z.literal(1),
  targets: names,
  prediction: table.describe("Rows x targets."),
  labels: names.optional(),
  notes: names.optional(),
});

export type FitResult = z.infer<typeof resultSchema>;
export type PathResult = z.infer<typeof pathResultSchema>;
export type Prediction = z.infer<typeof predictionSchema>;

const neededToPredict = resultSchema.pick({
  version: true,
  features: true,
  targets: true,
  coef: true,
  intercept: true,
  reading: true,
  interpolatedAt: true,
});

/** Checks what prediction relies on in a stored result. */
export function readResult(document: unknown): FitResult {
  const { features, targets, coef, intercept } = checked(neededToPredict, document, "result");
  if (
    coef.length === targets.length &&
    intercept.length === targets.length &&
    coef.every(({ length }) => length === features.length)
  )
    return document as FitResult;
  throw new InputError(
    "invalid-request",
    "result needs a coef for each target and feature, and an intercept for each target.",
    "result",
  );
}
