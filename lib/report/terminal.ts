// Results as tables for people.
import { range } from "../base/numbers.js";
import { plural } from "../base/text.js";
import type { Document } from "../formats/output.js";
import type { FitResult, PathResult, Prediction } from "../models/result-schema.js";
import { describeModel, formatNumber, hasShares, leading, shorten } from "./format.js";
import { describeReading } from "./reading.js";

const MOST_ROWS: number = 30;
const MOST_TABLES: number = 3;
const BAR_WIDTH: number = 16;

/** Keeps a user's text from moving the cursor or changing the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** The first column and the last are text; the others are numbers. */
function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map((cell, j) => printable(j === 0 ? shorten(cell, 44) : cell)));
  const widths = cells[0].map((_, j) => Math.max(...cells.map((row) => row[j].length)));
  return cells.map((row) =>
    row
      .map((cell, j) => (j === 0 || j === row.length - 1 ? cell.padEnd(widths[j]) : cell.padStart(widths[j])))
      .join("  ")
      .trimEnd(),
  );
}

function bar(share: number): string {
  const eighths = Math.round(8 * BAR_WIDTH * share);
  return "█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉"[eighths & 7];
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

function more(count: number, noun: string): string[] {
  return count > 0 ? [`and ${plural(count, `more ${noun}`)}; --json or --out gives all`] : [];
}

function coefficientTable(result: FitResult, t: number): string[] {
  const { features, interval, selectionFrequency } = result;
  const coef = result.coef[t];
  const shown =
    features.length <= MOST_ROWS
      ? range(features.length)
      : leading(coef, MOST_ROWS).filter((j) => coef[j] !== 0);
  const most = Math.max(...shown.map((j) => Math.abs(coef[j]))) || 1;
  const columns: [string, (j: number) => string][] = [
    ["feature", (j): string => features[j]],
    ["coef", (j): string => formatNumber(coef[j], 6)],
  ];
  if (interval && selectionFrequency) {
    columns.push([
      `${formatNumber(100 * interval.level)}% interval`,
      (j): string => `${formatNumber(interval.lower[t][j])} to ${formatNumber(interval.upper[t][j])}`,
    ]);
    columns.push(["chosen", (j): string => percent(selectionFrequency[t][j])]);
  }
  if (hasShares(result)) columns.push(["share", (j): string => percent(result.share[t][j])]);
  columns.push(["", (j): string => bar(Math.abs(coef[j]) / most)]);
  const facts = [
    `R² ${formatNumber(result.r2[t])}`,
    `cosine ${formatNumber(result.cosine[t])}`,
    `residual norm ${formatNumber(result.residualNorm[t])}`,
    result.settings.fitIntercept && `intercept ${formatNumber(result.intercept[t], 6)}`,
    result.cv && `alpha ${formatNumber(Number(result.alpha[t]))}`,
  ];
  const hidden = features.length - shown.length;
  return [
    "",
    `${printable(result.targets[t])}: ${facts.filter(Boolean).join(", ")}`,
    ...table([columns.map(([name]) => name), ...shown.map((j) => columns.map(([, cell]) => cell(j)))]),
    ...(hidden > 0 && coef.filter(Boolean).length <= shown.length
      ? [`and ${plural(hidden, "feature")} at zero`]
      : more(hidden, "feature")),
  ];
}

function targetTable({ targets, features, coef, r2, cosine }: FitResult): string[] {
  const rows = targets.slice(0, MOST_ROWS).map((target, t) => {
    const top = leading(coef[t], 3).filter((j) => coef[t][j] !== 0);
    const most =
      Math.abs(coef[t][top[0]] ?? 0) / (coef[t].reduce((total, value) => total + Math.abs(value), 0) || 1);
    return [
      target,
      r2[t].toFixed(4),
      cosine[t].toFixed(4),
      String(coef[t].filter(Boolean).length),
      `${bar(most / 2).padEnd(9)}${top.map((j) => `${shorten(features[j], 22)} ${formatNumber(coef[t][j], 3)}`).join(", ")}`,
    ];
  });
  return [
    "",
    ...table([["target", "R²", "cosine", "used", "largest coefficients"], ...rows]),
    ...more(targets.length - rows.length, "target"),
  ];
}

function pathTable({ alphas, targets, features, coef, r2 }: PathResult, t: number): string[] {
  const step = Math.ceil(alphas.length / 20);
  const rows = range(alphas.length)
    .filter((k) => k % step === 0 || k === alphas.length - 1)
    .map((k) => {
      const top = leading(coef[k][t], 3).filter((j) => coef[k][t][j] !== 0);
      return [
        formatNumber(alphas[k]),
        r2[k][t].toFixed(4),
        String(coef[k][t].filter(Boolean).length),
        top.map((j) => `${shorten(features[j], 22)} ${formatNumber(coef[k][t][j], 3)}`).join(", "),
      ];
    });
  return [
    "",
    printable(targets[t]),
    ...table([["alpha", "R²", "used", "largest coefficients"], ...rows]),
    ...more(alphas.length - rows.length, "alpha"),
  ];
}

function predictionTable({ targets, prediction, labels }: Prediction): string[] {
  const shown = targets.slice(0, 8);
  const rows = prediction
    .slice(0, MOST_ROWS)
    .map((row, i) => [labels?.[i] ?? String(i + 1), ...shown.map((_, t) => formatNumber(row[t], 6)), ""]);
  return [
    ...table([["row", ...shown, ""], ...rows]),
    ...more(prediction.length - rows.length, "row"),
    ...more(targets.length - shown.length, "target"),
  ];
}

export function noteLines(notes: readonly string[]): string[] {
  return notes.length > 0 ? ["", ...notes.map((note) => `Note: ${printable(note)}`)] : [];
}

export function toText(document: Document): string {
  if ("prediction" in document)
    return [...predictionTable(document), ...noteLines(document.notes ?? [])].join("\n");
  const { status, rows, features, targets, notes } = document;
  const first = range(Math.min(MOST_TABLES, targets.length));
  const [title, body] =
    "alphas" in document
      ? [
          `${document.model} path`,
          [...first.flatMap((t) => pathTable(document, t)), ...more(targets.length - first.length, "target")],
        ]
      : [
          describeModel(document),
          targets.length > MOST_TABLES
            ? targetTable(document)
            : first.flatMap((t) => coefficientTable(document, t)),
        ];
  const size = `${plural(rows, "row")}, ${plural(features.length, "feature")}, ${plural(targets.length, "target")}`;
  return [
    `${title}: ${status} (${size})`,
    ...(document.reading ? [printable(describeReading(document.reading))] : []),
    ...body,
    ...noteLines(notes),
  ].join("\n");
}
