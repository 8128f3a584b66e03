// Data with known coefficients, for checking intervals. A case keeps one X, and gives each run new noise as a target.
const range = (length) => Array.from({ length }, (_, i) => i);
const dot = (a, b) => a.reduce((total, value, j) => total + value * b[j], 0);

export function generator(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const uniform = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  /** An autoregressive series of variance 1, with this lag-one correlation. */
  const series = (length, correlation) => {
    let value = normal();
    return range(length).map(
      () => (value = correlation * value + Math.sqrt(1 - correlation ** 2) * normal()),
    );
  };
  const poisson = (mean) => {
    let count = 0;
    for (let left = mean + Math.log(uniform()); left > 0; left += Math.log(uniform())) count++;
    return count;
  };
  return { uniform, normal, series, poisson };
}

const transposed = (columns) => columns[0].map((_, i) => columns.map((column) => column[i]));
const dateOf = (week) => new Date(Date.UTC(2020, 0, 6 + 7 * week)).toISOString().slice(0, 10);
const TRUTH = [2, 1, 1.5];

/** `draw` turns the true values into one y. With `weeks`, rows are dated and shuffled. */
function problem(random, X, truth, draw, options = {}, weeks = undefined) {
  const means = X.map((row) => dot(row, truth) + (options.fitIntercept ? 5 : 0));
  const order =
    weeks &&
    range(X.length)
      .map((i) => [random.uniform(), i])
      .sort(([a], [b]) => a - b);
  const request = (runs) => {
    const y = transposed(range(runs).map(() => draw(means)));
    if (!weeks) return { X, y, ...options };
    const named = (prefix, values) => Object.fromEntries(values.map((value, j) => [prefix + j, value]));
    const records = order.map(([, i]) => ({
      date: dateOf(weeks[i]),
      ...named("x", X[i]),
      ...named("y", y[i]),
    }));
    return { X: records, target: "y*", ...options };
  };
  return { truth, request };
}

const plus = (noise) => (means) => noise().map((value, i) => means[i] + value);

function timeSeries(random, options, { rows = 200, isDated = false, outliers = 0 } = {}) {
  const X = transposed(TRUTH.map(() => random.series(rows, 0.8).map((value) => value + 2)));
  const noise = () =>
    random.series(rows, 0.7).map((value) => value + (random.uniform() < outliers ? 20 * random.normal() : 0));
  return problem(random, X, TRUTH, plus(noise), options, isDated ? range(rows) : undefined);
}

/** Six stores over 80 weeks. `common` is the share of the variance that they have in common. */
function panel(random, common) {
  const pooled = (correlation) => {
    const shared = random.series(80, correlation);
    return range(6).flatMap(() =>
      random
        .series(80, correlation)
        .map((own, t) => Math.sqrt(common) * shared[t] + Math.sqrt(1 - common) * own),
    );
  };
  const X = transposed(TRUTH.map(() => pooled(0.8)));
  const weeks = range(480).map((i) => i % 80);
  return problem(
    random,
    X,
    TRUTH,
    plus(() => pooled(0.7)),
    { fitIntercept: true },
    weeks,
  );
}

/** Three overlapping bands, under noise that is blurred over about ten points, and a little that is not. */
function spectrum(random) {
  const bell = (gap, width) => Math.exp(-((gap / width) ** 2) / 2);
  const X = range(300).map((i) => [90, 140, 200].map((centre) => bell(i - centre, 20)));
  const blur = range(25).map((k) => 0.02 * bell(k - 12, 4));
  const noise = () => {
    const white = random.series(325, 0);
    return range(300).map((i) => dot(blur, white.slice(i, i + 25)) + 0.005 * random.normal());
  };
  return problem(random, X, TRUTH, plus(noise));
}

/** 900 mutations from a signature that X lacks, in a run of neighbouring channels. */
function unlistedMutations(random, length) {
  const first = length * Math.floor((random.uniform() * 96) / length);
  const heights = range(96).map((i) =>
    i >= first && i < first + length ? Math.exp(random.normal() / 2) : 0,
  );
  const total = heights.reduce((a, b) => a + b);
  return heights.map((height) => (900 * height) / total);
}

/**
 * Four of the signatures, from spiky to flat, are in use over 96 channels. `excess` varies each channel's rate,
 * and a signature that X lacks adds to `unlisted` channels.
 */
