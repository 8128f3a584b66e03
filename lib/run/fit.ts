// A fit, a path or a prediction from files, the same for every entry point.
import { InputError } from "../base/errors.js";
import { type Loaded, loadedOfDigest } from "../dataset/collector.js";
import { checkOutputName } from "../formats/output.js";
import type { Analysis } from "../models/analysis.js";
import { type PathResult, tracePath } from "../models/path.js";
import { type Description, type FitResult, buildResult, describe } from "../models/result.js";
import { buildSpec, checkCombination } from "../problem/spec.js";
import type { Detail } from "../report/details.js";
import { parseRequest } from "../request/schema.js";
import {
  type ResolvedRequest,
  type TargetSlice,
  isDivisible,
  loadDataset,
  resolveRequest,
} from "../sources/load.js";
import type { Files } from "../storage/input.js";
import { type Context, bytesOf, watched } from "./context.js";
import { detailsOf } from "./details.js";
import { THREAD_BYTES, cutIntoPieces, digestAll } from "./parallel/rows.js";
import { analyseInParallel } from "./parallel/targets.js";

export interface Fit {
  result: FitResult;
  /** For a report. */
  details(): Detail[];
}

interface FullFit extends Fit {
  description: Description;
  analysis: Analysis;
}

/** Checks a request and finds its files, without reading them. */
export async function acceptRequest(
  document: unknown,
  files: Files,
  isPath: boolean,
): Promise<ResolvedRequest> {
  const parsed = parseRequest(document);
  checkCombination(parsed.options, isPath);
  if (parsed.options.output !== undefined) checkOutputName(parsed.options.output);
  return resolveRequest(parsed, files);
}

/** The request's own time limit covers reading too. */
export function withTimeLimit({ options }: ResolvedRequest, context: Context): Context {
  return {
    ...context,
    deadline: Math.min(context.deadline, Date.now() + 1000 * (options.timeLimit ?? Infinity)),
  };
}

export async function load(request: ResolvedRequest, context: Context, slice?: TargetSlice): Promise<Loaded> {
  const { files } = request.X;
  if (!slice && context.pool?.size && isDivisible(request) && bytesOf(files) > 3 * THREAD_BYTES) {
    // Enough pieces to even out the threads, and few enough that opening each costs little.
    const pieceBytes = Math.max(THREAD_BYTES, bytesOf(files) / (10 * (context.pool.size + 1)));
    try {
      return loadedOfDigest(await digestAll(request, await cutIntoPieces(files, pieceBytes), context));
    } catch (error) {
      // Reading from the start finds a fault's line number, or that a cut fell inside quotes.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return loadDataset(watched(request, context), slice);
}

export async function fitLoaded(
  loaded: Loaded,
  { options }: ResolvedRequest,
  context: Context,
): Promise<FullFit> {
  const spec = buildSpec(options, loaded.dataset.features, context.deadline);
  const analysis = await analyseInParallel(loaded.dataset, spec, options, context);
  const description = describe(loaded.dataset, options);
  const result = buildResult(description, options, analysis);
  return { result, description, analysis, details: (): Detail[] => detailsOf(loaded, spec, result) };
}

export async function runFit(
  request: ResolvedRequest,
  given: Context,
  slice?: TargetSlice,
): Promise<FullFit> {
  const context = withTimeLimit(request, given);
  return fitLoaded(await load(request, context, slice), request, context);
}

export async function runPath(request: ResolvedRequest, given: Context): Promise<PathResult> {
  const context = withTimeLimit(request, given);
  const { dataset } = await load(request, context);
  const spec = buildSpec(request.options, dataset.features, context.deadline);
  return tracePath(dataset, spec, request.options, (done) => context.onProgress?.("fitting", done));
}
