// Brings results/<name>/ into line with models/<name>/. Events only say which model to look at.
//
// Each pass reads the results first and the inputs second, and writes on condition that the results
// have not changed. So a write that succeeds is of inputs at least as new as those it replaces.
// After any write there is another pass, so whoever writes last also checks the outcome.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isPast } from "../base/deadline.js";
import { InputError } from "../base/errors.js";
import { READER_VERSION } from "../formats/version.js";
import { Cache, fingerprint } from "../run/cache.js";
import type { Fit } from "../run/fit.js";
import type { Status } from "../solve/types.js";
import type { ResolvedRequest } from "../sources/load.js";
import { Conflict } from "../storage/store.js";
import { type Inputs, type Snapshot, takeSnapshot } from "./model-inputs.js";
import { ModelResults, type Provenance } from "./model-results.js";
import type { Service, StartRun } from "./service.js";
import { pendingShards, runCachedFit } from "./shards.js";

export interface RefitOutcome {
  outcome: "fresh" | "refitted" | "error" | "removed" | "deferred";
  status?: Status;
  code?: string;
  message?: string;
}

/** More passes than this mean that the inputs keep changing. Their own events will finish the job. */
const MOST_PASSES: number = 40;

const GATHER_SECONDS: number = 60;

class OutOfTime extends Error {
  override name: string = "OutOfTime";
}

export function cacheOf({ space }: Service, name: string): Cache {
  return new Cache(space.store, `summaries/${name}/`);
}

function isSame(stored: Inputs, inputs: Inputs): boolean {
  return isDeepStrictEqual(Object.entries(stored).sort(), Object.entries(inputs).sort());
}

/** Another reader may make something else of the same files. */
function isCurrent(stored: Provenance | undefined, inputs: Inputs): boolean {
  return stored?.readerVersion === READER_VERSION && isSame(stored.inputs, inputs);
}

/** The outcome if the results already answer the snapshot. */
export function settledOutcome(results: ModelResults, snapshot: Snapshot): RefitOutcome | undefined {
  if ("isEmpty" in snapshot) return results.leftovers().length === 0 ? { outcome: "removed" } : undefined;
  const { result, error } = results;
  if (result && !results.isWhole) return undefined;
  if ("request" in snapshot && isCurrent(result, snapshot.inputs)) {
    return results.hasErrorFile ? undefined : { outcome: "fresh", status: result?.status };
  }
  return error && hasFailed(results, snapshot)
    ? { outcome: "error", code: error.code, message: error.message }
    : undefined;
}

function hasFailed({ error }: ModelResults, snapshot: Exclude<Snapshot, { isEmpty: true }>): boolean {
  // A missing file is not among the inputs, so only the message tells which it is.
  return (
    isCurrent(error, snapshot.inputs) && (!("error" in snapshot) || snapshot.error.message === error?.message)
  );
}

/** With `defer`, a fit too large or too slow for this function starts a batch run instead. */
export async function refit(service: Service, name: string, defer?: StartRun): Promise<RefitOutcome> {
  const { store } = service.space;
  let attempt: { inputs: Inputs; fit: Fit | InputError } | undefined;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    try {
      const results = await ModelResults.read(store, name);
      const snapshot = await takeSnapshot(service.space, name);
      const settled = settledOutcome(results, snapshot);
      if (settled?.outcome === "removed") await cacheOf(service, name).tidy();
      if (settled)
        return attempt && settled.outcome === "fresh" ? { ...settled, outcome: "refitted" } : settled;

      if ("isEmpty" in snapshot) {
        for (const key of results.leftovers()) await store.delete(key);
        continue;
      }
      const { inputs } = snapshot;
      const { result } = results;
      if (result && hasFailed(results, snapshot) && !isCurrent(result, inputs)) {
        // A crash left the last good result without its files.
        await results.publish(result, result.inputs, []);
      } else if ("error" in snapshot) {
        await results.fail(snapshot.error, inputs);
      } else if (isCurrent(result, inputs) && results.isWhole) {
        await results.clearError();
      } else if (attempt && isSame(attempt.inputs, inputs)) {
        if (attempt.fit instanceof InputError) await results.fail(attempt.fit, inputs);
        else await results.publish(attempt.fit.result, inputs, attempt.fit.details());
      } else {
        const fit = await tryFit(service, name, snapshot.request, defer !== undefined);
        if (!fit) {
          // Not stored as the model's result, so that a retry or the next run carries on from the cache.
          if (!defer) throw new OutOfTime(`models/${name}/ did not finish within the function's time.`);
          await defer(...gatheredRun(service, name));
          return { outcome: "deferred" };
        }
        // The next pass writes it, if the inputs are still the same then.
        attempt = { inputs, fit };
      }
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      await sleep(Math.random() * 10 * pass);
    }
  }
  throw new Conflict(`models/${name}/`);
}

/** Events in one stretch of time name the same run, which plans only once that stretch is over. */
function gatheredRun({ gatherSeconds = GATHER_SECONDS }: Service, name: string): Parameters<StartRun> {
  const stretch = Math.ceil(Date.now() / (1000 * gatherSeconds));
  // A tenth more, for clocks that disagree.
  const notBefore = new Date(1000 * gatherSeconds * (stretch + 0.1)).toISOString();
  return [`refit-${fingerprint(name)}-${stretch}`, { models: [name], notBefore }];
}

/** Nothing where the fit is too large or too slow for this function. */
async function tryFit(
  service: Service,
  name: string,
  request: ResolvedRequest,
  mayDefer: boolean,
): Promise<Fit | InputError | undefined> {
  const cache = cacheOf(service, name);
  const isLate = (): boolean => isPast(service.deadline);
  try {
    if (mayDefer && (await pendingShards(request, service.shardSizes, cache)).length > 0) return undefined;
    const fit = await runCachedFit(request, service.shardSizes, service, cache);
    if (fit.result.status === "time-limit" && isLate()) return undefined;
    await cache.tidy();
    return fit;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.code === "time-limit" && isLate() ? undefined : error;
  }
}
