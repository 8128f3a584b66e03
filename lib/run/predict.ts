import { InputError } from "../base/errors.js";
import { readJsonFile } from "../formats/json.js";
import { Predictor } from "../models/predict.js";
import { type FitResult, type Prediction, readResult } from "../models/result-schema.js";
import { planPrediction } from "../request/plan.js";
import { SOURCE_OPTIONS, type SourceOptions } from "../request/source-options.js";
import { readOptions } from "../request/validate.js";
import { type ResolvedRequest, revising, withTables } from "../sources/load.js";
import { resolveSource } from "../sources/source.js";
import type { Files, InputFile } from "../storage/input.js";
import { blocksOf } from "../tables/blocks.js";
import { watched } from "./context.js";

export interface ResolvedPrediction extends ResolvedRequest {
  result: FitResult;
  inputs: InputFile[];
}

/** `result` is the document, or a path that `resultFiles` can open. */
export async function acceptPrediction(
  document: unknown,
  files: Files,
  resultFiles: Files = files,
): Promise<ResolvedPrediction> {
  const { plan, result, X } = planPrediction(document);
  const stored = typeof result === "string" ? [await resultFiles.open(result)] : [];
  const source = await resolveSource(X, "X", files);
  const read = readResult(stored.length > 0 ? await readJsonFile(stored[0]) : result);
  return { plan, result: read, X: source, inputs: [...stored, ...source.files] };
}

/**
 * The ways to read X, likeliest first. The fit's own files are read as they were then. Others are shaped as
 * those were, or failing that, taken as they are. What the request itself says always holds.
 */
function replays({ X, plan, result }: ResolvedPrediction): ResolvedRequest[] {
  const { options: recorded = {}, files = [] } = result.reading?.X ?? {};
  const options = readOptions(SOURCE_OPTIONS, recorded, [], "result.reading.X.options.");
  const shaping = Object.entries(options).filter(
    ([name]) => SOURCE_OPTIONS[name as keyof SourceOptions].traits.shapesFeatures,
  );
  const baseName = (path: string = ""): string => path.replace(/^.*\//s, "");
  const isOwn = X.files.length > 0 && baseName(X.files[0].name) === baseName(files[0]);
  const { interpolate = false, missing = "error" } = result.settings ?? {};
  const replayed = (own: SourceOptions, interpolates: boolean): ResolvedRequest => ({
    X: { ...X, options: X.kind === "inline" ? {} : { ...own, ...X.options } },
    plan: {
      ...plan,
      interpolate: interpolates,
      interpolatedAt: result.interpolatedAt,
      missing: interpolates ? missing : "error",
    },
  });
  const areCurves = X.kind === "list" || X.kind === "folder";
  const first = replayed(isOwn ? options : Object.fromEntries(shaping), interpolate && (isOwn || areCurves));
  const all = [first, replayed(options, interpolate), replayed({}, false)];
  return [
    ...new Map(
      all.map((request) => [JSON.stringify([request.X.options, request.plan.interpolate]), request]),
    ).values(),
  ];
}

export async function runPrediction(given: ResolvedPrediction, deadline: number): Promise<Prediction> {
  let firstError: unknown;
  for (const attempt of replays(given)) {
    let hasFeatures = false;
    try {
      return await revising(watched(attempt, { deadline }), (request) =>
        withTables(request, async ({ X }) => {
          const predictor = new Predictor(given.result, X, request.plan);
          hasFeatures = true;
          for await (const block of blocksOf(X)) predictor.add(block);
          return predictor.finish();
        }),
      );
    } catch (error) {
      if (hasFeatures || !(error instanceof InputError) || error.code === "time-limit") throw error;
      firstError ??= error;
    }
  }
  throw firstError;
}
