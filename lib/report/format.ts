import { range } from "../base/numbers.js";
import type { FitResult } from "../models/result-schema.js";

export function formatNumber(value: number, digits: number = 4): string {
  const size = Math.abs(value);
  if (value === 0 || !Number.isFinite(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return size >= 1e-3 && size < 1e6 ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

/** Keeps both ends, since names often differ only in their last characters. */
export function shorten(text: string, most: number): string {
  const characters = [...text];
  if (characters.length <= most) return text;
  return `${characters.slice(0, Math.ceil(most / 2) - 1).join("")}…${characters.slice(-Math.floor(most / 2)).join("")}`;
}

/** The places of the `most` largest sizes, largest first. */
export function leading(sizes: readonly number[], most: number): number[] {
  return range(sizes.length)
    .sort((a, b) => Math.abs(sizes[b]) - Math.abs(sizes[a]))
    .slice(0, most);
}

/** As "ridge, alpha 0.5, sum to one". */
export function describeModel({ model, alpha, cv, settings = {} }: FitResult): string {
  const [first] = alpha;
  const value =
    typeof first === "number" && alpha.every((other) => other === first)
      ? formatNumber(first)
      : cv
        ? "per target"
        : "per feature";
  return [
    model === "elasticNet" ? `elastic net, L1 ratio ${settings.l1Ratio ?? 0.5}` : model,
    model !== "linear" &&
      `alpha ${value}${cv ? ` by ${settings.alpha === "gcv" ? "GCV" : "cross-validation"}` : ""}`,
    settings.standardize && "standardised",
    settings.sumToOne && "sum to one",
    settings.maxFeatures && `at most ${settings.maxFeatures} features`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Shares of a total mean little once a coefficient can be negative. */
export function hasShares({ coef }: FitResult): boolean {
  return coef.every((row) => row.every((value) => value >= 0));
}
