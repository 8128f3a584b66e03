import { formatCount } from "../base/limits.js";
import { range, sum } from "../base/numbers.js";
import type { FitResult } from "../models/result-schema.js";
import {
  ACCENT,
  COLOURS,
  MAIN,
  MORE_COLOURS,
  MUTED,
  NAME_LENGTH,
  bottomAxis,
  figure,
  leftAxis,
  legend,
  linear,
  roomFor,
} from "./chart.js";
import { formatNumber, hasShares, leading, shorten } from "./format.js";
import { type Markup, markup } from "./markup.js";

const MOST_BARS: number = 40;
const MOST_STEMS: number = 2000;
const MOST_STACKS: number = 60;
const HEAT_ROWS: number = 60;
const HEAT_COLUMNS: number = 120;
const ROW_HEIGHT: number = 18;

/** The figure that best shows a whole result. */
export function mainFigure(result: FitResult): Markup {
  if (result.targets.length === 1) return coefficientFigure(result, 0);
  return hasShares(result) && result.targets.length <= MOST_STACKS ? stackedShares(result) : heatMap(result);
}

export function coefficientFigure(result: FitResult, t: number): Markup {
  return isSeries(result.features) ? stems(result, t) : bars(result, t);
}

/** Many names that differ only in a rising number are points of a distribution, best kept in order. */
function isSeries(names: readonly string[]): boolean {
  const parts = names.map((name) => /^(.*?)(\d+\.?\d*(?:e[-+]?\d+)?)$/.exec(name));
  return (
    names.length > MOST_BARS &&
    parts.every(
      (part, j) =>
        part && part[1] === parts[0]?.[1] && (j === 0 || Number(part[2]) > Number(parts[j - 1]?.[2])),
    )
  );
}

function intervalNote({ interval }: FitResult): string {
  return interval ? ` with ${formatNumber(100 * interval.level)}% bootstrap intervals` : "";
}

function bars(result: FitResult, t: number): Markup {
  const { features, interval } = result;
  const coef = result.coef[t];
  const ends = (j: number): number[] =>
    interval ? [coef[j], interval.lower[t][j], interval.upper[t][j]] : [coef[j]];
  const isIdle = (j: number): boolean => features.length > 12 && ends(j).every((value) => value === 0);
  const shown = leading(coef, features.length)
    .filter((j) => !isIdle(j))
    .slice(0, MOST_BARS);
  const left = roomFor(["", ...shown.map((j) => features[j])]);
  const box = { left, right: left + 400, top: 32, bottom: 36 + ROW_HEIGHT * Math.max(1, shown.length) };
  const x = linear([0, ...shown.flatMap(ends)], box.left, box.right);
  const rows = shown.map((j, place) => {
    const y = box.top + ROW_HEIGHT * (place + 0.5);
    const [from, to] = [x(Math.min(0, coef[j])), x(Math.max(0, coef[j]))];
    const whisker =
      interval &&
      markup`<path d="M${x(ends(j)[1])} ${y - 3}v6m0 -3H${x(ends(j)[2])}m0 -3v6" stroke="#222" fill="none"/>`;
    return markup`<text x="${left - 8}" y="${y + 4}" text-anchor="end">${shorten(features[j], NAME_LENGTH)}</text><rect x="${from}" y="${y - 6}" width="${to - from}" height="12" fill="${coef[j] < 0 ? ACCENT : MAIN}" opacity="0.8"/>${whisker}<text x="${box.right + 80}" y="${y + 4}" text-anchor="end">${formatNumber(coef[j])}</text>`;
  });
  const hidden = features.length - shown.length;
  const rest =
    hidden > 0
      ? ` (${formatCount(hidden)} others are ${coef.filter(Boolean).length > shown.length ? "smaller" : "zero"})`
      : "";
  const axis = bottomAxis(x, box, `Coefficient${intervalNote(result)}${rest}`);
  return figure(
    `Coefficients for ${result.targets[t]}`,
    box.right + 92,
    box.bottom + 44,
    markup`${axis}<path d="M${x(0)} ${box.top}V${box.bottom}" stroke="#777"/>${rows}`,
  );
}

