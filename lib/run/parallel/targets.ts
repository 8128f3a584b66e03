import { setImmediate } from "node:timers/promises";
import { type DenseMatrix, isSparse } from "../../base/matrix.js";
import { range } from "../../base/numbers.js";
import type { Dataset, TargetSet } from "../../dataset/dataset.js";
import { type Analysis, analyse, analyseTargetSet, combine, narrowTargetSet } from "../../models/analysis.js";
import { assertFinite } from "../../problem/features.js";
import type { Data, Spec } from "../../problem/types.js";
import type { Options } from "../../request/schema.js";
import { sliceOf } from "../../sources/load.js";
import type { Context } from "../context.js";

/** Threads claim runs of the targets from a shared counter, so one that starts late just takes fewer. */
export interface TargetsTask {
  kind: "targets";
  targetSet: TargetSet;
  spec: Spec;
  options: Options;
  runs: number;
  counter: Int32Array;
}

/** About 50 ms of solving: less does not repay a thread. */
const LEAST_FLOPS: number = 2e8;
const RUNS_PER_THREAD: number = 12;

export function analyseRuns(
  { targetSet, spec, options, runs, counter }: TargetsTask,
  onRun?: (run: number) => void,
): Map<number, Analysis> {
  const done = new Map<number, Analysis>();
  for (let index = Atomics.add(counter, 0, 1); index < runs; index = Atomics.add(counter, 0, 1)) {
    done.set(
      index,
      analyseTargetSet(
        narrowTargetSet(targetSet, sliceOf({ index, count: runs }, targetSet.targets.length)),
        spec,
        options,
      ),
    );
    onRun?.(index);
  }
  return done;
}

/** An idle thread does not collect garbage, so a new buffer for each job would pile up there. */
let spare: SharedArrayBuffer | undefined;

function share({ X, Y, ...rest }: Data): { data: Data; buffer: SharedArrayBuffer } {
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

/** Each run prepares X anew, so there are only as many as keep that a small part of the work. */
function runCount({ data: { X, Y } }: TargetSet, options: Options, threads: number): number {
  const repeats =
    (typeof options.alpha === "string" ? 100 : 1) * (options.maxFeatures ? 100 : 1) +
    (options.bootstrap ?? 0);
  const cells = isSparse(X) ? X.values.length : X.rows * X.columns;
  const size = Math.min(X.rows, X.columns);
  const flops = repeats * Y.columns * (8 * cells + size ** 3 / 3);
  const preparation = (1 + (options.bootstrap ?? 0)) * cells * (isSparse(X) ? 10 : size);
  return flops < LEAST_FLOPS
    ? 1
    : Math.min(Y.columns, RUNS_PER_THREAD * threads, Math.floor(flops / (4 * preparation)));
}

/** As `analyse`, with the targets spread over threads where that pays. */
export async function analyseInParallel(
  dataset: Dataset,
  spec: Spec,
  options: Options,
  { pool, onProgress }: Context,
): Promise<Analysis> {
  const [targetSet, ...otherSets] = dataset.targetSets;
  const runs =
    pool && pool.size > 0 && otherSets.length === 0 ? runCount(targetSet, options, pool.size + 1) : 1;
  if (!pool || runs < 2)
    return analyse(dataset, spec, options, onProgress && ((done): void => onProgress("fitting", done)));

  // Lets the pool hear from a thread whose last answer was not waited for, so that it counts as idle.
  await setImmediate();
  const { data, buffer } = share(targetSet.data);
  const task: TargetsTask = {
    kind: "targets",
    targetSet: { ...targetSet, data },
    spec,
    options,
    runs,
    counter: new Int32Array(new SharedArrayBuffer(4)),
  };
  const helpers = Promise.all(
    range(Math.min(pool.size, runs - 1)).map(() => pool.run<Map<number, Analysis>>(task)),
  );
  // They are not awaited if this thread has done every run, or has failed.
  helpers.catch(() => undefined);
  try {
    const done = analyseRuns(task, (run) => onProgress?.("fitting", (run + 1) / runs));
    if (done.size < runs)
      for (const theirs of await helpers) theirs.forEach((analysis, run) => done.set(run, analysis));
    spare = buffer;
    return combine(
      range(runs).map((run) => done.get(run) as Analysis),
      range(runs).map((index) => sliceOf({ index, count: runs }, data.Y.columns)),
    );
  } catch (error) {
    Atomics.store(task.counter, 0, runs);
    // A run would name a bad cell by its place in the run.
    assertFinite(targetSet.data);
    throw error;
  } finally {
    pool.abandon();
  }
}
