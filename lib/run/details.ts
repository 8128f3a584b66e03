// Works out what a report shows beyond the result document.
import { multiply, pickColumns } from "../base/matrix.js";
import { range } from "../base/numbers.js";
import type { Dataset, TargetSet } from "../dataset/dataset.js";
import { SAMPLE_ROWS } from "../dataset/sample.js";
import { narrowTargetSet } from "../models/analysis.js";
import { tracePath } from "../models/path.js";
import type { FitResult } from "../models/result-schema.js";
import type { Spec } from "../problem/types.js";
import { type Detail, chooseTargets } from "../report/details.js";
import { planOf } from "../request/plan.js";

export function detailsOf(dataset: Dataset, spec: Spec, result: FitResult): Detail[] {
  const { axis } = dataset;
  return chooseTargets(result).map(({ t, reason }) => {
    const owner = dataset.targetSets.find(({ targets }) => targets.includes(t)) ?? dataset.targetSets[0];
    const targetSet = { ...narrowTargetSet(owner, [owner.targets.indexOf(t)]), targets: [0] };
    const target = result.targets[t];
    const alphas = result.cv?.alphas[t];
    const path =
      alphas &&
      tracePath({ ...dataset, targets: [target], targetSets: [targetSet] }, spec, planOf({ alphas }));
    return { target, reason, axis, path, ...observe(dataset, targetSet, result, t) };
  });
}

function observe(
  { sample }: Dataset,
  { data }: TargetSet,
  result: FitResult,
  t: number,
): Pick<Detail, "observed" | "fitted" | "labels"> {
  const features = result.features.length;
  const X = sample ? pickColumns(sample.table, range(features)) : data.X;
  const observed = sample ? pickColumns(sample.table, [features + t]).data : data.Y.data;
  const fitted = multiply(X, result.coef[t], result.intercept[t]);
  const step = Math.ceil(X.rows / (2 * SAMPLE_ROWS));
  const rows = range(X.rows).filter(
    (i) => i % step === 0 && Number.isFinite(observed[i] - fitted[i]) && (sample || data.weights?.[i] !== 0),
  );
  return {
    observed: rows.map((i) => observed[i]),
    fitted: rows.map((i) => fitted[i]),
    labels: sample?.labels.length ? rows.map((i) => sample.labels[i]) : [],
  };
}
