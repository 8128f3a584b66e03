import { BINARY } from "./binary.generated.js";
import { memory } from "./heap.js";

type Address = number;

/** Each is described beside its source in assembly/. */
// prettier-ignore
interface Kernels {
  dot(a: Address, b: Address, length: number): number;
  addScaled(y: Address, x: Address, factor: number, length: number): void;
  squaredDistance(y: Address, x: Address, factor: number, length: number): number;
  copy(to: Address, from: Address, length: number): void;
  clear(vector: Address, length: number): void;
  gather(to: Address, from: Address, picks: Address, count: number): void;
  transpose(to: Address, stride: number, tile: Address, rows: number, columns: number): void;
  crossProduct(
    c: Address, cStride: number, sign: number, rows: number, band: number,
    a: Address, aStride: number, aPicks: Address, aCount: number,
    b: Address, bStride: number, bPicks: Address, bCount: number,
  ): void;
  listNonzeros(x: Address, length: number, picks: Address): number;
  subtractColumns(y: Address, b: Address, rows: number, a: Address, stride: number, x: Address, picks: Address, count: number): void;
  solveTransposed(r: Address, stride: number, known: number, size: number, v: Address): void;
  solveUpper(r: Address, stride: number, size: number, v: Address): void;
  extendCholesky(r: Address, stride: number, known: number, size: number, floors: Address): number;
  separation(r: Address, stride: number, size: number, position: number, work: Address): number;
  estimateCondition(r: Address, stride: number, size: number, norms: Address, members: Address, work: Address): number;
  reflect(
    head: number, tail: Address, length: number,
    heads: Address, headStride: number, tails: Address, tailStride: number, count: number,
  ): number;
}

const bytes = Uint8Array.from(atob(BINARY), (character) => character.charCodeAt(0));
const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { memory } });

/** Everything compiled from the assembly/ folders. Each layer gives its own part a type. */
export const compiled: unknown = instance.exports;

export const kernels = compiled as Kernels;
