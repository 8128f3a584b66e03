import { type FinishItem, finishUnit } from "../lib/service/batch.js";
import type { Service } from "../lib/service/service.js";
import { handlerOf, record } from "./runtime.js";

export const handler = handlerOf(async (service: Service, item: FinishItem): Promise<void> => {
  const { outcome, status, code } = await finishUnit(service, item);
  record(outcome === "error" ? "ModelError" : "ModelChecked", { run: item.run, outcome, status, code });
});
