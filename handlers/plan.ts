import { type PlanKeys, planRun } from "../lib/jobs/batch.js";
import type { RunInput, Service } from "../lib/jobs/service.js";
import { handlerOf } from "./runtime.js";

export const handler = handlerOf(
  (service: Service, { run, input }: { run: string; input: RunInput }): Promise<PlanKeys> =>
    planRun(service, run, input),
);
