import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/helpers";
import { ROOT } from "../support/needs";

test.each([
  ["mutations.mjs", ["signatures.csv", "tumours.csv"]],
  ["spectra.mjs", ["sweets.csv"]],
  ["decays.mjs", ["cores.csv"]],
  ["weekly.mjs", ["models/weekly/weeks.csv", "models/weekly/next-weeks.csv"]],
])("%s writes the committed files", (script, names) => {
  const folder = folderWith();
  execFileSync(process.execPath, [join(ROOT, "examples/scripts", script), folder]);
  for (const name of names)
    expect(readFileSync(join(folder, name), "utf8")).toBe(readFileSync(join(ROOT, "examples", name), "utf8"));
});
