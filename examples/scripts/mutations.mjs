// Writes signatures.csv and tumours.csv. The signatures are invented, and stand for no real process.
import { seeded } from "./random.mjs";
import { writeTable } from "./write-table.mjs";

/** How strongly each signature favours the channels that match a pattern, where a dot is any base. */
const PEAKS = {
  "Sig A": { ".[C>T]A": 30, "G[C>T].": 8 },
  "Sig B": { ".[C>A].": 8, "A[C>A].": 14 },
  "Sig C": { "G[C>G].": 30, "G[T>G].": 12 },
  "Sig D": { ".[T>C].": 5, ".[T>C]C": 20 },
  "Sig E": { ".[T>A]T": 25, "T[T>A].": 10 },
  "Sig F": { "A[T>G].": 25, "A[C>T].": 12 },
  // These two are nearly flat, so a fit finds them hard to tell apart.
  "Sig G": { ".[C>T].": 0.5, ".[T>C].": 0.3 },
  "Sig H": { ".[C>T].": 0.3, ".[C>A].": 0.3 },
  // This one is left out of signatures.csv, so no fit can explain it.
  unlisted: { "C[C>G].": 30, "C[T>A]A": 40 },
};
/** The expected number of mutations from each signature. */
const EXPOSURES = {
  T01: { "Sig A": 1200, "Sig B": 2400, "Sig G": 900 },
  T02: { "Sig A": 800, "Sig G": 1500 },
  T03: { "Sig A": 500, "Sig C": 3000, "Sig H": 1000 },
  T04: { "Sig A": 900, "Sig D": 1400, "Sig G": 700 },
  T05: { "Sig B": 6000, "Sig E": 1500, "Sig H": 2000 },
  T06: { "Sig A": 600, "Sig F": 1800, "Sig G": 800 },
  T07: { "Sig A": 30, "Sig B": 25, "Sig G": 45 },
  T08: { "Sig A": 1500, "Sig C": 400, "Sig D": 600, "Sig G": 1200 },
  T09: { "Sig A": 300, "Sig E": 2200, "Sig H": 500 },
  T10: { "Sig A": 700, "Sig B": 900, "Sig F": 500, "Sig H": 900 },
  T11: { "Sig A": 1000, "Sig G": 1000, unlisted: 900 },
  T12: { "Sig A": 400, "Sig D": 3500, "Sig E": 300, "Sig G": 600 },
};

const { normal, poisson } = seeded(96);
const BASES = [..."ACGT"];
const channels = ["C>A", "C>G", "C>T", "T>A", "T>C", "T>G"].flatMap((change) =>
  BASES.flatMap((before) => BASES.map((after) => `${before}[${change}]${after}`)),
);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const matches = (channel, pattern) => [...pattern].every((char, k) => char === "." || char === channel[k]);

function signatureOf(peaks) {
  const heights = channels.map((channel) => {
    const peak = sum(Object.entries(peaks).map(([pattern, size]) => (matches(channel, pattern) ? size : 0)));
    return 0.4 * Math.exp(0.25 * normal()) + peak * Math.exp(0.35 * normal());
  });
  return heights.map((height) => height / sum(heights));
}

const signatures = Object.fromEntries(
  Object.entries(PEAKS).map(([name, peaks]) => [name, signatureOf(peaks)]),
);
const listed = Object.keys(PEAKS).filter((name) => name !== "unlisted");
const countOf = (exposures, row) =>
  poisson(sum(Object.entries(exposures).map(([name, exposure]) => exposure * signatures[name][row])));

writeTable("signatures.csv", [
  ["channel", ...listed],
  ...channels.map((channel, row) => [channel, ...listed.map((name) => signatures[name][row].toFixed(6))]),
]);
writeTable("tumours.csv", [
  ["channel", ...Object.keys(EXPOSURES)],
  ...channels.map((channel, row) => [channel, ...Object.values(EXPOSURES).map((each) => countOf(each, row))]),
]);
