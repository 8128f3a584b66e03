// Refits several models in one function, so that none can keep the others waiting for long.
import { randomUUID } from "node:crypto";
import { fingerprint } from "../lib/run/cache.js";
import { type RefitOutcome, refit } from "../lib/service/models/refit.js";
import type { Service } from "../lib/service/service.js";
import { startRun } from "./runs.js";
import { record } from "./telemetry.js";

/** The error of each model that failed, by name. */
export type Failures = Map<string, Error>;

const LEAST_TURNS: number = 5;
const LONGEST_TURN_MILLISECONDS: number = 60_000;
/** A fit that meets its deadline needs a little longer to start its batch run. */
const GRACE: number = 1.25;
/** A state machine's input may be at most 256 KiB. */
const MOST_INPUT_BYTES: number = 250_000;

export async function refitOne(service: Service, model: string): Promise<RefitOutcome> {
  const found = await refit(service, model, startRun);
  const { outcome, status, code } = found;
  record("ModelChecked", { model: fingerprint(model), outcome, status, code });
  return found;
}

/**
 * Rejects if `work` outlasts its turn. The work is not stopped, but its writes are conditional, so late ones
 * do no harm.
 */
function withinTurn(work: Promise<unknown>, milliseconds: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(Object.assign(new Error(), { name: "Stalled" })), milliseconds);
    work
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
      .catch(reject);
  });
}

/** Hands models over to batch runs, which give each a function of its own. */
export async function handOver(models: readonly string[]): Promise<Failures> {
  const failures: Failures = new Map();
  const longest = models.reduce((most, name) => Math.max(most, Buffer.byteLength(JSON.stringify(name))), 0);
  const perRun = Math.floor(MOST_INPUT_BYTES / (longest + 1));
  for (let first = 0; first < models.length; first += perRun) {
    const some = models.slice(first, first + perRun);
    await startRun(`queued-${randomUUID()}`, { models: some }).catch((error: unknown) =>
      some.forEach((model) => failures.set(model, error as Error)),
    );
  }
  return failures;
}

/** A fit that outlasts its turn goes to a batch run, as do the models for which no turn is left. */
export async function refitInTurn(service: Service, models: readonly string[]): Promise<Failures> {
  const turn = Math.min(LONGEST_TURN_MILLISECONDS, (service.deadline - Date.now()) / LEAST_TURNS);
  const failures: Failures = new Map();
  for (const [done, model] of models.entries()) {
    const deadline = Date.now() + turn;
    if (deadline > service.deadline) return new Map([...failures, ...(await handOver(models.slice(done)))]);
    await withinTurn(refitOne({ ...service, deadline }, model), GRACE * turn).catch((error: unknown) =>
      failures.set(model, error as Error),
    );
  }
  return failures;
}
