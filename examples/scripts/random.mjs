/** Seeded draws, from Park and Miller's generator, so that a script always writes the same files. */
export function seeded(seed) {
  let state = seed;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  /** The arrivals, at a rate of one, before the time `mean`. */
  const poisson = (mean) => {
    let count = 0;
    for (let time = -Math.log(uniform()); time < mean; time -= Math.log(uniform())) count++;
    return count;
  };
  return { uniform, normal, poisson };
}
