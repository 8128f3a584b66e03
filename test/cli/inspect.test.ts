// A result and an inspection account for every column and row of the input.
import { fit } from "../../lib";
import { range } from "../../lib/base/numbers";
import { csv, fitContents, folderWith, nonneg, nonnegJson } from "../support/helpers";

const FILES = {
  "X.csv":
    "nm,about,a,b,w,\n400,p,1,0,1,\n410,q,0,1,1,\n#415,z,5,5,1,\n420,r,1,1,2,\n420,r,1,1,2,\n430,s,2,,1,\n440,t,3,1,1,\n450,u,7,2,1,\n",
  "y.csv": "wavelength,y,z\n440,9,1\n430,7,1\n420,5,1\n410,3,1\n400,2,1\n",
};
const ARGS = [
  "X.csv",
  "y.csv",
  "--target",
  "y",
  "--sample-weight",
  "w",
  "--missing",
  "drop",
  "--range",
  "400,430",
];

test("the result accounts for every column and row, and inspect says the same", () => {
  const folder = folderWith(FILES);
  const { reading } = nonnegJson(["fit", ...ARGS], folder);
  const roles = ({ columns }) => columns.map(({ name, role }) => `${name}:${role}`).join(" ");
  expect([roles(reading.X), roles(reading.y)]).toEqual([
    "nm:key about:label a:feature b:feature w:weight",
    "wavelength:key y:target z:unused",
  ]);
  expect(reading).toMatchObject({
    pairing: "label",
    X: {
      files: ["X.csv"],
      format: "csv",
      header: true,
      rows: { read: 8, used: 3, leftOut: { comments: 1, copies: 1, unpaired: 1, outOfRange: 1, gaps: 1 } },
    },
    y: { rows: { read: 5, used: 3, leftOut: { outOfRange: 1, gaps: 1 } } },
  });
  const inspection = nonnegJson(["inspect", ...ARGS], folder);
  expect(inspection.reading).toEqual(reading);
  expect(inspection.firstRows.y.slice(0, 2)).toEqual([
    ["wavelength", "y", "z"],
    ["440", "9", "1"],
  ]);
  expect(nonneg(["fit", ...ARGS], folder).stdout.split("\n")[1]).toMatch(
    /^Rows paired by "nm" and "wavelength"\. Left out of X.csv: "about"; 1 row.*y.csv: "z"; 1 row/,
  );
});

test("the account stays small", async () => {
  const wide = fit({ X: [range(50_000, 1)], y: [1] }).reading;
  expect(wide.X.columns.reduce((total, { count = 1 }) => total + count, 0)).toBe(50_000);
  const parts = Object.fromEntries(
    range(500).map((k) => [
      `p/${k}`,
      csv([
        ["a", "y"],
        [k % 7, k % 5],
      ]),
    ]),
  );
  const many = (await fitContents(parts, { X: "p/", y: undefined, target: "y" })).reading;
  expect(many.X).toMatchObject({ fileCount: 500, rows: { used: 500 } });
  for (const reading of [wide, many]) expect(JSON.stringify(reading).length).toBeLessThan(6000);
});

test.each([
  [["X.csv"], 0, /nm +label.*\n.*about +label/, /^$/],
  [["X.csv", "y.csv"], 2, /nm +key.*wavelength +key.*440 +9 +1/s, /line 7, column "b"/],
  [
    ["X.csv", "ragged.csv"],
    2,
    /about +label.*y cannot be read as a table. It starts:\s+a,b\s+1,2/s,
    /line 3: this row has 1 cell/,
  ],
  [["escape.csv"], 0, /\ufffd\[31m/, /^$/],
])("inspect %j shows what it can", (args, status, shown, problem) => {
  const folder = folderWith({
    ...FILES,
    "ragged.csv": "a,b\n1,2\n3\n4,5\n",
    "escape.csv": "\x1b[31m,b\n1,2\n",
  });
  expect(nonneg(["inspect", ...args], folder)).toMatchObject({
    status,
    stdout: expect.stringMatching(shown),
    stderr: expect.stringMatching(problem),
  });
});
