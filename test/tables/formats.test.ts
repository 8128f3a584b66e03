import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { strToU8, unzipSync, zipSync } from "fflate";
import { InputError } from "../../lib";
import { writeNpy } from "../../lib/formats/npy";
import { expectClose, fitContents, refusal } from "../support/helpers";

const fixture = (name) => readFileSync(join(__dirname, "../fixtures/formats", name));
const X = [
  [1, 0, 2],
  [0, 3, 1],
  [4, 1, 0],
  [2, 2, 5],
];
const y = [7, 9, 6, 21];
const fitFile = (name, bytes, options = {}) =>
  fitContents({ [name]: bytes }, { X: { path: name, ...options }, y });

const GOOD = [
  "c.npy",
  "fortran.npy",
  "f4.npy",
  "f2.npy",
  "big-endian.npy",
  "i8.npy",
  "u1.npy",
  "both.npz",
  "csr.npz",
  "csc.npz",
  "coo.npz",
  "coordinate.mtx",
  "array.mtx",
  "snappy.parquet",
  "zstd.parquet",
  "gzip.parquet",
  "sheets.xlsx",
];

describe.each(GOOD)("%s", (name) => {
  const [bytes, options] = [fixture(name), { sheet: "Plain" }];

  test("is read, plain or gzipped, whatever it is called", async () => {
    expectClose((await fitFile(name, bytes, options)).coef, [1, 2, 3]);
    expectClose((await fitFile("blob", gzipSync(bytes), options)).coef, [1, 2, 3]);
  });

  test("is refused when cut short", async () => {
    for (const share of [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9]) {
      await expect(fitFile(name, bytes.subarray(0, share * bytes.length), options)).rejects.toBeInstanceOf(
        InputError,
      );
      const packed = gzipSync(bytes);
      await expect(
        fitFile(`${name}.gz`, packed.subarray(0, share * packed.length), options),
      ).rejects.toBeInstanceOf(InputError);
    }
  });

  test("gives a fit or an input error when a byte is wrong", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), (place, value) =>
        fitFile(name, Buffer.from(bytes).fill(value, place, place + 1), options).then(
          () => undefined,
          (error) => expect(error).toBeInstanceOf(InputError),
        ),
      ),
      { seed: 1, numRuns: 60 },
    ));
});

test.each([
  ["rows", X],
  ["rows under names", [["a", "b", "c"], ...X]],
  [
    "records in any key order",
    X.map(([a, b, c], i) => (i ? { c, name: `r${i}`, b, a } : { a, b, c, name: "r" })),
  ],
  ["columns", { a: X.map(([a]) => a), b: X.map(([, b]) => b), c: X.map(([, , c]) => c) }],
  ["pandas' columns", Object.fromEntries([0, 1, 2].map((j) => [`f${j}`, { ...X.map((row) => row[j]) }]))],
  ["pandas' split", { columns: ["a", "b", "c"], index: [0, 1, 2, 3], data: X }],
])("JSON %s", async (_, value) =>
  expectClose((await fitFile("X.json", JSON.stringify(value))).coef, [1, 2, 3]),
);

test("a symmetric Matrix Market file has both halves", async () => {
  const files = { "X.mtx": "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 3\n" };
  expectClose((await fitContents(files, { y: [4, 7] })).coef, [1, 2]);
});

test("one .npz can hold X and y", async () => {
  expectClose((await fitContents({ "d.npz": fixture("both.npz") }, { y: "d.npz" })).coef, [1, 2, 3]);
});

test("a transposed table keeps its names", async () => {
  const files = { "X.csv": "part,p,q,r\na,1,0,1\nb,0,1,1\n", "y.csv": "id,y\nr,5\nq,3\np,2\n" };
  const result = await fitContents(files, { X: { path: "X.csv", transpose: true } });
  expect(result.features).toEqual(["a", "b"]);
  expectClose(result.coef, [2, 3]);
});

const farCell = () => {
  const members = unzipSync(fixture("sheets.xlsx"));
  const sheet = "xl/worksheets/sheet1.xml";
  return zipSync({
    ...members,
    [sheet]: strToU8(Buffer.from(members[sheet]).toString().replace('r="C5"', 'r="XFD1048576"')),
  });
};

test.each([
  ["pickle.npy", fixture("pickle.npy"), "invalid-file", /pickled objects, which are never loaded/],
  ["complex.npy", fixture("complex.npy"), "invalid-file", /"<c16"/],
  ["sheets.xlsx", fixture("sheets.xlsx"), "invalid-file", /"Double", "Plain" with `sheet`/],
  ["far.xlsx", farCell(), "limit-exceeded", /Cells in a sheet/],
  ["huge.npy", writeNpy([1e12, 3], new Float64Array(3)), "invalid-file", /cut short/],
  ["huge.mtx", "%%MatrixMarket matrix array real general\n1000000 1000000\n1\n", "limit-exceeded", /Cells/],
  ["bad.json", "[[1, 2], [3]]", "invalid-file", /row 2 has 1 cells/],
])("refuses %s", (name, bytes, code, message) =>
  expect(fitFile(name, bytes)).rejects.toEqual(refusal(code, message)),
);

test("an index that Parquet only describes still pairs the rows", async () => {
  const files = {
    "X.csv": `,a,b,c\n${X.map((row, i) => `${i},${row}\n`).join("")}`,
    "y.parquet": fixture("reversed.parquet"),
  };
  expectClose((await fitContents(files)).coef, [1, 2, 3]);
});
