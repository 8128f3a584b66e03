import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Writes rows of plain cells as CSV, under examples/ or the folder that the script was given. */
export function writeTable(name, rows) {
  const path = join(process.argv[2] ?? dirname(import.meta.dirname), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, rows.map((row) => `${row.join()}\n`).join(""));
}
