import { runShard } from "../lib/jobs/batch.js";
import { handlerOf } from "./runtime.js";

export const handler = handlerOf(runShard);
