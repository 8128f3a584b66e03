// Hard problems under each loss and under `smooth`, and their optimality from the objectives in docs/models.md.
import { fit } from "../../lib";
import { range, sum } from "../../lib/base/numbers";
import { findFault, isFeasible } from "./optimality";
import { dot, hardProblem, randomSource, sparseOf } from "./random";

/** The weights and targets for which least squares has the same gradient at this fit as the loss has. */
function linearised({ X, y, loss, sampleWeight }, coef, intercept, delta) {
  const typical = sum(y) / y.length || 1;
  const rows = y.map((value, i) => {
    const m = dot(X[i], coef) + intercept;
    if (loss === "huber") return [value, Math.min(1, delta / Math.abs(value - m))];
    if (loss !== "poisson") return [value, 1];
    return value > 0 && m > 0 ? [value, 1 / m] : [m - typical, 1 / typical];
  });
  return {
    y: rows.map(([target]) => target),
    sampleWeight: rows.map(([, weight], i) => weight * (sampleWeight?.[i] ?? 1)),
  };
}

/** The same conditions as a plain request, with the intercept as a column where it needs to be one. */
export function findLossFault(request, { coef: [coef], intercept: [intercept], delta }) {
  const {
    X,
    y,
    loss,
    smooth,
    model = "linear",
    alpha = 1,
    fitIntercept,
    sampleWeight = y.map(() => 1),
  } = request;
  const plain = {
    ...request,
    model,
    ...linearised(request, coef, intercept, delta?.[0]),
    loss: undefined,
    delta: undefined,
    smooth: undefined,
  };
  const alphas = coef.map((_, j) => (Array.isArray(alpha) ? alpha[j] : alpha));
  const share = model === "ridge" ? 1 : sum(sampleWeight) / sum(plain.sampleWeight);
  plain.alpha = model === "linear" || smooth ? alphas.map(() => 0) : alphas.map((value) => value * share);
  const hasColumn = fitIntercept && (smooth || loss === "poisson");
  const each = (value, unset) =>
    coef.map((_, j) => (value === undefined ? unset : Array.isArray(value) ? value[j] : value));
  if (hasColumn) {
    Object.assign(plain, { fitIntercept: false, X: X.map((row) => [...row, 1]), alpha: [...plain.alpha, 0] });
    plain.lower = [...each(request.lower, 0), loss === "poisson" ? 0 : null];
    plain.upper = [...each(request.upper, null), null];
    const total = request.sumToOne ? [{ coef: coef.map(() => 1), min: 1, max: 1 }] : [];
    const constraints = [...total, ...(request.constraints ?? [])].map((row) => ({
      ...row,
      coef: [...row.coef, 0],
    }));
    Object.assign(plain, { sumToOne: false, constraints });
  }
  const stencil = smooth === 1 ? [-1, 1] : [1, -2, 1];
  for (const i of range(smooth ? coef.length - smooth : 0)) {
    plain.X = [...plain.X, plain.X[0].map((_, j) => alpha * (stencil[j - i] ?? 0))];
    plain.y.push(0);
    plain.sampleWeight.push(1);
  }
  return findFault(plain, hasColumn ? [...coef, intercept] : coef, hasColumn ? 0 : intercept, 1e-9);
}

/** A `hardProblem` with outliers, or with counts on its columns' sizes, or with a smoothness penalty. */
function lossProblem(seed) {
  const { request } = hardProblem(seed);
  const { chance, pick, uniform } = randomSource(-1 - seed);
  const kind = pick(["poisson", "poisson", "huber", "huber", "squared"]);
  const size = Math.max(...request.y.map(Math.abs)) || 1;
  if ((kind === "squared" || chance(0.1)) && request.X[0].length > 2) {
    const alpha = pick([1e-4, 0.1, 1, 100]) * Math.max(...request.X.flat().map(Math.abs));
    Object.assign(request, { model: "ridge", smooth: pick([1, 2]), alpha, l1Ratio: undefined });
  }
  if (kind === "huber") {
    request.y = request.y.map((value) => value + (chance(0.15) ? pick([-1, 1]) * pick([3, 1e3]) * size : 0));
    Object.assign(request, { loss: kind, delta: pick([undefined, 1e-3 * size, 0.1 * size, size]) });
  }
  if (kind === "poisson") {
    const levels = pick([1, 5, 1000]);
    request.X = request.X.map((row) => row.map(Math.abs));
    request.y = request.y.map((value, i) =>
      request.X[i].some(Boolean)
        ? (size / levels) * Math.floor((levels * Math.abs(value)) / size + uniform())
        : 0,
    );
    Object.assign(request, { loss: kind, free: undefined, lower: request.lower?.map(Math.abs) });
  }
  return { kind, request };
}

/** Whether no double holds the optimum: with its vanished columns scaled up, the checked answer overflows when scaled back. */
export function overflows(request) {
  const { X, model = "linear", lower, upper, sumToOne, constraints } = request;
  if (model !== "linear" || lower !== undefined || sumToOne || constraints) return false;
  const isUnbounded = (j) => ((Array.isArray(upper) ? upper[j] : upper) ?? Infinity) === Infinity;
  const scales = X[0].map((_, j) =>
    isUnbounded(j) && X.every((row) => Math.abs(row[j]) < 1e-300) ? 2 ** 200 : 1,
  );
  if (scales.every((scale) => scale === 1)) return false;
  const scaled = { ...request, X: X.map((row) => row.map((value, j) => value * scales[j])) };
  const result = fit(scaled);
  return !findLossFault(scaled, result) && result.coef[0].some((value, j) => value * scales[j] === Infinity);
}

/** As `trial`, for a `lossProblem`. */
export function lossTrial(seed) {
  const { kind, request } = lossProblem(seed);
  let result;
  try {
    result = fit({ ...request, X: seed % 10 === 3 ? sparseOf(request.X) : request.X, timeLimit: 20 });
  } catch (error) {
    const mayBeInfeasible = request.constraints || (kind === "poisson" && (request.lower || request.upper));
    const isRight =
      error.code === "infeasible"
        ? mayBeInfeasible
        : /too large for a double/.test(error.message) && overflows(request);
    return { outcome: error.code ?? "crash", fault: isRight ? "" : error.message };
  }
  const outcome = `${kind}, ${result.status}`;
  if (result.status === "optimal") return { outcome, fault: findLossFault(request, result) };
  return {
    outcome,
    fault:
      result.status === "time-limit"
        ? "it hangs"
        : isFeasible(request, result.coef[0])
          ? ""
          : "it is not feasible",
  };
}
