// One table read in pieces: by threads, by separate functions, or from summaries stored earlier.
import pMap from "p-map";
import { range } from "../../base/numbers.js";
import { type Digest, mergeDigests } from "../../dataset/digest.js";
import type { ByteRange } from "../../formats/csv/reader.js";
import { isSplittable } from "../../formats/open.js";
import { type ResolvedRequest, digestPiece } from "../../sources/load.js";
import type { InputFile } from "../../storage/input.js";
import { type Cache, decodeDigest, encodeDigest, fingerprint } from "../cache.js";
import { type Context, bytesOf, checkDeadline, watched } from "../context.js";

export interface Piece {
  file: InputFile;
  byteRange?: ByteRange;
}

export interface PieceTask {
  kind: "piece";
  request: ResolvedRequest;
  file: Omit<InputFile, "read">;
  byteRange?: ByteRange;
  deadline: number;
}

/** A thread reads this much in about a tenth of a second. Less is not worth starting one. */
export const THREAD_BYTES: number = 16 * 2 ** 20;
const CONCURRENT_REQUESTS: number = 16;
/** Digests are merged this many at a time, which bounds memory. */
const MERGED_AT_ONCE: number = 128;

export function sizeOf({ file, byteRange }: Piece): number {
  return byteRange ? byteRange.end - byteRange.start : file.size;
}

/** Cuts plain text files that are longer than `bytes` into equal stretches. */
export async function cutIntoPieces(files: readonly InputFile[], bytes: number): Promise<Piece[]> {
  const cut = async (file: InputFile): Promise<Piece[]> => {
    if (file.size <= bytes || !(await isSplittable(file))) return [{ file }];
    const count = Math.ceil(file.size / bytes);
    const edge = (k: number): number => Math.round(k * (file.size / count));
    return range(count).map((k) => ({ file, byteRange: { start: edge(k), end: edge(k + 1) } }));
  };
  return (await pMap(files, cut, { concurrency: CONCURRENT_REQUESTS })).flat();
}

/** A summary does not depend on the model or its penalty, so changing those reuses it. */
export function pieceName({ X, sampleWeight, options }: ResolvedRequest, { file, byteRange }: Piece): string {
  const { target, features, labels, missing, range: within } = options;
  return `${fingerprint([file.name, file.version, byteRange, X.options, sampleWeight, target, features, labels, missing, within])}.json`;
}

export async function digestAll(
  request: ResolvedRequest,
  pieces: readonly Piece[],
  context: Context,
  cache?: Cache,
): Promise<Digest> {
  const total = bytesOf(request.X.files);
  let done = 0;
  let merged: Digest[] = [];
  for (let first = 0; first < pieces.length; first += MERGED_AT_ONCE) {
    const batch = pieces.slice(first, first + MERGED_AT_ONCE);
    const stored = async (piece: Piece): Promise<Digest | undefined> => {
      const bytes = await cache?.get(pieceName(request, piece));
      return bytes && decodeDigest(bytes);
    };
    const digests = await pMap(batch, stored, { concurrency: CONCURRENT_REQUESTS });
    const queue = range(batch.length).filter((k) => !digests[k]);
    const { pool } = context;
    const helpers =
      pool && queue.reduce((bytes, k) => bytes + sizeOf(batch[k]), 0) > 2 * THREAD_BYTES ? pool.size : 0;
    const lanes = range(1 + helpers).map(async (lane) => {
      for (let k = queue.shift(); k !== undefined; k = queue.shift()) {
        const digest = await digestOne(request, batch[k], {
          deadline: context.deadline,
          pool: lane > 0 ? pool : undefined,
        }).catch((error: unknown) => {
          queue.length = 0;
          throw error;
        });
        await cache?.put(pieceName(request, batch[k]), encodeDigest(digest));
        digests[k] = digest;
        context.onProgress?.("reading", (done += sizeOf(batch[k])) / total);
      }
    });
    await Promise.all(lanes);
    checkDeadline(context.deadline);
    merged = [mergeDigests([...merged, ...digests.filter((digest) => digest !== undefined)])];
  }
  return merged[0];
}

export function digestOne(
  request: ResolvedRequest,
  { file, byteRange }: Piece,
  { deadline, pool }: Context,
): Promise<Digest> {
  const { name, size, version, locator } = file;
  if (pool && locator) {
    const task: PieceTask = {
      kind: "piece",
      request: { ...request, X: { ...request.X, files: [] } },
      file: { name, size, version, locator },
      byteRange,
      deadline,
    };
    return pool.run(task);
  }
  const own = watched({ ...request, X: { ...request.X, files: [file] } }, { deadline });
  return digestPiece(own, own.X.files[0], byteRange);
}
