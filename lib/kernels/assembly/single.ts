// Products in single precision, which take four rows an instruction where doubles take two.
import { entry } from "./vector";

/** Smaller entries become zero, as their products would be subnormal, which some processors take slowly. */
const LEAST_ENTRY: f32 = 1e-18;
const PANEL_COLUMNS = 96;

/** Rounds an even number of doubles to singles, and pads them with zeros to a multiple of four. */
export function toSingles(to: usize, from: usize, length: i32): void {
  assert(length % 2 == 0);
  for (let i = 0; i < length; i += 4, to += 16, from += 32) {
    const first = f32x4.demote_f64x2_zero(v128.load(from));
    const second = i + 2 < length ? f32x4.demote_f64x2_zero(v128.load(from, 16)) : f32x4.splat(0);
    const four = f64x2.shuffle(first, second, 0, 2);
    v128.store(to, v128.and(four, f32x4.ge(f32x4.abs(four), f32x4.splat(LEAST_ENTRY))));
  }
}

/**
 * Adds to C, in doubles, columns from..to of A'A down to the diagonal, and some entries below it. A's columns
 * are `step` bytes apart, and each has `rows` singles, a positive multiple of four.
 */
// prettier-ignore
export function addSingleGram(c: usize, cStride: i32, a: usize, step: usize, rows: i32, from: i32, to: i32): void {
  assert(rows > 0 && rows % 4 == 0);
  const end = (rows as usize) << 2;
  const last = a + ((to - 1) as usize) * step;
  for (let panel = 0; panel < to; panel += PANEL_COLUMNS) {
    for (let j = from; j < to; j += 3) {
      const b0 = a + (j as usize) * step;
      for (let i = panel; i < min(min(to, j + 3), panel + PANEL_COLUMNS); i += 3) {
        const a0 = a + (i as usize) * step;
        tile(
          entry(c, j * cStride + i), cStride, to - i, to - j, end,
          a0, min(a0 + step, last), min(a0 + 2 * step, last), b0, min(b0 + step, last), min(b0 + 2 * step, last),
        );
      }
    }
  }
}

function addProduct(sum: v128, a: v128, b: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? f32x4.relaxed_madd(a, b, sum) : f32x4.add(sum, f32x4.mul(a, b));
}

function addLanes(out: usize, sums: v128): void {
  const pairs = f32x4.add(sums, f32x4.shuffle(sums, sums, 2, 3, 0, 1));
  store<f64>(out, load<f64>(out) + f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1));
}

function accumulate(out: usize, count: i32, s0: v128, s1: v128, s2: v128): void {
  addLanes(out, s0);
  if (count > 1) addLanes(out + 8, s1);
  if (count > 2) addLanes(out + 16, s2);
}

/** As the tile of product.ts. */
// prettier-ignore
function tile(
  out: usize, stride: i32, height: i32, width: i32, end: usize,
  a0: usize, a1: usize, a2: usize, b0: usize, b1: usize, b2: usize,
): void {
  let s00 = f32x4.splat(0), s10 = s00, s20 = s00, s01 = s00, s11 = s00, s21 = s00, s02 = s00, s12 = s00, s22 = s00;
  let at: usize = 0;
  do {
    const x0 = v128.load(a0 + at), x1 = v128.load(a1 + at), x2 = v128.load(a2 + at);
    let y = v128.load(b0 + at);
    s00 = addProduct(s00, x0, y); s10 = addProduct(s10, x1, y); s20 = addProduct(s20, x2, y);
    y = v128.load(b1 + at);
    s01 = addProduct(s01, x0, y); s11 = addProduct(s11, x1, y); s21 = addProduct(s21, x2, y);
    if (!b2) break;
    y = v128.load(b2 + at);
    s02 = addProduct(s02, x0, y); s12 = addProduct(s12, x1, y); s22 = addProduct(s22, x2, y);
  } while ((at += 16) < end);
  accumulate(out, height, s00, s10, s20);
  if (width > 1) accumulate(entry(out, stride), height, s01, s11, s21);
  if (width > 2) accumulate(entry(out, 2 * stride), height, s02, s12, s22);
}