function stems(result: FitResult, t: number): Markup {
  const { features, interval } = result;
  const coef = result.coef[t];
  const shown = leading(
    interval?.upper[t].map((upper, j) => Math.abs(coef[j]) + upper - interval.lower[t][j]) ?? coef,
    MOST_STEMS,
  );
  const box = { left: 76, right: 800, top: 32, bottom: 270 };
  const x = linear([], box.left, box.right).domain([-1, features.length]);
  const y = linear(
    [0, ...shown.flatMap((j) => [coef[j], interval?.lower[t][j] ?? 0, interval?.upper[t][j] ?? 0])],
    box.bottom,
    box.top,
  );
  const width = Math.max(1, 0.7 * (x(1) - x(0)));
  const strokes = (from: (j: number) => number, to: (j: number) => number): Markup[] =>
    shown.filter((j) => from(j) !== to(j)).map((j) => markup`M${x(j)} ${y(from(j))}V${y(to(j))}`);
  const ticks = range(7)
    .map((k) => Math.round((k * (features.length - 1)) / 6))
    .map((j) => [j, shorten(features[j], 14)] as const);
  const whiskers =
    interval &&
    markup`<path d="${strokes(
      (j) => interval.lower[t][j],
      (j) => interval.upper[t][j],
    )}" stroke="#222"/>`;
  const label = `Features in order: ${formatCount(coef.filter(Boolean).length)} of ${formatCount(features.length)} are not zero`;
  const body = markup`${leftAxis(y, box, "Coefficient")}${bottomAxis(x, box, label, ticks)}<path d="${strokes(
    () => 0,
    (j) => coef[j],
  )}" stroke="${MAIN}" stroke-width="${width}"/>${whiskers}`;
  return figure(`Coefficients for ${result.targets[t]}${intervalNote(result)}`, 850, 314, body);
}

function totalShares({ share, features }: FitResult): number[] {
  const totals = features.map(() => 0);
  for (const row of share) row.forEach((value, j) => (totals[j] += value));
  return totals;
}

function stackedShares(result: FitResult): Markup {
  const { features, targets, share } = result;
  const totals = totalShares(result);
  const colours = [...COLOURS, ...MORE_COLOURS];
  const shown = leading(totals, colours.length).filter((j) => totals[j] > 0);
  const others = totals.filter(Boolean).length - shown.length;
  const entries = [
    ...shown.map((j, k) => [features[j], colours[k]] as const),
    ...(others > 0 ? [[`${others} others`, MUTED] as const] : []),
  ];
  const left = roomFor(targets);
  const rowHeight = Math.max(ROW_HEIGHT, Math.min(48, (18 * entries.length) / targets.length));
  const box = { left, right: left + 460, top: 32, bottom: 34 + rowHeight * targets.length };
  const x = linear([0, 100], box.left, box.right);
  const rows = targets.map((target, t) => {
    const y = box.top + rowHeight * t;
    const parts = shown.map((j) => 100 * share[t][j]);
    if (others > 0) parts.push(Math.max(0, 100 * sum(share[t]) - sum(parts)));
    const segments = parts.map(
      (part, k) =>
        part > 0.01 &&
        markup`<rect x="${x(sum(parts.slice(0, k)))}" y="${y + 2}" width="${x(part) - left}" height="${rowHeight - 4}" fill="${entries[k][1]}"><title>${shorten(entries[k][0], 100)}: ${formatNumber(part, 3)}%</title></rect>`,
    );
    return markup`<text x="${left - 8}" y="${y + rowHeight / 2 + 4}" text-anchor="end">${shorten(target, NAME_LENGTH)}</text>${segments}`;
  });
  const body = markup`${bottomAxis(x, box, "Share of the sum of coefficients (%)")}${rows}${legend(entries, box.right + 20, box.top + 2)}`;
  return figure(
    "Shares by target",
    box.right + 36 + roomFor(["", ...entries.map(([name]) => name)]),
    Math.max(box.bottom + 44, 44 + 18 * entries.length),
    body,
  );
}

