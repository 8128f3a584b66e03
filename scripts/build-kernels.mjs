// Compiles the AssemblyScript kernels and embeds them in a module, so that no bundler needs a loader.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

// Node 20 does not inline WebAssembly calls, and one call in an inner loop halves its speed.
binaryen.setAlwaysInlineMaxSize(60);

const entries = ["kernels", "solve", "certify"].map((layer) => `lib/${layer}/assembly/index.ts`);
const options = `${entries.join(" ")} --outFile kernels.wasm -O3 --runtime stub --noAssert
  --enable simd,threads --importMemory --sharedMemory --noExportMemory
  --initialMemory 1 --maximumMemory 65536 --disableWarning 112`;

const { error } = await asc.main(options.split(/\s+/), {
  stderr: process.stderr,
  writeFile(_name, bytes) {
    const text = Buffer.from(bytes).toString("base64");
    writeFileSync("lib/kernels/binary.generated.ts", `export const BINARY: string = "${text}";\n`);
  },
});
if (error) throw error;
