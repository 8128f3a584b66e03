import { randomUUID } from "node:crypto";
import * as z from "zod";
import { InputError } from "../base/errors.js";
import { isRecord } from "../base/values.js";
import { checked } from "../request/validate.js";

export const uploadSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._()+-]{0,99}$/u, "expected a file's name, such as X.csv")
    .describe("Such as X.csv."),
});

/** A fresh folder for each upload, so that none can replace another. */
export function uploadKey(document: unknown): string {
  if (!isRecord(document))
    throw new InputError("invalid-request", 'Send the file\'s name, as in { "name": "X.csv" }.', "name");
  return `data/uploads/${randomUUID()}/${checked(uploadSchema, document, "").name}`;
}
