// A fit too large for one function. Each shard leaves its part on a cache; the whole fit takes what
// it finds there and works out the rest, so a lost or repeated shard changes nothing but the time.
import { InputError } from "../base/errors.js";
import { range } from "../base/numbers.js";
import { loadedOfDigest } from "../dataset/collector.js";
import type { ByteRange } from "../formats/csv/reader.js";
import { type Analysis, combine } from "../models/analysis.js";
import { type Description, buildResult } from "../models/result.js";
import type { Detail } from "../report/details.js";
import { type Cache, encodeDigest, fingerprint } from "../run/cache.js";
import { type Context, bytesOf } from "../run/context.js";
import { type Fit, fitLoaded, runFit, withTimeLimit } from "../run/fit.js";
import { type Piece, cutIntoPieces, digestAll, digestOne, pieceName, sizeOf } from "../run/parallel/rows.js";
import {
  type ResolvedRequest,
  type TargetSlice,
  countTargets,
  inputsOf,
  isDivisible,
  sliceOf,
} from "../sources/load.js";
import type { InputFile } from "../storage/input.js";

export interface ShardSizes {
  /** Of text that one function reads. */
  bytes: number;
  targets: number;
}

export const DEFAULT_SHARD_SIZES: ShardSizes = { bytes: 2 ** 30, targets: 200_000 };

export type Shard = { file: string; byteRange?: ByteRange } | { slice: TargetSlice };

interface Plan {
  pieces: Piece[];
  slices: TargetSlice[];
}

interface SliceFit {
  description: Description;
  analysis: Analysis;
  details: Detail[];
}

/** Cross-validation, the bootstrap and subset search each cost about a hundred fits a target. */
const COSTLY_TARGET: number = 100;

async function planFor(request: ResolvedRequest, sizes: ShardSizes): Promise<Plan> {
  const { X, options } = request;
  if (isDivisible(request) && (X.kind !== "file" || X.files[0].size > sizes.bytes)) {
    return { pieces: await cutIntoPieces(X.files, sizes.bytes), slices: [] };
  }
  const cost =
    typeof options.alpha === "string" || options.bootstrap || options.maxFeatures ? COSTLY_TARGET : 1;
  const most = Math.ceil(sizes.targets / cost);
  // Every target takes up at least a byte, even when compressed.
  const count = bytesOf(inputsOf(request)) > most ? Math.ceil((await countTargets(request)) / most) : 1;
  return { pieces: [], slices: count > 1 ? range(count).map((index) => ({ index, count })) : [] };
}

function sliceName(request: ResolvedRequest, slice: TargetSlice): string {
  return `${fingerprint([request, slice])}.bin`;
}

/** The shards still to be done, or none if what is left suits one function. */
export async function pendingShards(
  request: ResolvedRequest,
  sizes: ShardSizes,
  cache: Cache,
): Promise<Shard[]> {
  const { pieces, slices } = await planFor(request, sizes);
  const shards: Shard[] = [];
  let bytes = 0;
  for (const piece of pieces) {
    if (await cache.has(pieceName(request, piece))) continue;
    shards.push({ file: piece.file.name, byteRange: piece.byteRange });
    bytes += sizeOf(piece);
  }
  for (const slice of slices) if (!(await cache.has(sliceName(request, slice)))) shards.push({ slice });
  return slices.length > 0 || bytes > sizes.bytes ? shards : [];
}

export async function runRowShard(
  request: ResolvedRequest,
  file: InputFile,
  byteRange: ByteRange | undefined,
  context: Context,
  cache: Cache,
): Promise<void> {
  const piece = { file, byteRange };
  await cache.put(
    pieceName(request, piece),
    encodeDigest(await digestOne(request, piece, { deadline: context.deadline })),
  );
}

export async function runTargetShard(
  request: ResolvedRequest,
  slice: TargetSlice,
  context: Context,
  cache: Cache,
): Promise<SliceFit> {
  const fit = await runFit(request, context, slice);
  const details =
    slice.index === 0
      ? fit.details().map((detail) => ({
          ...detail,
          reason: detail.reason && `${detail.reason} among the first ${fit.result.targets.length} targets`,
        }))
      : [];
  const part = { description: fit.description, analysis: fit.analysis, details };
  if (fit.result.status !== "time-limit") await cache.putValue(sliceName(request, slice), part);
  return part;
}

export async function runCachedFit(
  request: ResolvedRequest,
  sizes: ShardSizes,
  given: Context,
  cache: Cache,
): Promise<Fit> {
  const context = withTimeLimit(request, given);
  const { pieces, slices } = await planFor(request, sizes);
  if (slices.length > 0) return joinSlices(request, slices, context, cache);
  if (pieces.length === 0) return runFit(request, context);
  try {
    return await fitLoaded(
      loadedOfDigest(await digestAll(request, pieces, context, cache)),
      request,
      context,
    );
  } catch (error) {
    // A cut may have fallen inside quotes, which only reading from the start can tell.
    const mayBeCut =
      error instanceof InputError &&
      error.code === "invalid-file" &&
      pieces.some(({ byteRange }) => byteRange);
    if (mayBeCut) return runFit(request, context);
    throw error;
  }
}

async function joinSlices(
  request: ResolvedRequest,
  slices: readonly TargetSlice[],
  context: Context,
  cache: Cache,
): Promise<Fit> {
  const parts: SliceFit[] = [];
  for (const slice of slices) {
    parts.push(
      (await cache.getValue<SliceFit>(sliceName(request, slice))) ??
        (await runTargetShard(request, slice, context, cache)),
    );
  }
  const [first] = parts;
  const targets = parts.flatMap(({ description }) => description.targets);
  const rowsDropped =
    first.description.rowsDropped && parts.flatMap(({ description }) => description.rowsDropped ?? []);
  const analysis = combine(
    parts.map((part) => part.analysis),
    slices.map((slice) => sliceOf(slice, targets.length)),
  );
  return {
    result: buildResult({ ...first.description, targets, rowsDropped }, request.options, analysis),
    details: (): Detail[] => first.details,
  };
}
