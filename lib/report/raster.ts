// A value for each pixel, as a small PNG.
import { encode } from "fast-png";
import { clamp, range } from "../base/numbers.js";

export const MASKED_COLOUR: string = "#bbbbbb";
/** More shades than the eye tells apart would only compress worse. */
const SHADES: number = 64;

/** Row by row, with NaN where masked. */
export interface Raster {
  height: number;
  width: number;
  values: Float64Array;
}

/** What a square of pixels shows of their values. */
export type Keeps = "mean" | "largest";

/** A value for each square of `side` pixels. */
export function shrink(
  [rows, columns]: readonly number[],
  side: number,
  valueOf: (pixel: number) => number | null,
  keeps: Keeps,
): Raster {
  const [height, width] = [Math.ceil(rows / side), Math.ceil(columns / side)];
  const [values, seen, masked] = range(3).map(() => new Float64Array(height * width));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const square = Math.floor(row / side) * width + Math.floor(column / side);
      const value = valueOf(row * columns + column) ?? NaN;
      if (Number.isNaN(value)) masked[square]++;
      else {
        seen[square]++;
        values[square] = keeps === "mean" ? values[square] + value : Math.max(values[square], value);
      }
    }
  }
  // A mean is masked where half its square is. A largest value shows while any pixel is left.
  const finish = (value: number, k: number): number =>
    keeps === "mean" ? (seen[k] > masked[k] ? value / seen[k] : NaN) : seen[k] > 0 ? value : NaN;
  return { height, width, values: values.map(finish) };
}

/** `colourAt` takes 0 to 1 to a colour such as #440154. */
export function pngAddress(
  { height, width, values }: Raster,
  [least, most]: readonly number[],
  colourAt: (share: number) => string,
): string {
  const palette = [...range(SHADES).map((shade) => colourAt(shade / (SHADES - 1))), MASKED_COLOUR].map(
    (colour) => [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16)),
  );
  const data = Uint8Array.from(values, (value) =>
    Number.isNaN(value) ? SHADES : Math.round((SHADES - 1) * clamp((value - least) / (most - least), 0, 1)),
  );
  const png = encode({ width, height, data, channels: 1, depth: 8, palette });
  return `data:image/png;base64,${btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(""))}`;
}
