import { expectClose, fitContents, refusal } from "../support/helpers";

const X = "gene,a,b\np,1,0\nq,0,1\nr,1,1\ns,2,1\n";
const BODY = "1,0\n0,1\n1,1\n2,1\n";
const pair = (left, right, request?) => fitContents({ "X.csv": left, "y.csv": right }, request);

// Every y is 2a + 3b.
test.each([
  ["shuffled labels under another heading", X, "symbol,y\ns,7\nq,3\np,2\nr,5\n"],
  ["case and spaces", X, 'gene,y\n S,7\n"Q ",3\nP,2\nr,5\n'],
  ["labels that differ only in case", "id,a,b\np,1,0\nP,0,1\nr,1,1\n", "id,y\nP,3\nr,5\np,2\n"],
  ["bad cells and repeats in rows that are not used", X, "gene,y\nz,NA\nz,1\ns,7\nq,3\np,2\n"],
  ["two label columns", "u,v,a,b\nm,p,1,0\nm,q,0,1\nn,p,1,1\n", "v,u,y\np,n,5\nq,m,3\np,m,2\n"],
  ["a description beside the key", "gene,about,a,b\np,one,1,0\nq,two,0,1\n", "symbol,y\nq,3\np,2\n"],
  [
    "a shared numeric column, anywhere",
    "a,depth,b\n1,0.1,0\n0,0.30000000000000004,1\n",
    "y,Depth\n3,.3\n2,1e-1\n",
  ],
  ["keys of different names", "id,a,b\n11,1,0\n12,0,1\n", "sample_id,y\n12,3\n11,2\n"],
  ["labels on one side", X, "y\n2\n3\n5\n7\n"],
  ["dates as numbers", "when,a,b\n20240101,1,0\n20240108,0,1\n20240115,1,1\n", "2\n3\n5\n"],
  ["pandas' headers", `0,1\n${BODY.replace("1,0", "1.0,0.0").replace("2,1", "0.5,1")}`, "0\n2\n3\n5\n4\n"],
  ["a first row of 0, 1 that is data", "0,1\n1,0\n1,1\n", "y\n3\n2\n5\n"],
  ["a first y of 0 that is data", "a,b\n0,0\n1,0\n0,1\n", "0\n2\n3\n"],
  ["R's headers", `V1,V2\n${BODY}`, "V1\n2\n3\n5\n7\n"],
  ["pandas' index against R's", ",a,b\n0,1,0\n1,0,1\n2,1,1\n", '"","y"\n"1",2\n"2",3\n"3",5\n'],
  ["a shuffled index", ",a,b\n0,1,0\n1,0,1\n2,1,1\n", ",y\n2,5\n0,2\n1,3\n"],
  ["one axis in files without headers", "1 1 0\n2 0 1\n4 1 1\n8 2 1\n9 0 0\n", "1 2\n2 3\n4 5\n8 7\n9 0\n"],
])("%s", async (_, left, right) => expectClose((await pair(left, right)).coef, [2, 3]));

test("notes say what each side lost", async () => {
  const { notes } = await pair(X, "gene,y\nq,3\np,2\nr,5\nv,1\nw,1\n");
  expect(notes).toEqual([
    'Joined 3 rows by label: X.csv lost 1 of 4 rows ("s"); y.csv lost 2 of 5 rows ("v", "w").',
  ]);
});

