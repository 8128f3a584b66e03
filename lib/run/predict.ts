import { readJsonFile } from "../formats/json.js";
import { Predictor } from "../models/predict.js";
import { type FitResult, type Prediction, readResult } from "../models/result-schema.js";
import { planPrediction } from "../request/plan.js";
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

export function runPrediction(given: ResolvedPrediction, deadline: number): Promise<Prediction> {
  return revising(watched(given, { deadline }), (request) =>
    withTables(request, async ({ X }) => {
      const predictor = new Predictor(given.result, X, request.plan);
      for await (const block of blocksOf(X)) predictor.add(block);
      return predictor.finish();
    }),
  );
}
