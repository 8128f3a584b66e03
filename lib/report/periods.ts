// An entry's rows gathered into the bars of a figure over time.
import { quantile, range, sum } from "../base/numbers.js";
import { type Detail, rowName } from "./details.js";

/** About three pixels each. */
const MOST_PERIODS: number = 260;
/** A step this many times the usual one is a gap. Months, and weekends among weekdays, stay within it. */
const GAP: number = 3.5;

export interface Periods {
  /** Where each starts and ends: in time, or else in places among the rows. */
  spans: [from: number, to: number][];
  /** Each period's value, from each row's. */
  valuesOf(this: void, byRow: readonly number[]): number[];
  /** Its first and last rows, by name. */
  nameOf(this: void, period: number): string;
  /** What such a value is. */
  meaning: string;
}

/** Rows that share a date add up. A sample has only some of each date's rows, so it gives means instead. */
export function periodsOf(detail: Detail): Periods {
  const { observed, times, sampledFrom } = detail;
  const places = times ?? range(observed.length);
  const starts = range(places.length).filter((i) => i === 0 || places[i] !== places[i - 1]);
  const size = Math.ceil(starts.length / MOST_PERIODS);
  const steps = Float64Array.from(starts.slice(1), (i) => places[i] - places[i - 1]).sort();
  const usual = steps.length > 0 ? quantile(steps, 0.5) : times ? 864e5 : 1;
  const periods = range(Math.ceil(starts.length / size)).map((k) => ({
    first: starts[k * size],
    end: starts[(k + 1) * size] ?? places.length,
    dates: Math.min(size, starts.length - k * size),
  }));
  // A period reaches half-way to its neighbour, unless a gap lies between them.
  const reach = (step: number): number => (step <= GAP * usual * size ? step : usual) / 2;
  const unit = times && !sampledFrom ? "date" : "row";
  // Rows that share a date differ in the rest of their labels.
  const rowText = (i: number): string =>
    times && starts.length < places.length
      ? new Date(times[i])
          .toISOString()
          .replace("T", " ")
          .replace(/( 00:00:00)?\.\d+Z$/, "")
      : rowName(detail, i);
  return {
    spans: periods.map(({ first, end }) => [
      places[first] - reach(places[first] - (places[first - 1] ?? -Infinity)),
      places[end - 1] + reach((places[end] ?? Infinity) - places[end - 1]),
    ]),
    valuesOf: (byRow): number[] =>
      periods.map(
        ({ first, end, dates }) => sum(byRow.slice(first, end)) / (sampledFrom ? end - first : dates),
      ),
    nameOf: (k): string => [...new Set([periods[k].first, periods[k].end - 1].map(rowText))].join(" to "),
    meaning: sampledFrom
      ? "Mean per sampled row"
      : size > 1
        ? `Per ${unit}, averaged over ${size} ${unit}s`
        : starts.length < places.length
          ? "Sum of each date's rows"
          : `Per ${unit}`,
  };
}
