// A result as the bytes of a file. The Parquet and xlsx writers are loaded on first use.
import { InputError } from "../base/errors.js";
import type { FitResult, PathResult, Prediction } from "../models/result-schema.js";
import { wideCoefficients } from "./output/coefficients.js";
import { writeCsv } from "./output/csv.js";
import { npyOf } from "./output/npy.js";
import { widePredictions } from "./output/predictions.js";

export type Document = FitResult | PathResult | Prediction;

function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf(".")).toLowerCase();
}

export async function encode(document: Document, path: string): Promise<Buffer> {
  switch (extensionOf(path)) {
    case ".csv":
      return writeCsv("prediction" in document ? widePredictions(document) : wideCoefficients(document));
    case ".npy":
      return npyOf(document);
    case ".parquet":
      return (await import("./output/parquet.js")).writeParquet(document);
    case ".xlsx":
      return (await import("./output/xlsx.js")).writeXlsx(document);
    default:
      return Buffer.from(new TextEncoder().encode(`${toJson(document)}\n`).buffer);
  }
}

/** The document, with a note if the file at `path` has no place for its intervals. */
export function withOutputNote<Given extends Document>(document: Given, path: string | undefined): Given {
  const extension = extensionOf(path ?? "");
  if (!("interval" in document && document.interval && [".csv", ".npy"].includes(extension))) return document;
  const note = `The ${extension} file leaves out the intervals and selection frequencies. Write .parquet, .xlsx or .json to keep them.`;
  return { ...document, notes: [...document.notes, note] };
}

export function toJson(document: unknown): string {
  try {
    return JSON.stringify(document);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(
      "limit-exceeded",
      "The result is over the 512 MB that one JSON document can hold. Write it as .parquet, .npy or .csv.",
      "output",
    );
  }
}
