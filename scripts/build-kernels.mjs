// Embeds both builds of the kernels in a module, so that no bundler needs a loader.
import { writeFileSync } from "node:fs";
import { compileKernels } from "./compile-kernels.mjs";

const plain = await compileKernels("-O3", "--noAssert");
const fused = await compileKernels("-O3", "--noAssert", "--enable", "relaxed-simd");
const { declarations } = await compileKernels("--bindings", "raw");

// Called without glue code, a record is its address, and a boolean comes back as 0 or 1.
const signatures = [...declarations.matchAll(/export function (.*)/g)].map(([, signature]) =>
  signature.replace(/__Record\d+<\w+>/g, "number").replace(/boolean;$/, "0 | 1;"),
);

writeFileSync(
  "lib/kernels/binary.generated.ts",
  `export interface Kernels {\n  ${signatures.join("\n  ")}\n}
export const PLAIN: string = "${plain.binary.toString("base64")}";
export const FUSED: string = "${fused.binary.toString("base64")}";\n`,
);
