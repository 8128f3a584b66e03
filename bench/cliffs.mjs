// Ordinary problems on which the wrong method takes far too long, each beside a few lines of Python.
import { check, failure, figure, here, milliseconds, node, printTable, python } from "./measure.mjs";

/** The least speed that passes, as a multiple of the peer's. */
const FLOORS = { banded: 1.5, image: 1.5, cone: 6, gaps: 1, constrained: 1 };
const MOST_MEGABYTES = { image: 500 };
/** How far the residuals may differ, since the peers stop at tolerances of their own. */
const SAME_RESIDUAL = 1e-6;
/** Ten times the entries no longer fit in cache, so "about ten times as long" allows this much. */
const MOST_GROWTH = 15;
const PATIENCE_SECONDS = 60;

export const CLIFFS = Object.keys(FLOORS);

function race(folder, seed, name) {
  const [peer] = python(here("peers/cliffs.py"), folder, seed, name);
  try {
    const [own] = node([here("cliff.mjs"), folder, JSON.stringify(peer.request)], 1000 * PATIENCE_SECONDS);
    // The data are of order 1, and `banded` fits exactly, so a small residual is compared absolutely.
    const gap = (own.residual - peer.residual) / Math.max(1, peer.residual);
    // A lower residual than the peer's is fine, except under a penalty, where it means another answer.
    const miss = peer.request.alpha ? Math.abs(gap) : gap;
    return { peer, own, gap, isRight: own.status === "optimal" && miss <= SAME_RESIDUAL };
  } catch (error) {
    return { peer, failed: failure(error, PATIENCE_SECONDS) };
  }
}

export function runCliffs(folder, names, { seed }) {
  const rows = CLIFFS.filter((name) => names.includes(name)).map((name) => {
    const { peer, own, gap, isRight, failed } = race(folder, seed, name);
    const rival = `${peer.peer}, ${milliseconds(peer.seconds)}`;
    if (failed) return [name, failed, rival, "", `${FLOORS[name]}: ${check(false)}`, "", "", ""];
    const [ratio, most] = [peer.seconds / own.seconds, MOST_MEGABYTES[name]];
    return [
      name,
      milliseconds(own.seconds),
      rival,
      figure(ratio),
      `${FLOORS[name]}: ${check(ratio >= FLOORS[name])}`,
      own.status,
      `${check(isRight)} (${gap.toExponential(0)})`,
      most ? `${own.megabytes}, under ${most}: ${check(own.megabytes < most)}` : own.megabytes,
    ];
  });
  printTable([
    ["Cliff", "nonneg", "Peer", "Ratio", "Floor", "Status", "Optimal, same residual", "Peak MB"],
    ...rows,
  ]);
}

/** A scenario: `banded` at its own size and at ten times that. */
export function tenfold(folder, { seed }) {
  const [short, long] = ["banded", "banded_tenfold"].map((name) => race(folder, seed, name));
  const failed = short.failed ?? long.failed;
  const factor = failed ? NaN : long.own.seconds / short.own.seconds;
  return [
    [
      "Ten times the entries of banded",
      failed ??
        `${figure(factor)} times as long, ${milliseconds(long.own.seconds)}, ${long.own.megabytes} MB`,
      `at most ${MOST_GROWTH}, same residual: ${check(factor <= MOST_GROWTH && short.isRight && long.isRight)}`,
    ],
  ];
}
