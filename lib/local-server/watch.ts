import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.js";
import type { Store } from "../storage/store.js";

const PAUSE_MILLISECONDS: number = 300;
const RETRY_MILLISECONDS: number = 10_000;

/**
 * Calls `refit` for each model whose files have changed and then stayed still for one look, so
 * that a file is not fitted while it is being copied in. Listing works on every file system.
 */
export async function watchModels(
  store: Store,
  log: (line: string) => void,
  refit: (model: string) => Promise<void>,
): Promise<never> {
  const handled = new Map<string, string>();
  const busy = new Set<string>();
  let previous = new Map<string, string>();
  for (;;) {
    const started = Date.now();
    const current = new Map<string, string>();
    const look = async (model: string): Promise<string> =>
      store
        .list(`models/${model}/`)
        .then((files) => JSON.stringify(files.map(({ name, version }) => [name, version])), messageOf);
    const models = await store.folders("models/").catch((): string[] => []);
    for (const model of new Set([...models, ...handled.keys()])) {
      const state = await look(model);
      current.set(model, state);
      if (busy.has(model) || state === handled.get(model) || state !== previous.get(model)) continue;
      busy.add(model);
      void refit(model)
        .then(
          () => void (state === "[]" ? handled.delete(model) : handled.set(model, state)),
          (error: unknown) => (log(`${model}: ${messageOf(error)}`), sleep(RETRY_MILLISECONDS)),
        )
        .finally(() => busy.delete(model));
    }
    previous = current;
    // A large folder is looked at less often.
    await sleep(Math.max(PAUSE_MILLISECONDS, 5 * (Date.now() - started)));
  }
}
