// Partial results in a store, under names made of all that they depend on.
import { createHash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import type { DenseMatrix } from "../base/matrix.js";
import type { Digest } from "../dataset/digest.js";
import { joinSamples } from "../dataset/rows.js";
import type { InputFile } from "../storage/input.js";
import { type Store, contentsOf } from "../storage/store.js";

const SUMMARY_VERSION: number = 1;
/** A report's rows come from all parts, so each keeps few. */
const STORED_SAMPLE_ROWS: number = 32;

export function fingerprint(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

/** JSON, with each matrix as base64 of little-endian doubles. */
export function encodeDigest(digest: Digest): Buffer {
  const stored = {
    version: SUMMARY_VERSION,
    ...digest,
    sample: joinSamples([digest.sample], STORED_SAMPLE_ROWS),
  };
  const pack = (_: string, value: unknown): unknown =>
    value instanceof Float64Array
      ? Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64")
      : value;
  return Buffer.from(JSON.stringify(stored, pack));
}

/** Nothing for a damaged summary or a later release's: the part is simply read again. */
export function decodeDigest(bytes: Buffer): Digest | undefined {
  try {
    const { version, ...digest } = JSON.parse(bytes.toString()) as Digest & { version: number };
    const matrices: DenseMatrix[] = [
      digest.sample.table,
      ...digest.shares.map(({ summary }) => summary.factor),
    ];
    for (const matrix of matrices)
      matrix.data = new Float64Array(new Uint8Array(Buffer.from(String(matrix.data), "base64")).buffer);
    return version === SUMMARY_VERSION &&
      matrices.every(({ rows, columns, data }) => data.length === rows * columns)
      ? digest
      : undefined;
  } catch {
    return undefined;
  }
}

export class Cache {
  private listing: Promise<Map<string, InputFile>> | undefined;
  private readonly used: Set<string> = new Set();

  constructor(
    private readonly store: Store,
    private readonly prefix: string,
  ) {}

  async has(name: string): Promise<boolean> {
    return (await this.files()).has(this.prefix + name);
  }

  async get(name: string): Promise<Buffer | undefined> {
    this.used.add(this.prefix + name);
    const file = (await this.files()).get(this.prefix + name);
    return file && contentsOf(file);
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    await this.store.put(this.prefix + name, bytes);
  }

  /** For what only lives through one run, and so needs no lasting format. */
  async getValue<Value>(name: string): Promise<Value | undefined> {
    const bytes = await this.get(name);
    return bytes && (deserialize(bytes) as Value);
  }

  putValue(name: string, value: unknown): Promise<void> {
    return this.put(name, serialize(value));
  }

  /** Deletes what was there at first and has not been asked for. */
  async tidy(): Promise<void> {
    for (const key of (await this.files()).keys()) if (!this.used.has(key)) await this.store.delete(key);
  }

  private files(): Promise<Map<string, InputFile>> {
    return (this.listing ??= this.store
      .list(this.prefix)
      .then((files) => new Map(files.map((file) => [file.name, file]))));
  }
}
