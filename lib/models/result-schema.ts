// The documents that users get. Their types, OpenAPI and the check of a stored result all come from here.
import * as z from "zod";
import { InputError } from "../base/errors.js";
import { readingSchema } from "../dataset/reading-schema.js";
import { RESAMPLE_METHODS } from "../request/model-options.js";
import { OPTIONS } from "../request/options.js";
import type { Settings } from "../request/plan.js";
import { checked } from "../request/validate.js";
import { METHOD_NAMES, STATUSES } from "../solve/types.js";

const names = z.array(z.string());
const numbers = z.array(z.number());
const table = z.array(numbers);
// A skipped entry's numbers are null. The type stays `number`, so that a program that skips nothing needs no checks.
const measures = z.array(z.number().nullable() as unknown as z.ZodNumber);
const measureTable = z.array(measures);
const group = z.record(z.string(), z.string());
/** A date as 2024-01-31, or the value of a numeric label. */
const time = z.union([z.string(), z.number()]);
const scores = z.object({ rows: z.array(z.int()), rmse: measures, r2: measures });

const carried = z.object({
  from: time.optional().describe("Of the group's first row. Absent where rows have no dates."),
  firstRow: numbers.optional().describe("Where rows have no dates: the features of the first."),
  step: z.number().optional().describe("The usual time between rows, in days or the label's unit."),
  states: z
    .array(z.object({ at: time.optional(), values: z.record(z.string(), z.number()) }))
    .describe("After the last row that was fitted, and after the table's last row if that is later."),
});

const heading = z.object({
  version: z.literal(1),
  model: OPTIONS.model.schema,
  status: z.enum(STATUSES),
  rows: z.int(),
  features: names,
  targets: names,
  groups: z.array(group).optional().describe("With `groupBy`: each entry's group."),
  rowsUsed: z.array(z.int()).optional().describe("With `groupBy`: each entry's rows."),
  skipped: z
    .array(z.object({ target: z.string(), group: group.optional(), reason: z.string() }))
    .optional()
    .describe("Entries that could not be fitted. Their numbers are null."),
  notes: names,
  notOptimal: names.optional(),
  delta: measures.optional().describe("Of Huber's loss, as given or as estimated."),
  solvedBy: z
    .partialRecord(z.enum(METHOD_NAMES), z.int())
    .optional()
    .describe("How many fits each method finished. Absent from results of release 0.1.0."),
  reading: readingSchema.optional().describe("Absent from results of release 0.1.0."),
  grid: numbers.optional().describe("With `kernel`: each feature's time constant."),
  targetShape: z.array(z.int()).optional().describe("Where y is a cube: its pixels' rows and columns."),
  interpolatedAt: numbers.optional().describe("With `interpolate`: the points of the common grid."),
});

/** Every list has one entry per target, or per group and target. docs/results.md describes each field. */
export const resultSchema = heading.extend({
  coef: measureTable,
  intercept: measures,
  alpha: z.array(z.union([measures.element, numbers])),
  objective: measures,
  residualNorm: measures,
  r2: measures,
  cosine: measures,
  share: measureTable,
  contribution: measureTable.optional().describe("Absent from results of release 0.1.0."),
  baseline: measures.optional().describe("The intercept's contribution."),
  kktResidual: measures,
  unique: z.array(z.boolean().nullable()),
  settings: z.custom<Settings>().meta({ type: "object", description: "The request's options." }),
  rowsDropped: numbers.optional(),
  subsetSearch: z.array(z.enum(["exact", "heuristic"])).optional(),
  alternatives: z
    .array(
      z.array(z.object({ features: names, coef: numbers, intercept: z.number(), objective: z.number() })),
    )
    .optional()
    .describe("The next-best subsets, best first, with their nonzero features."),
  remainder: measures.optional().describe("`sumAtMost` less the sum of the coefficients."),
  total: measures.optional().describe("With `kernel`: the sum of the coefficients."),
  logMean: measures
    .optional()
    .describe("With `kernel`: the geometric mean of `grid`, weighted by the coefficients."),
  lcurve: z
    .object({ alphas: table, residualNorm: table, penaltyNorm: table })
    .optional()
    .describe('With alpha: "lcurve". `penaltyNorm` is |x|, or |D x| under `smooth`.'),
  cv: z.object({ alphas: table, error: table, standardError: table.optional() }).optional(),
  interval: z
    .object({
      level: z.number(),
      method: z
        .enum([...RESAMPLE_METHODS, "mixed"])
        .optional()
        .describe("What was drawn. Results of 0.1.0 lack it, and drew rows."),
      methods: z
        .array(z.enum(RESAMPLE_METHODS).nullable())
        .optional()
        .describe('Of each entry, where `method` is "mixed".'),
      lower: measureTable,
      upper: measureTable,
    })
    .optional(),
  selectionFrequency: measureTable.optional(),
  holdout: scores.optional(),
  levels: z
    .array(z.object({ column: z.string(), levels: names }))
    .optional()
    .describe("With `categorical`: every level that was fitted, the baseline too."),
  unseenLevels: z.array(names).optional().describe("For each entry, the levels that none of its rows had."),
  dates: z
    .object({ columns: names, reading: z.string() })
    .optional()
    .describe("The columns that dated the rows, and how they were read."),
  carried: z.array(carried).optional().describe("With `carryover`: what a prediction continues from."),
});

/** Each table is indexed by alpha, then by target. */
export const pathResultSchema = heading.extend({
  alphas: numbers,
  coef: z.array(measureTable),
  intercept: measureTable,
  objective: measureTable,
  r2: measureTable,
  kktResidual: measureTable,
});

export const predictionSchema = z.object({
  version: z.literal(1),
  targets: names,
  targetShape: heading.shape.targetShape,
  prediction: measureTable.describe("Rows x targets."),
  labels: names.optional(),
  scores: scores
    .extend({ targets: names, groups: z.array(group).optional() })
    .optional()
    .describe("Where the table has the target: the errors, for each group and target."),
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
  targetShape: true,
  groups: true,
  levels: true,
  unseenLevels: true,
  dates: true,
  carried: true,
});

/** Checks what prediction relies on in a stored result. */
export function readResult(document: unknown): FitResult {
  const { features, targets, coef, intercept, groups, carried, unseenLevels } = checked(
    neededToPredict,
    document,
    "result",
  );
  if (
    [coef, intercept, groups, carried, unseenLevels].every(
      (list) => !list || list.length === targets.length,
    ) &&
    coef.every(({ length }) => length === features.length)
  )
    return document as FitResult;
  throw new InputError(
    "invalid-request",
    "result needs a coef for each target and feature, and an intercept for each target.",
    "result",
  );
}
