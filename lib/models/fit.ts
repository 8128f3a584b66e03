import { InputError } from "../base/errors.js";
import { type Dataset, inlineDataset } from "../dataset/dataset.js";
import { buildSpec, checkCombination } from "../problem/spec.js";
import type { Spec } from "../problem/types.js";
import { type Options, parseRequest } from "../request/schema.js";
import type { MatrixInput, TargetInput } from "../tables/arrays.js";
import { analyse } from "./analysis.js";
import { type PathResult, tracePath } from "./path.js";
import { type FitResult, buildResult, describe } from "./result.js";

const FILE_OPTIONS = ["output", "labels", "interpolate", "range"] as const;

export type FitOptions = Omit<Options, (typeof FILE_OPTIONS)[number]>;

export interface FitRequest extends FitOptions {
  X: MatrixInput;
  y?: TargetInput;
  sampleWeight?: number | ArrayLike<number> | string;
}

export function prepare(
  request: FitRequest,
  isPath: boolean,
): { dataset: Dataset; spec: Spec; options: Options } {
  const parsed = parseRequest(request);
  const { options } = parsed;
  const fileOption = FILE_OPTIONS.find((name) => options[name] !== undefined);
  if (fileOption) {
    throw new InputError(
      "unsupported",
      `\`${fileOption}\` is for files: use fitFiles from "nonneg/files".`,
      fileOption,
    );
  }
  checkCombination(options, isPath);
  const dataset = inlineDataset(parsed);
  return { dataset, options, spec: buildSpec(options, dataset.features, Infinity) };
}

/** Fits a model. Bad input throws an `InputError`; a hard problem comes back with its `status`. */
export function fit(request: FitRequest): FitResult {
  const { dataset, spec, options } = prepare(request, false);
  return buildResult(describe(dataset, options), options, analyse(dataset, spec, options));
}

/** Fits a penalised model at each of `alphas`, or on an automatic grid. */
export function fitPath(request: FitRequest): PathResult {
  const { dataset, spec, options } = prepare(request, true);
  return tracePath(dataset, spec, options);
}