function mutations(random, options, { signatures = 10, excess = 0, unlisted = 0 } = {}) {
  const columns = range(signatures).map((j) => {
    const heights = range(96).map(() => Math.exp((2.5 - (2 * j) / (signatures - 1)) * random.normal()));
    const total = heights.reduce((a, b) => a + b);
    return heights.map((height) => height / total);
  });
  const truth = range(signatures).map(() => 0);
  [1500, 400, 800, 600].forEach((count, k) => (truth[Math.round((k * (signatures - 1)) / 3)] = count));
  const added = unlisted ? unlistedMutations(random, unlisted) : range(96).fill(0);
  const draw = (means) =>
    means.map((mean, i) =>
      random.poisson(added[i] + mean * Math.exp(excess * random.normal() - excess ** 2 / 2)),
    );
  return problem(random, transposed(columns), truth, draw, options);
}

function independent(random, deviationOf) {
  const X = range(200).map(() => TRUTH.map(() => 2 + random.normal()));
  const noise = () => X.map((row) => deviationOf(row) * random.normal());
  return problem(random, X, TRUTH, plus(noise), { fitIntercept: true });
}

/** A weekly count whose rate drifts. */
function countSeries(random) {
  const X = transposed(TRUTH.map(() => random.series(200, 0.8).map((value) => 10 * Math.exp(value / 2))));
  const draw = (means) =>
    random.series(200, 0.7).map((drift, i) => random.poisson(means[i] * (1 + 0.2 * drift)));
  return problem(random, X, TRUTH, draw, { loss: "poisson" });
}

export const CASES = {
  "Time series": (random) => timeSeries(random, {}),
  "Time series, intercept": (random) => timeSeries(random, { fitIntercept: true }),
  "Time series, shuffled and dated": (random) =>
    timeSeries(random, { fitIntercept: true }, { isDated: true }),
  "Time series, 50 rows": (random) => timeSeries(random, { fitIntercept: true }, { rows: 50 }),
  "Time series, outliers, Huber": (random) => timeSeries(random, { loss: "huber" }, { outliers: 0.05 }),
  "Time series of counts, Poisson": countSeries,
  "Panel, common shocks": (random) => panel(random, 0.5),
  "Panel, separate series": (random) => panel(random, 0),
  "Spectrum, smooth noise": spectrum,
  Mutations: (random) => mutations(random, {}),
  "Mutations, Poisson": (random) => mutations(random, { loss: "poisson" }),
  "Mutations, 60 signatures": (random) => mutations(random, {}, { signatures: 60 }),
  "Mutations, 60 signatures, Poisson": (random) => mutations(random, { loss: "poisson" }, { signatures: 60 }),
  "Mutations, overdispersed": (random) => mutations(random, {}, { excess: 0.25 }),
  "Mutations, overdispersed, Poisson": (random) => mutations(random, { loss: "poisson" }, { excess: 0.25 }),
  "Mutations, narrow misfit": (random) => mutations(random, {}, { unlisted: 4 }),
  "Mutations, narrow misfit, Poisson": (random) => mutations(random, { loss: "poisson" }, { unlisted: 4 }),
  "Mutations, broad misfit": (random) => mutations(random, {}, { unlisted: 16 }),
  "Mutations, broad misfit, Poisson": (random) => mutations(random, { loss: "poisson" }, { unlisted: 16 }),
  "Independent rows": (random) => independent(random, () => 1),
  "Independent rows, uneven noise": (random) => independent(random, ([x]) => 0.2 + Math.abs(x - 2)),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Over the coefficients that are not truly 0: the share of intervals that hold the truth, and the median of their
 * widths over the true spread, which is 3.92 standard deviations of the estimates from one X.
 */
export function measureCoverage(fit, name, { designs, runs, ...options }) {
  const [hits, widths, methods] = [[], [], {}];
  for (const seed of range(designs)) {
    const { truth, request } = CASES[name](generator(seed + 1));
    const { coef, interval } = fit({ ...request(runs), seed, ...options });
    for (const method of interval.methods ?? coef.map(() => interval.method))
      methods[method] = (methods[method] ?? 0) + 1;
    truth.forEach((value, j) => {
      if (value === 0) return;
      const mean = coef.reduce((total, row) => total + row[j], 0) / runs;
      const deviation = Math.sqrt(coef.reduce((total, row) => total + (row[j] - mean) ** 2, 0) / (runs - 1));
      for (const t of range(runs)) {
        hits.push(interval.lower[t][j] <= value && value <= interval.upper[t][j]);
        widths.push((interval.upper[t][j] - interval.lower[t][j]) / (3.92 * deviation));
      }
    });
  }
  return { coverage: hits.filter(Boolean).length / hits.length, width: median(widths), methods };
}