test.each([
  [X, "gene,y\nw,2\nx,3\ny,5\nz,7\n", "pairing", /no row label in common.*"p".*"w".*--pair position/],
  [X, "gene,y\np,2\nx,3\ny,5\nz,7\n", "pairing", /under half/],
  [X, "gene,y\nq,3\np,2\np,4\nr,5\n", "pairing", /repeated in y.csv.*"p"/],
  [X, "y\n2\n3\n", "size-mismatch", /X.csv has 4 rows, but y.csv has 2/],
  [
    X.replace("q,0", "q,O"),
    "y\n2\n3\n5\n7\n",
    "invalid-data",
    /X.csv, line 3, column "a": "O" is not a number/,
  ],
  ["a,b\n1.5,0\nx,1\n", "y\n2\n3\n", "invalid-data", /line 3, column "a"/],
  ["a,b\n1,<0.1\n2,<0.1\n", "y\n2\n3\n", "invalid-data", /line 2, column "b"/],
  [X.replace("r,1,1", "r,1,"), "y\n2\n3\n5\n7\n", "invalid-data", /line 4, column "b": the cell is empty/],
  ["0,1\n1,0\n1,1\n", "0\n2\n5\n", "invalid-file", /pandas' header or data/],
  ["a,a\n1,0\n0,1\n", "y\n2\n3\n", "invalid-file", /two columns are called "a"/],
])("refuses %j with %j", (left, right, code, message) =>
  expect(pair(left, right)).rejects.toEqual(refusal(code, message)),
);

test("pairing by position can be asked for", async () => {
  expectClose((await pair(X, "gene,y\nw,2\nx,3\ny,5\nz,7\n", { pair: "position" })).coef, [2, 3]);
});

test("one table: keys and weights are not features, unless named", async () => {
  const files = { "d.csv": "Year,store_id,a,b,w,Sales\n2001,5,1,0,1,2\n2002,6,0,1,2,3\n2003,9,1,1,0,99\n" };
  const result = await fitContents(files, { target: "sales", sampleWeight: "w" });
  expect(result).toMatchObject({
    features: ["a", "b"],
    notes: [expect.stringMatching(/"Year", "store_id".*row labels/)],
  });
  expectClose(result.coef, [2, 3]);
  expect((await fitContents(files, { target: "Sales", features: ["Year", "a*"] })).features).toEqual([
    "Year",
    "a",
  ]);
});

test("gaps are dropped for each target apart, and counted", async () => {
  const result = await pair(X.replace("s,2", "s,n/a"), "gene,u,v\np,2,\nq,3,3\nr,5,5\ns,0,0\n", {
    missing: "drop",
  });
  expectClose(result.coef, [2, 3, 2, 3]);
  expect(result.rowsDropped).toEqual([1, 2]);
});

describe("one file per curve", () => {
  const files = {
    "ref/flat.txt": "0 1\n10 1\n",
    "ref/rise.txt": "# down the page\n9 9\n1 1\n",
    "mix.txt": "0.5 99\n2 8\n3 11\n7 23\n",
  };

  test("is interpolated within the common range", async () => {
    const result = await fitContents(files, { X: "ref/*.txt", y: ["mix.txt"], interpolate: true });
    expect(result).toMatchObject({ features: ["flat", "rise"], targets: ["mix"], rows: 3 });
    expectClose(result.coef, [2, 3]);
  });

  test("is refused on differing grids otherwise", () =>
    expect(fitContents(files, { X: "ref/*.txt", y: "mix.txt" })).rejects.toEqual(
      refusal("pairing", /--interpolate/),
    ));
});

test("a long table is pivoted, unless a cell comes twice", async () => {
  const long = "t;who;v\n1;a;1\n1;z;2\n2;z;4\n2;a;2\n";
  const request = { X: { path: "l.csv", pivot: { index: "t", columns: "who", values: "v" } }, target: "z" };
  expectClose((await fitContents({ "l.csv": long }, request)).coef, [2]);
  await expect(fitContents({ "l.csv": `${long}2;a;3\n` }, request)).rejects.toThrow(/line 6.*twice/);
});

describe("what could shift rows silently", () => {
  // Every y is 2a.
  test.each([
    ["keys under two unknown names", "animal,a\n101,1\n102,2\n103,3\n", "id,y\n103,6\n101,2\n102,4\n", {}],
    [
      "a count, when pairing by label is asked for",
      '"","a"\n"1",1\n"2",2\n"3",3\n',
      "id,y\n3,6\n1,2\n2,4\n",
      { pair: "label" },
    ],
    ["blank rows in different places", "a\n1\n\n3\n4\n", "y\n2\n4\n\n8\n", { missing: "drop" }],
    ["a blank row on one side", "a\n1\n\n3\n", "y\n2\n9\n6\n", { missing: "drop" }],
    ["years as names", "land,2019\nFR,1.5\nDE,0.5\n", "land,2021\nDE,1\nFR,3\n", {}],
    ["labels that all start with #", "id,a\n#1,1\n#2,2\n", "id,y\n#2,4\n#1,2\n", {}],
    [
      "midnight, spelt or not",
      "t,a\n2020-01-01,1\n2020-01-02,2\n",
      "t,y\n2020-01-02 00:00:00,4\n2020-01-01T00:00:00,2\n",
      {},
    ],
    ["remarks on both sides", "a,comment\n1,\n2,odd\n3,\n", "y,note\n2,\n4,\n6,late\n", {}],
    [
      "settings above the header",
      "Slit,2\nPoints,3\n\nwl,a\n400,1\n410,2\n420,3\n",
      "wl,y\n420,6\n410,4\n400,2\n",
      {},
    ],
    [
      "pandas' index before the axis",
      ",wl,a\n0,401,1\n1,402,2\n2,403,3\n",
      ",wl,y\n0,402,4\n1,403,6\n",
      { interpolate: true },
    ],
  ])("%s", async (_, left, right, request) => expectClose((await pair(left, right, request)).coef, [2]));

  test.each([
    ['"","a"\n"1",1\n"2",2\n"3",3\n', "id,y\n3,6\n1,2\n2,4\n", /labels or a mere count/],
    [",a\n0,1\n1,2\n", ",y\n1,4\n2,6\n", /labels or a mere count/],
    ["a\n1\n\n3\n4\n", "y\n2\n4\n\n8\n", /line 4 \(the blank row above it\)/],
    ["g,s,a\nA,s1,1\nA,s2,2\n", "g,s,y\nA,t2,4\nA,t1,2\n", /repeated/],
    ["id,a\n007,1\n7,2\n", "id,y\n7,4\n007,2\n", /repeated/],
    ["a,b\nND,1\nND,2\n1,1\n", "y\n3\n6\n5\n", /"ND" is not a number/],
    ["a\n1\n2\n3\n", "y\n1,5\n2,75\n3,25\n", /decimal marks/],
  ])("refuses %j with %j", (left, right, message) => expect(pair(left, right)).rejects.toThrow(message));

  test("parts go in the order of their numbers", async () => {
    const files = { "p/part10.csv": "a\n10\n", "p/part2.csv": "a\n2\n", "p/empty.csv": "" };
    expectClose((await fitContents(files, { X: "p/", y: [4, 20] })).coef, [2]);
  });

  test("JSON keeps the order of numbered rows", async () => {
    expectClose((await fitContents({ "X.json": '{"a":{"2":3,"0":1,"1":2}}' }, { y: [6, 2, 4] })).coef, [2]);
  });

  test("a row read as a comment is noted", async () => {
    const { notes } = await fitContents({ "d.csv": "a,y\n1,2\n#2,9\n3,6\n" }, { target: "y" });
    expect(notes).toEqual([expect.stringMatching(/comments.*line 3/)]);
  });
});
