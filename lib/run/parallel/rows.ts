// One table read in shards: by threads, by separate functions, or from summaries stored earlier.
import pMap from "p-map";
import { checkDeadline } from "../../base/deadline.js";
import { range, sum } from "../../base/numbers.js";
import { finishDigest } from "../../dataset/collector.js";
import type { Dataset } from "../../dataset/dataset.js";
import { type Digest, mergeDigests } from "../../dataset/digest.js";
import type { ByteRange } from "../../formats/csv/reader.js";
import { isSplittable } from "../../formats/open.js";
import { type ResolvedRequest, withOrigins } from "../../sources/load.js";
import { type RowShard, type Survey, digestShard } from "../../sources/row-shards.js";
import type { Part, Source } from "../../sources/source.js";
import type { InputFile } from "../../storage/input.js";
import { checkTallies } from "../../tables/totals/tally.js";
import type { Cache } from "../cache.js";
import { type Context, bytesOf, watched } from "../context.js";
import { decodeDigest, encodeDigest, summaryKey, surveyOf } from "../summaries.js";

export interface RowsTask {
  kind: "rows";
  request: ResolvedRequest;
  survey: Survey;
  file: Omit<Part, "read">;
  byteRange?: ByteRange;
  deadline: number;
}

/** A thread reads this much in about a tenth of a second. Less is not worth starting one. */
export const THREAD_BYTES: number = 16 * 2 ** 20;
const CONCURRENT_REQUESTS: number = 16;
/** Digests are merged this many at a time, which bounds memory. */
const MERGED_AT_ONCE: number = 128;

export function sizeOf({ file, byteRange }: RowShard): number {
  return byteRange ? byteRange.end - byteRange.start : file.size;
}

/** Cuts plain text files that are longer than `bytes` into equal ranges. */
export async function cutRows({ files, options }: Source, bytes: number): Promise<RowShard[]> {
  const cut = async (file: InputFile): Promise<RowShard[]> => {
    if (file.size <= bytes || !(await isSplittable(file, options))) return [{ file }];
    const count = Math.ceil(file.size / bytes);
    const edge = (k: number): number => Math.round(k * (file.size / count));
    return range(count).map((k) => ({ file, byteRange: { start: edge(k), end: edge(k + 1) } }));
  };
  return (await pMap(files, cut, { concurrency: CONCURRENT_REQUESTS })).flat();
}

export async function loadShards(
  request: ResolvedRequest,
  shards: readonly RowShard[],
  context: Context,
  cache?: Cache,
): Promise<Dataset> {
  const { pool, deadline, onProgress } = context;
  const survey = await surveyOf(watched(request, { deadline }), cache);
  const total = bytesOf(request.X.files);
  let done = 0;
  let merged: Digest[] = [];
  for (let first = 0; first < shards.length; first += MERGED_AT_ONCE) {
    const some = shards.slice(first, first + MERGED_AT_ONCE);
    const keys = cache ? some.map((shard) => summaryKey(request, survey, shard)) : [];
    const digests = await pMap(some, async (_, k) => decodeDigest(await cache?.get(keys[k])), {
      concurrency: CONCURRENT_REQUESTS,
    });
    const queue = range(some.length).filter((k) => !digests[k]);
    const helpers = pool && sum(queue.map((k) => sizeOf(some[k]))) > 2 * THREAD_BYTES ? pool.size : 0;
    const threads = range(1 + helpers).map(async (thread) => {
      for (let k = queue.shift(); k !== undefined; k = queue.shift()) {
        const digest = await digestOn(request, survey, some[k], {
          deadline,
          pool: thread > 0 ? pool : undefined,
        }).catch((error: unknown) => {
          queue.length = 0;
          throw error;
        });
        await cache?.put(keys[k], encodeDigest(digest));
        digests[k] = digest;
        onProgress?.("reading", (done += sizeOf(some[k])) / total);
      }
    });
    await Promise.all(threads);
    checkDeadline(deadline);
    merged = [mergeDigests([...merged, ...digests.filter((digest) => digest !== undefined)], deadline)];
  }
  checkTallies(merged[0].logs.X.tallies, "X");
  return withOrigins(
    finishDigest(merged[0], { X: survey.table }, survey.roles, request.plan, deadline),
    request,
  );
}

/** On another thread, where there is a pool. */
export function digestOn(
  request: ResolvedRequest,
  survey: Survey,
  { file, byteRange }: RowShard,
  { deadline, pool }: Context,
): Promise<Digest> {
  const { name, size, version, locator, within } = file;
  const own = { ...request, X: { ...request.X, files: [] } };
  if (pool && locator)
    return pool.run({
      kind: "rows",
      request: own,
      survey,
      file: { name, size, version, locator, within },
      byteRange,
      deadline,
    } satisfies RowsTask);
  const [watchedFile] = watched({ ...own, X: { ...own.X, files: [file] } }, { deadline }).X.files;
  return digestShard({ ...own, deadline }, survey, { file: watchedFile, byteRange });
}
