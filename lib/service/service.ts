import type { Context } from "../run/context.js";
import type { ShardSizes } from "./shards.js";
import type { Space } from "./space.js";

/** What a batch run is for: named models, one API job, or by default every model. */
export interface RunInput {
  models?: string[];
  job?: string;
  /** The run waits until this time before it plans. */
  notBefore?: string;
}

/** What jobs over a bucket or folder need. */
export interface Service extends Context {
  space: Space;
  shardSizes: ShardSizes;
  /** Uploads to one model within this time share a batch run. */
  gatherSeconds?: number;
}

/** Starts a batch run, unless one of this name exists. */
export type StartRun = (name: string, input: RunInput) => Promise<void>;
