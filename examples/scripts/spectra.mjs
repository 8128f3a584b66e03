// Writes sweets.csv: absorbance spectra of known mixtures of the dyes in dyes.csv.
import { readFileSync } from "node:fs";
import { seeded } from "./random.mjs";
import { writeTable } from "./write-table.mjs";

/** The amounts of dyes A to D, and then of a dye that dyes.csv lacks. */
const AMOUNTS = {
  lemon: [0.9, 0.05, 0, 0, 0],
  orange: [0.45, 0.6, 0, 0, 0],
  cherry: [0, 0.3, 0.7, 0, 0],
  mint: [0.35, 0, 0, 0.4, 0],
  cola: [0.4, 0.25, 0.35, 0.15, 0],
  plum: [0, 0, 0.5, 0.2, 0.2],
};
const NOISE = 0.004;
const unlistedDye = (wavelength) => Math.exp(-(((wavelength - 580) / 22) ** 2));

const { normal } = seeded(400);
const dyes = readFileSync(new URL("../dyes.csv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split(",").map(Number));

// Like many instruments, this one scans from long wavelengths to short.
const rows = dyes.toReversed().map(([wavelength, ...listed]) => {
  const pure = [...listed, unlistedDye(wavelength)];
  const absorbances = Object.values(AMOUNTS).map((amounts) =>
    amounts.reduce((sum, amount, j) => sum + amount * pure[j], NOISE * normal()),
  );
  return [wavelength, ...absorbances.map((absorbance) => absorbance.toFixed(4))];
});
writeTable("sweets.csv", [["wavelength", ...Object.keys(AMOUNTS)], ...rows]);
