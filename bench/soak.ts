// npm run soak -- [COUNT] [FIRST_SEED]: random hard problems, each answer checked from its objective.
import { trial } from "../test/support/trial";

const [count = 100_000, first = 0] = process.argv.slice(2).map(Number);
const outcomes = new Map<string, number[]>();
let faults = 0;
let slowest = 0;
for (let seed = first; seed < first + count; seed++) {
  const started = performance.now();
  const { outcome, fault } = trial(seed);
  slowest = Math.max(slowest, performance.now() - started);
  if (!outcomes.has(outcome)) outcomes.set(outcome, []);
  outcomes.get(outcome)?.push(seed);
  if (fault && faults++ < 30) console.log(`seed ${seed}: ${outcome}, but ${fault}`);
}
for (const [outcome, seeds] of outcomes)
  console.log(`${outcome}: ${seeds.length} (seeds ${seeds.slice(0, 12).join(", ")})`);
console.log(`${count} problems, ${faults} faults; the slowest took ${Math.round(slowest)} ms`);
process.exitCode = faults > 0 ? 1 : 0;
