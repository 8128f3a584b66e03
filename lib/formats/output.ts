// A result as the bytes of a file.
import { InputError } from "../base/errors.js";
import type { FitResult, PathResult, Prediction } from "../models/result-schema.js";
import { writeNpy } from "./npy.js";

export type Document = FitResult | PathResult | Prediction;

type Cell = string | number;

export function encode(document: Document, path: string): Buffer {
  if (/\.csv$/i.test(path))
    return Buffer.concat(rowsOf(document).map((row) => Buffer.from(`${row.map(csvCell).join(",")}\n`)));
  if (!/\.npy$/i.test(path)) return Buffer.from(`${toJson(document)}\n`);
  if ("prediction" in document)
    return writeNpy(
      [document.prediction.length, document.targets.length],
      Float64Array.from(document.prediction.flat()),
    );
  const shape = [
    ...("alphas" in document ? [document.alphas.length] : []),
    document.targets.length,
    document.features.length,
  ];
  return writeNpy(shape, Float64Array.from(document.coef.flat(2)));
}

export function toJson(document: unknown): string {
  try {
    return JSON.stringify(document);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(
      "limit-exceeded",
      "The result is over the 512 MB that one JSON document can hold. Write it as .npy or .csv.",
      "output",
    );
  }
}

function rowsOf(document: Document): Cell[][] {
  if ("prediction" in document) {
    const { labels, targets, prediction } = document;
    return labels
      ? [["label", ...targets], ...prediction.map((row, i) => [labels[i], ...row])]
      : [targets, ...prediction];
  }
  const { features, targets } = document;
  const hasIntercept =
    document.intercept.flat().some(Boolean) || ("settings" in document && document.settings.fitIntercept);
  const header = ["target", ...features, ...(hasIntercept ? ["(intercept)"] : [])];
  const body = (coef: number[][], intercept: number[]): Cell[][] =>
    targets.map((target, t) => [target, ...coef[t], ...(hasIntercept ? [intercept[t]] : [])]);
  if (!("alphas" in document)) return [header, ...body(document.coef, document.intercept)];
  return [
    ["alpha", ...header],
    ...document.alphas.flatMap((alpha, k) =>
      body(document.coef[k], document.intercept[k]).map((row) => [alpha, ...row]),
    ),
  ];
}

/** A leading apostrophe keeps a spreadsheet from running a name as a formula. */
function csvCell(cell: Cell): string {
  if (typeof cell === "number") return String(cell);
  const text = /^\s*[=+\-@\t\r]/.test(cell) && !/^-[\d.]+$/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
