// The first check of a request. It needs no schema, so a thread that only passes requests on loads none.
import { InputError } from "../base/errors.js";
import { quote } from "../base/text.js";
import { isRecord } from "../base/values.js";

export function requestFields(request: unknown, example: string): Record<string, unknown> {
  if (isRecord(request)) return request;
  throw new InputError(
    "invalid-request",
    `A request is an object such as ${example}, not ${quote(request)}.`,
  );
}