/** Targets are grouped by their leading feature and averaged in runs, so its size does not grow with them. */
function heatMap(result: FitResult): Markup {
  const { features, targets, share, coef } = result;
  const ranked = leading(totalShares(result), features.length);
  const shown = ranked.slice(0, HEAT_ROWS);
  const leaders = share.map((row) =>
    ranked.reduce((best, j, place) => (row[j] > row[ranked[best]] ? place : best), 0),
  );
  const isBinned = targets.length > HEAT_COLUMNS;
  const order = range(targets.length);
  if (isBinned)
    order.sort(
      (a, b) => leaders[a] - leaders[b] || share[b][ranked[leaders[b]]] - share[a][ranked[leaders[a]]],
    );
  const count = Math.min(HEAT_COLUMNS, targets.length);
  const runs = range(count).map((k) =>
    order.slice(Math.floor((k * order.length) / count), Math.floor(((k + 1) * order.length) / count)),
  );
  const cells = shown.map((j) =>
    runs.map((run) => sum(run.map((t) => Math.sign(coef[t][j]) * share[t][j])) / run.length),
  );
  const most = Math.max(...cells.flat().map(Math.abs)) || 1;
  const left = roomFor(shown.map((j) => features[j]));
  const box = { left, right: left + 600, top: 32, bottom: 32 + 14 * shown.length };
  const x = linear([], box.left, box.right).domain([0, count]);
  // One path per shade keeps the page small. Shades go by the square root, so that small shares show.
  const SHADES = 10;
  const shades = range(2 * SHADES + 1, -SHADES)
    .filter(Boolean)
    .map((shade) => {
      const strokes = cells.flatMap((row, i) =>
        row.map(
          (value, k) =>
            Math.sign(value) * Math.round(SHADES * Math.sqrt(Math.abs(value) / most)) === shade &&
            markup`M${x(k)} ${box.top + 14 * i + 7}h${x(1) - left}`,
        ),
      );
      return markup`<path d="${strokes}" stroke="${shade < 0 ? ACCENT : COLOURS[0]}" stroke-width="13" opacity="${Math.abs(shade) / SHADES}" shape-rendering="crispEdges"/>`;
    });
  const names = shown.map(
    (j, i) =>
      markup`<text x="${left - 8}" y="${box.top + 14 * i + 11}" text-anchor="end">${shorten(features[j], NAME_LENGTH)}</text>`,
  );
  const ticks = isBinned
    ? []
    : [...new Set(range(6).map((k) => Math.round((k * (count - 1)) / 5)))].map(
        (t) => [t + 0.5, shorten(targets[t], 14)] as const,
      );
  const label = isBinned
    ? `${formatCount(targets.length)} targets, grouped by leading feature and averaged in ${count} runs`
    : "Target";
  const signs = hasShares(result) ? [1] : [1, -1];
  const key = signs.flatMap((sign) =>
    [1, 0.5, 0.2].map(
      (part) =>
        [
          `${formatNumber(100 * sign * part * part * most, 2)}%`,
          `${sign < 0 ? ACCENT : COLOURS[0]}${Math.round(255 * part).toString(16)}`,
        ] as const,
    ),
  );
  const title = `Share of the sum of coefficients${shown.length < features.length ? `: the ${shown.length} leading features of ${formatCount(features.length)}` : ""}`;
  return figure(
    title,
    box.right + 84,
    Math.max(box.bottom + 44, 44 + 18 * key.length),
    markup`${bottomAxis(x, box, label, ticks)}${shades}${names}${legend(key, box.right + 16, box.top)}`,
  );
}
