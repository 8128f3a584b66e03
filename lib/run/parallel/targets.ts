import { setImmediate } from "node:timers/promises";
import { type DenseMatrix, isSparse } from "../../base/matrix.js";
import { range } from "../../base/numbers.js";
import type { Dataset, TargetSet } from "../../dataset/dataset.js";
import { type Analysis, analyse, analyser, combine, narrowTargetSet } from "../../models/analysis.js";
import { assertFinite } from "../../problem/features.js";
import type { Data, Spec } from "../../problem/types.js";
import type { Plan } from "../../request/plan.js";
import { targetsOf } from "../../sources/load.js";
import type { Context } from "../context.js";

/** Threads take shards of the targets from a shared counter, so one that starts late just takes fewer. */
export interface TargetsTask {
  kind: "targets";
  targetSet: TargetSet;
  spec: Spec;
  plan: Plan;
  shards: number;
  counter: Int32Array;
}

/** About 50 ms of solving: less does not repay a thread. */
const LEAST_FLOPS: number = 2e8;
const SHARDS_PER_THREAD: number = 12;

export function analyseShards(
  { targetSet, spec, plan, shards, counter }: TargetsTask,
  onShard?: (shard: number) => void,
): Map<number, Analysis> {
  const done = new Map<number, Analysis>();
  const analyseNext = analyser(spec, plan);
  for (let index = Atomics.add(counter, 0, 1); index < shards; index = Atomics.add(counter, 0, 1)) {
    const picks = targetsOf({ index, count: shards }, targetSet.targets.length);
    done.set(index, analyseNext(narrowTargetSet(targetSet, picks)));
    onShard?.(index);
  }
  return done;
}

/** An idle thread does not collect garbage, so a new buffer for each job would pile up there. */
let spare: SharedArrayBuffer | undefined;

function inSharedMemory({ X, Y, ...rest }: Data): { data: Data; buffer: SharedArrayBuffer } {
  const bytes = Y.data.byteLength + (isSparse(X) ? 0 : X.data.byteLength);
  const buffer = spare && spare.byteLength >= bytes ? spare : new SharedArrayBuffer(bytes);
  spare = undefined;
  const copy = ({ rows, columns, data }: DenseMatrix, offset: number): DenseMatrix => {
    const shared = new Float64Array(buffer, offset, data.length);
    shared.set(data);
    return { rows, columns, data: shared };
  };
  return { data: { ...rest, Y: copy(Y, 0), X: isSparse(X) ? X : copy(X, Y.data.byteLength) }, buffer };
}

/** Each shard prepares X anew, so there are only as many as keep that a small part of the work. */
function shardCount({ data: { X, Y } }: TargetSet, plan: Plan, threads: number): number {
  const cells = isSparse(X) ? X.values.length : X.rows * X.columns;
  const size = Math.min(X.rows, X.columns);
  const flops = plan.cost * Y.columns * (8 * cells + size ** 3 / 3);
  const preparation = (1 + plan.bootstrap) * cells * (isSparse(X) ? 10 : size);
  return flops < LEAST_FLOPS
    ? 1
    : Math.min(Y.columns, SHARDS_PER_THREAD * threads, Math.floor(flops / (4 * preparation)));
}

/** As `analyse`, with the targets spread over threads where that pays. */
export async function analyseInParallel(
  dataset: Dataset,
  spec: Spec,
  plan: Plan,
  { pool, onProgress }: Context,
): Promise<Analysis> {
  const [targetSet, ...otherSets] = dataset.targetSets;
  const shards =
    pool && pool.size > 0 && otherSets.length === 0 ? shardCount(targetSet, plan, pool.size + 1) : 1;
  if (!pool || shards < 2)
    return analyse(dataset, spec, plan, onProgress && ((done): void => onProgress("fitting", done)));

  // Lets the pool hear from a thread whose last answer was not waited for, so that it counts as idle.
  await setImmediate();
  const { data, buffer } = inSharedMemory(targetSet.data);
  const task: TargetsTask = {
    kind: "targets",
    targetSet: { ...targetSet, data },
    spec,
    plan,
    shards,
    counter: new Int32Array(new SharedArrayBuffer(4)),
  };
  const helpers = Promise.all(
    range(Math.min(pool.size, shards - 1)).map(() => pool.run<Map<number, Analysis>>(task)),
  );
  // They are not awaited if this thread has done every shard, or has failed.
  helpers.catch(() => undefined);
  try {
    const done = analyseShards(task, (shard) => onProgress?.("fitting", (shard + 1) / shards));
    if (done.size < shards)
      for (const theirs of await helpers) theirs.forEach((analysis, shard) => done.set(shard, analysis));
    spare = buffer;
    return combine(
      range(shards).map((shard) => done.get(shard) as Analysis),
      range(shards).map((index) => targetsOf({ index, count: shards }, data.Y.columns)),
    );
  } catch (error) {
    Atomics.store(task.counter, 0, shards);
    // A shard would name a bad cell by its place in the shard.
    assertFinite(targetSet.data);
    throw error;
  } finally {
    pool.abandon();
  }
}
