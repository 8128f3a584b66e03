// Labels for marks, which a page shows where the reader points. Each is placed in the markup beside its mark.
import { range } from "../base/numbers.js";
import type { Tip } from "./blocks.js";
import { Markup } from "./markup.js";

/** What the many curves of one figure, or its maps, may have between them. */
export const SHARED_TIPS: number = 2400;

/** Adds no text, and calls `source` only when the tips are asked for. */
export function tips(source: () => Tip[]): Markup {
  return new Markup("", [source]);
}

/** For dots, or the points of a curve. Of more than `most`, evenly spaced ones get a tip. */
export function pointTips(
  xs: readonly number[],
  ys: readonly number[],
  labelOf: (point: number) => string,
  most: number = Infinity,
): Markup {
  const step = Math.max(1, Math.ceil(xs.length / most));
  return tips(() =>
    range(xs.length)
      .filter((i) => i % step === 0)
      .map((i) => ({ x: xs[i], y: ys[i], label: labelOf(i) })),
  );
}

/** For a bar, whose edges may come in either order. */
export function areaTip([x1, x2]: readonly number[], [y1, y2]: readonly number[], label: string): Tip {
  const [width, height] = [Math.abs(x2 - x1), Math.abs(y2 - y1)];
  return { x: Math.min(x1, x2), y: Math.min(y1, y2), width, height, label };
}

/** For a bar that is drawn as a thick upright stroke. */
export function strokeTip(x: number, thickness: number, ends: readonly number[], label: string): Tip {
  return areaTip([x - thickness / 2, x + thickness / 2], ends, label);
}
