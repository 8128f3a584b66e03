// The sparse kernels against dense arithmetic. Small whole numbers make sums exact in any order.
import { range } from "../../lib/base/numbers";
import { expectClose } from "../support/helpers";
import { dot, randomSource, sparseOf } from "../support/random";
import { checkedBuild } from "./checked-build";

const { kernels, doubles, integers, read, release } = checkedBuild("plain");
afterEach(() => expect(release()).toBe(0));
const blank = (length) => doubles(new Float64Array(length));

describe.each([
  [1, 1],
  [7, 3],
  [12, 9],
  [31, 6],
])("%d x %d", (rows, columns) => {
  const { matrix, chance, integer } = randomSource(rows);
  const S = matrix(rows, columns, () => (chance(0.5) ? integer(1, 9) : 0));
  const vector = (length) => range(length).map(() => integer(-9, 9));
  const [means, unit] = [vector(columns), vector(rows)];
  const picks = range(columns).filter((j) => j % 3 !== 1);
  const picked = picks.map((j) => S.map((row) => row[j]));
  const times = (v) =>
    S.map((row) =>
      dot(
        v,
        picks.map((j) => row[j]),
      ),
    );
  const load = () => {
    const { columnStarts, rowIndexes, values } = sparseOf(S);
    return [integers(columnStarts), integers(rowIndexes), doubles(values)];
  };

  test("sparseProducts", () => {
    const [r, out] = [vector(rows), blank(picks.length)];
    kernels.sparseProducts(...load(), doubles(means), integers(picks), picks.length, doubles(r), 2, out);
    expectClose(
      read(out, picks.length),
      picked.map((column, p) => dot(column, r) - 2 * means[picks[p]]),
    );
  });

  test("addSparseColumns", () => {
    const [v, out] = [vector(picks.length), blank(rows)];
    const mean = kernels.addSparseColumns(
      ...load(),
      doubles(means),
      integers(picks),
      picks.length,
      doubles(v),
      1,
      out,
    );
    expectClose(
      [...read(out, rows), mean],
      [
        ...times(v),
        dot(
          v,
          picks.map((j) => means[j]),
        ),
      ],
    );
  });

  test("gatherRows and addNormalProduct", () => {
    const entries = picked.flat().filter(Boolean).length;
    const byRows = [integers(range(rows + 1)), integers(range(entries)), blank(entries), blank(rows + 1)];
    const filled = kernels.gatherRows(
      ...load(),
      doubles(unit),
      rows,
      integers(picks),
      picks.length,
      blank(rows),
      ...byRows,
    );
    const [v, out] = [vector(picks.length), blank(picks.length)];
    const t = times(v).map((value, i) => value - 3 * unit[i]);
    const square = kernels.addNormalProduct(...byRows, filled, doubles(v), 3, out);
    expectClose([...read(out, picks.length), square], [...picked.map((column) => dot(column, t)), dot(t, t)]);
  });
});

test.each([0, 1, 2, 3, 4])("an envelope factor solves its system with unknown %d shut out", (shut) => {
  const rows = [[9], [1, 8], [7], [2, 0, 1, 9], [3, 6]];
  const entry = (i, j) => (j > i ? entry(j, i) : (rows[i][rows[i].length - 1 - (i - j)] ?? 0));
  const added = range(5).map((i) => (i === shut ? Infinity : i));
  const z = range(5).map((i) => (i === shut ? 0 : i - 1.5));
  const v = doubles(
    range(5).map(
      (i) =>
        dot(
          z,
          range(5).map((j) => entry(i, j)),
        ) +
        i * z[i],
    ),
  );
  const [ends, factor] = [integers([1, 3, 4, 8, 10]), blank(10)];
  kernels.factorEnvelope(doubles(rows.flat()), doubles(added), ends, 5, factor);
  kernels.solveEnvelope(factor, ends, 5, v);
  expectClose(read(v, 5), z, 1e-12);
});
