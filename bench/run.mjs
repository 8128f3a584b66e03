// npm run bench -- [NAME...] [--seed N] [--quick] [--chart FILE]. docs/performance.md has the method.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { printTable, python } from "./measure.mjs";
import { SCENARIOS } from "./scenarios.mjs";
import { WORKLOADS, runWorkloads } from "./workloads.mjs";

const options = {
  seed: { type: "string", default: "1" },
  quick: { type: "boolean" },
  chart: { type: "string" },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const known = [...WORKLOADS, ...Object.keys(SCENARIOS)];
const names = positionals.length > 0 ? positionals : values.quick ? WORKLOADS : known;

function stop(message) {
  console.error(message);
  process.exit(2);
}

if (names.some((name) => !known.includes(name))) stop(`Choose from: ${known.join(", ")}.`);
let versions;
try {
  [versions] = python(
    "-c",
    "import json, pandas, scipy, sklearn; print(json.dumps([scipy.__version__, sklearn.__version__, pandas.__version__]))",
  );
} catch {
  stop("Set PYTHON to a Python that has SciPy, scikit-learn and pandas.");
}
console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.version}, SciPy ${versions[0]}, scikit-learn ${versions[1]}, pandas ${versions[2]}\n`,
);

const folder = mkdtempSync(join(tmpdir(), "nonneg-bench-"));
try {
  python(join(import.meta.dirname, "workloads.py"), folder, values.seed);
  if (names.some((name) => WORKLOADS.includes(name))) await runWorkloads(folder, names, values);
  const rows = names.flatMap((name) => SCENARIOS[name]?.(folder) ?? []);
  if (rows.length > 0) printTable([["Scenario", "Measured", "Target"], ...rows]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
