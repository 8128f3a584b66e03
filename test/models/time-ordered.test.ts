import { fit } from "../../lib";
import { range } from "../../lib/base/numbers";
import { csv, expectClose, fitContents, refusal } from "../support/helpers";
import { plainProblem } from "../support/random";

const ROWS = 36;
const { X, y } = plainProblem(1, ROWS, 2, 2);
const OPTIONS = { model: "ridge", alpha: "cv", alphas: [10, 1], timeOrdered: true };
const inOrder = fit({ X, y, ...OPTIONS }).cv.error;

const ORDERS = {
  "oldest first": range(ROWS),
  "newest first": range(ROWS).reverse(),
  shuffled: range(ROWS).map((i) => (i * 7 + 3) % ROWS),
};
const dateOf = (i) => new Date(Date.UTC(2023, 10, 1 + 9 * i));
const iso = (i) => dateOf(i).toISOString().slice(0, 10);
const dayFirst = (i) => iso(i).split("-").reverse().join("/");

function fitDated(header, cellsOf, order, options = {}) {
  const rows = order.map((i) => [cellsOf(i), ...X[i], y[i]].flat());
  return fitContents(
    { "d.csv": csv([[header, "a", "b", "y"], ...rows]) },
    { target: "y", ...OPTIONS, ...options },
  );
}

describe.each(Object.entries(ORDERS))("time-ordered folds follow dates that come %s", (name, order) => {
  test.each([
    ["date", iso],
    ["when", dayFirst],
    ["day", (i) => iso(i).replaceAll("-", "")],
    ["timestamp", (i) => dateOf(i).getTime() / 1000],
    ["year,month", (i) => [2020 + Math.floor(i / 12), 1 + (i % 12)]],
    ["year", (i) => 1980 + i],
    ["exported,shop,date", (i) => ["2025-01-01", `s${i % 5}`, iso(i)]],
  ])("under %s", async (header, cellsOf) => {
    const result = await fitDated(header, cellsOf, order);
    expectClose(result.cv.error, inOrder, 1e-10);
    expect(/folds follow the dates/.test(result.notes.join())).toBe(name !== "oldest first");
  });

  test("in records, and beside the targets of a sparse X", async () => {
    const records = order.map((i) => ({ date: dateOf(i), a: X[i][0], b: X[i][1], y: y[i] }));
    expectClose(fit({ X: records, target: "y", ...OPTIONS }).cv.error, inOrder, 1e-10);
    const entries = order.flatMap((i, row) => X[i].map((value, j) => `${row + 1} ${j + 1} ${value}\n`));
    const files = {
      "X.mtx": `%%MatrixMarket matrix coordinate real general\n${ROWS} 2 ${2 * ROWS}\n${entries.join("")}`,
      "y.csv": csv([["date", "y"], ...order.map((i) => [iso(i), y[i]])]),
    };
    expectClose((await fitContents(files, OPTIONS)).cv.error, inOrder, 1e-10);
  });
});

test("one date stays in one fold", async () => {
  const folds = range(ROWS).map((i) => [1, 4, 14, 21, 29].filter((start) => i >= start).length);
  const result = await fitDated("date", (i) => iso(folds[i]), ORDERS.shuffled);
  expectClose(result.cv.error, fit({ X, y, ...OPTIONS, folds }).cv.error, 1e-10);
  await expect(fitDated("date", (i) => iso(i % 3), ORDERS.shuffled)).rejects.toEqual(
    refusal("invalid-request", /3 dates do not fill 6 folds/),
  );
});

test.each([
  ["id", (i) => 30_000 - i],
  ["clock", (i) => `${(20 + i) % 24}:00`],
  ["year", (i) => 2020 + Math.floor(i / 12)],
])("a column of %s leaves the rows in their order", async (header, cellsOf) => {
  expectClose((await fitDated(header, cellsOf, range(ROWS))).cv.error, inOrder, 1e-10);
});

test("dates that read two ways are taken the way that the file is sorted, or refused", async () => {
  const twoWays = (i) => `${1 + (i % 6)}/${1 + Math.floor(i / 6)}/2024`;
  expectClose((await fitDated("date", twoWays, ORDERS["newest first"])).cv.error, inOrder, 1e-10);
  await expect(fitDated("date", twoWays, ORDERS.shuffled)).rejects.toEqual(
    refusal("invalid-data", /day and month cannot be told apart/),
  );
});

test("a row without a date is refused, or dropped", async () => {
  const cellsOf = (i) => (i === 0 ? "unknown" : iso(i));
  await expect(fitDated("date", cellsOf, ORDERS.shuffled)).rejects.toEqual(
    refusal("invalid-data", /"unknown" is not a date/),
  );
  const result = await fitDated("date", cellsOf, ORDERS.shuffled, { missing: "drop" });
  expectClose(result.cv.error, fit({ X: X.slice(1), y: y.slice(1), ...OPTIONS }).cv.error, 1e-10);
  expect(result.rowsDropped).toEqual([1]);
});
