import { InputError, fit } from "../../lib";
import { fixedAlpha } from "../../lib/models/analysis";
import { readRequest } from "../../lib/models/fit";
import { fitTargets } from "../../lib/models/targets";
import { findFault, isFeasible, measureFit } from "./optimality";
import { hardProblem } from "./random";

export function fitBySafeRoute(request) {
  const { dataset, spec, plan } = readRequest(request, false);
  const { coef, intercept } = fitTargets(dataset.targetSets[0].data, spec, fixedAlpha(plan), undefined, true);
  return { coef: Array.from(coef), intercept: intercept[0] };
}

/** Fits one random problem. `outcome` is a status or a refusal's code; `fault` is "" unless the answer is wrong. */
export function trial(seed) {
  const { request } = hardProblem(seed);
  let result;
  try {
    // Many targets take another way through the solver.
    const y = seed % 4 === 1 ? request.y.map((value) => new Array(12).fill(value)) : request.y;
    result = fit({ ...request, y, timeLimit: 20 });
  } catch (error) {
    const isExpected =
      error instanceof InputError &&
      request.constraints &&
      ["unsupported", "infeasible"].includes(error.code);
    return { outcome: error.code ?? "crash", fault: isExpected ? "" : error.message };
  }
  const {
    status,
    coef: [coef],
    intercept: [intercept],
  } = result;
  if (status !== "optimal")
    return {
      outcome: status,
      fault: status === "time-limit" ? "it hangs" : isFeasible(request, coef) ? "" : "it is not feasible",
    };
  const fault = findFault(request, coef, intercept);
  if (fault || request.constraints) return { outcome: status, fault };
  // On ill-conditioned data a small gradient can hide a worse objective, which QR alone would show.
  const safe = fitBySafeRoute(request);
  const [own, other] = [measureFit(request, coef, intercept), measureFit(request, safe.coef, safe.intercept)];
  return {
    outcome: status,
    fault: own.root - other.root > 1e-13 * (own.size + other.size + own.root) ? "QR alone does better" : "",
  };
}
