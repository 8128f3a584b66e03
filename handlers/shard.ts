import { runShard } from "../lib/service/batch.js";
import { handlerOf } from "./runtime.js";

export const handler = handlerOf(runShard);
