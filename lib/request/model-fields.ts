// What model.json may hold beside a request.
import * as z from "zod/mini";
import { checked } from "./validate.js";

const share = z.number().check(z.gte(0));

export const modelFieldsSchema = z.object({
  description: z.optional(z.string().check(z.maxLength(10_000))),
  accept: z
    .optional(
      z.strictObject({
        minR2: z.optional(z.number().check(z.lte(1))).check(z.describe("For every target and group.")),
        maxR2Drop: z
          .optional(z.number().check(z.gte(0)))
          .check(z.describe("From the current result, for every target and group.")),
        minRows: z.optional(z.int().check(z.gte(0))),
        maxRowsDrop: z
          .optional(share.check(z.lte(1, "expected a share from 0 to 1")))
          .check(z.describe("A share of the current result's rows.")),
        maxCoefChange: z
          .optional(share)
          .check(z.describe("A share of the norm of the current coefficients.")),
      }),
    )
    .check(
      z.describe("A fit that fails one of these tests is held, and does not replace the current result."),
    ),
});

export type ModelFields = z.infer<typeof modelFieldsSchema>;
export type Acceptance = NonNullable<ModelFields["accept"]>;

export function modelFieldsOf({ description, accept }: Record<string, unknown>): ModelFields {
  return description === undefined && accept === undefined
    ? {}
    : checked(modelFieldsSchema, { description, accept }, "");
}
