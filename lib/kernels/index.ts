import { FUSED, type Kernels, PLAIN } from "./binary.generated.js";
import { memory } from "./heap.js";

function decode(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

const fused = decode(FUSED);

/** Fused multiply-add needs relaxed SIMD, which Node has from version 22. The builds differ in rounding. */
export const BUILD: "fused" | "plain" = WebAssembly.validate(fused) ? "fused" : "plain";

const compiled = new WebAssembly.Module(BUILD === "fused" ? fused : decode(PLAIN));

/** Everything exported from the assembly/ folders, where each function is described. */
export const kernels = new WebAssembly.Instance(compiled, { env: { memory } }).exports as unknown as Kernels;
