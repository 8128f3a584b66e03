// One target at many penalties on the working set, each fit a start for the next.
import { range } from "../base/numbers.js";
import { at } from "../kernels/heap.js";
import { kernels } from "../kernels/index.js";
import { type CholeskyMethod, isOnlyCrowded } from "./methods/cholesky.js";
import type { Instance, SolverContext } from "./types.js";

const PROBE_SPACING: number = 6;

/** `instances` lead the workspace, in order of falling penalty. Leaves each one measured by the certificate. */
export function tracePenalties(
  context: SolverContext,
  cholesky: CholeskyMethod,
  instances: readonly Instance[],
): void {
  const end = instances.length;
  traceDown(cholesky, instances, 0, end);
  // A few fits along the way show what else is needed, for a fraction of the whole check.
  const probes = range(Math.floor(end / PROBE_SPACING)).map(
    (k) => instances[k * PROBE_SPACING + (PROBE_SPACING >> 1)],
  );
  if (!cholesky.isWhole && admitFor(context, cholesky, probes, 0, probes.length).length > 0)
    traceDown(cholesky, instances, 0, end);
  for (let [first, last] = [0, end]; first < last;) {
    const lacking = admitFor(context, cholesky, instances, first, last);
    [first, last] = [lacking[0] ?? end, (lacking.at(-1) ?? end - 1) + 1];
    traceDown(cholesky, instances, first, last);
  }
}

function traceDown(
  cholesky: CholeskyMethod,
  instances: readonly Instance[],
  first: number,
  last: number,
): void {
  for (let slot = first; slot < last; slot++) {
    const [instance, previous] = [instances[slot], instances[slot - 1]];
    if (previous?.outcome !== "converged") {
      cholesky.coldStart(instance);
      cholesky.admitSupport(instance);
      cholesky.solveOnSet(instance, "cold");
      continue;
    }
    const { l2, stride } = instance.terms;
    kernels.copy(instance.address, previous.address, instance.x.length);
    const keepsFactor =
      slot > first && kernels.squaredDistance(at(l2), at(previous.terms.l2), 1, stride) === 0;
    cholesky.solveOnSet(instance, keepsFactor ? "continued" : "warm");
  }
}

/** Checks instances in one pass, admits the columns that they lack, and returns the places of those that did. */
function admitFor(
  { certificate, design, deadline }: SolverContext,
  cholesky: CholeskyMethod,
  instances: readonly Instance[],
  first: number,
  last: number,
): number[] {
  if (first === last) return [];
  certificate.check(instances, first, last - first);
  const wanted = new Set<number>();
  const lacking = range(last - first, first).filter((place) => {
    const instance = instances[place];
    const newcomers = instance.outcome === "converged" ? cholesky.violators(instance, place) : [];
    if (newcomers.length === 0) return false;
    if (isOnlyCrowded(design, instance, cholesky.set.size + newcomers.length)) instance.outcome = "doubtful";
    else for (const j of newcomers) wanted.add(j);
    return instance.outcome === "converged";
  });
  if (wanted.size > 0) cholesky.set.add([...wanted], deadline);
  return lacking;
}
