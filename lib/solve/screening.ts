// Which columns join the working set, judged from a job's certificate.
import { EPSILON } from "../base/numbers.js";
import { KKT_TOLERANCE } from "../certify/certificate.js";
import type { Job } from "./types.js";
import type { WorkingSet } from "./working-set.js";

const FIRST_ADMISSION: number = 48;

/** Rounding in a held coefficient's gradient on the Gram route, per unit of norm and magnitude. */
export function tieTolerance(condition: number): number {
  return EPSILON * (256 + 16 * Math.min(condition, 1e5));
}

export function supportSize({ x }: Job): number {
  let size = 0;
  for (let j = 0; j < x.length; j++) if (x[j] !== 0) size++;
  return size;
}

/** At most `most` columns outside the set: those that gain most per unit of norm, and more than `least`. */
function best(
  { terms }: Job,
  gains: Float64Array,
  { isMember }: WorkingSet,
  least: number,
  most: number,
): number[] {
  const { inverseNorms, dataNorms } = terms;
  const columns: number[] = [];
  for (let j = 0; j < gains.length; j++) {
    if (gains[j] * inverseNorms[j] > least && !isMember[j] && dataNorms[j] > 0) columns.push(j);
  }
  if (columns.length <= most) return columns;
  const scores = new Float64Array(columns.length);
  columns.forEach((j, place) => (scores[place] = gains[j] * inverseNorms[j]));
  const bar = scores.slice().sort()[columns.length - most];
  const above = columns.filter((_, place) => scores[place] > bar);
  return above.concat(columns.filter((_, place) => scores[place] === bar)).slice(0, most);
}

/** Those that gain most, as many as are in use already; or, if none clearly gains, all that tie. */
export function outsiders(job: Job, gains: Float64Array, set: WorkingSet): number[] {
  const gaining = best(
    job,
    gains,
    set,
    KKT_TOLERANCE * job.magnitude,
    Math.max(FIRST_ADMISSION, supportSize(job)),
  );
  return gaining.length > 0
    ? gaining
    : best(job, gains, set, -tieTolerance(job.condition) * job.magnitude, Infinity);
}

/** The first columns to try, from A'b alone. That saves a pass over the data. */
export function firstCandidates(job: Job, products: Float64Array, set: WorkingSet): number[] {
  const { lower, upper, l1 } = job.terms;
  const gains = new Float64Array(products.length);
  for (let j = 0; j < gains.length; j++) {
    if (products[j] > 0 ? upper[j] > 0 : lower[j] < 0) gains[j] = Math.abs(products[j]) - l1[j];
  }
  return best(job, gains, set, 0, FIRST_ADMISSION);
}
