// Kernels, then the library in dist/.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";

await import("./build-kernels.mjs");
await import("./build-engine.mjs");
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [createRequire(import.meta.url).resolve("typescript/bin/tsc")], {
  stdio: "inherit",
});
await import("./build-page.mjs");
