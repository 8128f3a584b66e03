import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, nonneg, nonnegJson } from "../support/helpers";
import { ROOT } from "../support/needs";

const MODEL = join(ROOT, "examples/models/weekly");
const SIZES = { east: 1, north: 0.6, west: 1.5 };
const EFFECTS = {
  alder: { tv: 1500, search: 2, radio: 600, price: -150, "holiday=spring": 200, "holiday=xmas": 500 },
  birch: { tv: 900, search: 3, radio: 0, price: -100, "holiday=spring": 300, "holiday=xmas": 150 },
};
/** About four standard errors. */
const SLACK = { tv: 60, search: 0.15, radio: 60, price: 20, "holiday=spring": 40, "holiday=xmas": 40 };

test("the weekly model finds the effects behind its table, and predicts the next weeks", () => {
  const root = folderWith();
  cpSync(MODEL, join(root, "models/weekly"), { recursive: true });
  expect(nonneg(["batch", "--root", root]).status).toBe(0);
  const stored = join(root, "results/weekly/result.json");
  const { groups, features, coef, rowsUsed } = JSON.parse(readFileSync(stored, "utf8"));
  expect(features).toEqual(Object.keys(SLACK));
  expect(rowsUsed).toEqual(Array(6).fill(56));
  groups.forEach(({ region, brand }, i) =>
    features.forEach((name, j) =>
      expect(Math.abs(coef[i][j] / SIZES[region] - EFFECTS[brand][name])).toBeLessThan(SLACK[name]),
    ),
  );

  const next = join(MODEL, "next-weeks.csv");
  const predicted = nonnegJson(["predict", stored, next], root).prediction.flat();
  const rows = readFileSync(next, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  expect(predicted).toHaveLength(rows.length);
  rows.forEach((cells, i) =>
    expect(Math.abs(predicted[i] - Number(cells[8])) / SIZES[cells[1]]).toBeLessThan(60),
  );
});
