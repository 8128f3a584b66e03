// Columns that X and y both have. In every table, sales = 2a + 3b.
import { range } from "../../lib/base/numbers";
import { csv, expectClose, fitContents } from "../support/helpers";

const ROWS = range(12);
const SHUFFLED = ROWS.map((i) => (5 * i + 3) % 12);
const COLUMNS = {
  a: (i) => 10.5 + ((i * 37) % 53),
  b: (i) => 20.25 + ((i * i * 11) % 47),
  sales: (i) => 2 * COLUMNS.a(i) + 3 * COLUMNS.b(i),
  name: (i) => `n${"abcdefghijkl"[i]}`,
  code: (i) => 1000 + ((i * 7919) % 9001),
  tag: (i) => `S${COLUMNS.code(i)}`,
  pixel: (i) => i,
  wavelength: (i) => 400 + 0.375 * i + (i * i) / 64,
  plot: (i) => 7 + 4 * (i >> 2),
  rep: (i) => 1 + (i % 4),
  lat: (i) => 40.5 + (i >> 2),
  lon: (i) => 1.25 * (i % 4),
  dose: (i) => 5 + 5 * i,
};
/** "client=code" is the column `code` under another name. */
const table = (header, rows = ROWS) => {
  const names = header.split(",").map((name) => name.split("="));
  return csv([names.map(([name]) => name), ...rows.map((i) => names.map((name) => COLUMNS[name.at(-1)](i)))]);
};
const TARGET = { target: "sales" };

async function expectRight(X, y, request = {}, rows = 12) {
  const result = await fitContents({ X, y }, request);
  expect(result).toMatchObject({ features: ["a", "b"], targets: ["sales"], rows });
  expectClose(result.coef, [2, 3], 1e-9);
  return result;
}

describe.each([
  ["in one order", ROWS],
  ["shuffled", SHUFFLED],
])("%s", (_, order) => {
  describe.each([{}, TARGET])("with %j", (request) => {
    test.each(["name,code", "pixel,wavelength", "name,code,wavelength"])("all of %s are labels", (keys) =>
      expectRight(table(`${keys},a,b`), table(`${keys},sales`, order), request),
    );

    test.each([
      ["plot,rep", "plot,rep"],
      ["lat,lon", "lat,lon"],
      ["plot,rep", "field=plot,replicate=rep"],
      ["year=plot,month=rep", "mo=rep,yr=plot"],
    ])("%s and %s are one key", async (left, right) => {
      const { notes } = await expectRight(table(`${left},a,b`), table(`${right},sales`, order), request);
      expect(notes.join()).toMatch(/in X as row labels/);
    });

    test("codes are a key under any name, in the last column", () =>
      expectRight(table("a,b,acct=code"), table("sales,client=code", order), request));
  });

  test.each([
    ["name,dose,a,b", "name,dose,sales"],
    ["dose,a,b", "dose,a,b,sales"],
  ])("doses in %s stay a feature beside %s, with a note", async (left, right) => {
    const { features, notes } = await fitContents({ X: table(left), y: table(right, order) }, TARGET);
    expect(features).toEqual(["dose", "a", "b"]);
    expect(notes.join()).toMatch(/Fitted "dose"/);
  });

  test("exact copies in both tables count once", async () => {
    for (const key of ["name", "code"])
      await expectRight(
        table(`${key},a,b`, [...ROWS, 0, 1, 2]),
        table(`other=${key},sales`, [...order, 0, 1, 2]),
      );
  });
});

test("four codes are enough", () =>
  expectRight(table("a,b,acct=code", range(4)), table("sales,client=code", [2, 0, 3, 1]), {}, 4));

test("a second key is not fitted to itself when `labels` names the first", () =>
  expectRight(table("pixel,wavelength,a,b"), table("pixel,wavelength,sales"), { labels: "wavelength" }));

test("advice to use `labels` names the labels that were guessed", async () => {
  const { notes } = await fitContents({ t: table("year=code,dose,a,b,sales") }, TARGET);
  expect(notes.join()).toMatch(/"dose".*name it in `labels`, along with "year"/);
});

test("labels and their bare numbers do not pair by position", () =>
  expect(fitContents({ X: table("tag,a,b"), y: table("specimen=code,sales", SHUFFLED) })).rejects.toThrow(
    /no row label in common/,
  ));
