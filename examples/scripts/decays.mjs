// Writes cores.csv: the NMR echo trains of three rock cores, in porosity units, from known distributions.
import { seeded } from "./random.mjs";
import { writeTable } from "./write-table.mjs";

/** Each peak is a bell over the logarithm of the time constant: its centre in ms, and its area. */
const CORES = {
  sandstone: [
    { centre: 8, area: 5 },
    { centre: 150, area: 15 },
  ],
  siltstone: [{ centre: 20, area: 12 }],
  limestone: [
    { centre: 30, area: 4 },
    { centre: 400, area: 12 },
  ],
};
/** The standard deviation of every bell, in decades. */
const WIDTH = 0.2;
const [ECHOES, SPACING, NOISE] = [1000, 1.2, 0.05];

const { normal } = seeded(1200);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const steps = Array.from({ length: 81 }, (_, k) => (k - 40) / 10);
const bell = steps.map((z) => Math.exp((-z * z) / 2));
const decayOf = ({ centre, area }, time) =>
  (area * sum(steps.map((z, k) => bell[k] * Math.exp(-time / (centre * 10 ** (WIDTH * z)))))) / sum(bell);

const rows = Array.from({ length: ECHOES }, (_, k) => {
  const time = (k + 1) * SPACING;
  const echoes = Object.values(CORES).map(
    (peaks) => sum(peaks.map((peak) => decayOf(peak, time))) + NOISE * normal(),
  );
  return [time.toFixed(1), ...echoes.map((echo) => echo.toFixed(3))];
});
writeTable("cores.csv", [["time_ms", ...Object.keys(CORES)], ...rows]);
