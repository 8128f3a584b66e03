// What a request may say for X or y, where it names files.
import * as z from "zod";

const path = z.string().min(1);

export const sourceSchema = z.strictObject({
  path: z
    .union([path, z.array(path).min(1)], "expected a path or a list of them")
    .describe("A file, a folder ending in /, a * pattern, or a list."),
  combine: z
    .enum(["rows", "columns"])
    .optional()
    .describe("Several files are parts to stack, or one curve each."),
  column: z.string().optional().describe("Of each curve's file, the column with its values."),
  sheet: z.union([z.string(), z.int().min(1)], "expected a sheet's name, or its number from 1").optional(),
  array: z.string().optional().describe("Of an .npz file."),
  transpose: z.boolean().optional(),
  pivot: z
    .strictObject({ index: z.string(), columns: z.string(), values: z.string() })
    .optional()
    .describe("Makes a long table wide."),
  header: z.boolean().optional().describe("Whether the first row names the columns."),
  skip: z.int().min(0).optional().describe("Lines to pass over at the top."),
  delimiter: z
    .string()
    .regex(/^[^"\r\n\d]$/, "expected one character")
    .optional(),
  decimal: z.enum([".", ","]).optional(),
});

export type SourceSpec = z.infer<typeof sourceSchema>;
export type ReadOptions = Omit<SourceSpec, "path">;
