// The shared workloads, beside every peer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check, figure, milliseconds, node, printTable, python } from "./measure.mjs";

const FLOORS = { small: 1, tall: 6, square: 3, wide: 3, signatures: 4, spectra: 8, decays: 6, path: 1.2 };
/** Product and peers take turns, and each keeps its best, since a shared machine's speed drifts. */
const ROUNDS = 4;
const PATIENCE_SECONDS = 15;

const timeOf = (folder, name, solver, timeout) =>
  node([join(import.meta.dirname, "solver.mjs"), folder, name, solver], timeout)[0];
const fastest = (runs) => runs.reduce((best, run) => (run.seconds < best.seconds ? run : best), runs[0]);

function javaScriptPeer(folder, { name, request, shape }, solver) {
  if (request.model === "lasso" || (solver === "quadprog" ? shape[1] > shape[0] : request.alpha)) return "";
  try {
    return milliseconds(timeOf(folder, name, solver, 1000 * PATIENCE_SECONDS).seconds);
  } catch (error) {
    return error.code === "ETIMEDOUT" ? `over ${PATIENCE_SECONDS} s` : "failed";
  }
}

export function runWorkloads(folder, names, { chart, quick }) {
  const workloads = JSON.parse(readFileSync(join(folder, "workloads.json"), "utf8")).filter(({ name }) =>
    names.includes(name),
  );
  const ratios = [];
  const rows = workloads.map((workload) => {
    const { name, shape } = workload;
    const runs = Array.from({ length: ROUNDS }, () => [
      ...python(join(import.meta.dirname, "peers/dense.py"), folder, name),
      { peer: "own", ...timeOf(folder, name, "nonneg") },
    ]).flat();
    const [own, peer, gram] = [/own/, /^scipy$|sklearn/, /gram/].map((kind) =>
      fastest(runs.filter((run) => kind.test(run.peer))),
    );
    const ratio = peer.seconds / own.seconds;
    ratios.push([name, ratio]);
    return [
      name,
      shape.map((count) => count.toLocaleString("en-US")).join(" x "),
      milliseconds(own.seconds),
      milliseconds(own.first),
      milliseconds(peer.seconds),
      figure(ratio),
      `${FLOORS[name]}: ${check(ratio >= FLOORS[name])}`,
      gram ? figure(gram.seconds / own.seconds) : "",
      ...["ml-fcnnls", "quadprog"].map((solver) => (quick ? "" : javaScriptPeer(folder, workload, solver))),
      check(own.status === "optimal" && own.objective <= peer.objective * (1 + 1e-9)),
      own.megabytes,
    ];
  });
  printTable([
    [
      "Workload",
      "Shape",
      "nonneg",
      "First call",
      "Peer",
      "Ratio",
      "Floor",
      "Ratio to scipy+gram",
      "ml-fcnnls",
      "quadprog",
      "As exact",
      "Peak MB",
    ],
    ...rows,
  ]);
  console.log(
    `Geometric mean of the ratios: ${figure(ratios.reduce((product, [, ratio]) => product * ratio, 1) ** (1 / ratios.length))}\n`,
  );
  if (chart) return drawChart(chart, ratios);
}

async function drawChart(path, ratios) {
  const { ACCENT, MAIN, bottomAxis, figure: frame, linear } = await import("../dist/lib/report/chart.js");
  const { markup } = await import("../dist/lib/report/markup.js");
  const box = { left: 90, right: 560, top: 32, bottom: 32 + 24 * ratios.length };
  const x = linear([0, ...ratios.map(([, ratio]) => 1.08 * ratio)], box.left, box.right);
  const bars = ratios.map(([name, ratio], i) => {
    const y = box.top + 24 * i;
    return markup`<text x="82" y="${y + 16}" text-anchor="end">${name}</text><rect x="${box.left}" y="${y + 4}" width="${x(ratio) - box.left}" height="16" fill="${MAIN}"/><text x="${x(ratio) + 6}" y="${y + 16}">${ratio}</text>`;
  });
  const parity = markup`<path d="M${x(1)} ${box.top}V${box.bottom}" stroke="${ACCENT}"/>`;
  const axis = bottomAxis(x, box, "Times the speed of SciPy (path: scikit-learn). The line is equal speed.");
  writeFileSync(
    path,
    `${frame("Speed on one thread", 590, box.bottom + 44, markup`${axis}${bars}${parity}`).text}\n`,
  );
}

export const WORKLOADS = Object.keys(FLOORS);
