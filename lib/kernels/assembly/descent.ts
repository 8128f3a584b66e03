import { addScaled, entry } from "./vector";

/**
 * One sweep of coordinate descent on 1/2 x'Gx - c'x + l1 |x| + 1/2 l2 x^2 within bounds, keeping
 * descent = c - Gx. Returns how many coefficients left or reached zero or a bound.
 * Friedman, Hastie and Tibshirani 2010.
 */
// prettier-ignore
export function sweep(
  gram: usize, stride: i32, count: i32, x: usize, descent: usize,
  l1: usize, l2: usize, lower: usize, upper: usize,
): i32 {
  let changes = 0;
  for (let j = 0; j < count; j++) {
    const at = (j as usize) << 3;
    const column = entry(gram, j * stride);
    const square = load<f64>(column + at);
    if (square == 0) continue;
    const old = load<f64>(x + at);
    const low = load<f64>(lower + at);
    const high = load<f64>(upper + at);
    const inverse = 1 / (square + load<f64>(l2 + at));
    const pull = load<f64>(descent + at) + square * old;
    const excess = abs(pull) - load<f64>(l1 + at);
    let next = excess > 0 ? copysign(excess, pull) * inverse : 0;
    next = next <= low ? low : next >= high ? high : next;
    if (next == old) continue;
    changes += i32(old == 0) | i32(next == 0) | i32(old == low) | i32(next == low) | i32(old == high) | i32(next == high);
    store<f64>(x + at, next);
    addScaled(descent, column, old - next, count);
  }
  return changes;
}
