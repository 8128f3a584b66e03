// Flags as request fields. Values are only given their type here: the request's own checks judge them.
import { type Command, InvalidArgumentError, Option } from "commander";

type Parse = (text: string) => unknown;

const text: Parse = (value) => value;
const scalar: Parse = (value) =>
  /^[+-]?inf(inity)?$|^(none|null)$/i.test(value)
    ? null
    : value.trim() === "" || Number.isNaN(Number(value))
      ? value
      : Number(value);
const list =
  (parse: Parse): Parse =>
  (value) =>
    value.split(",").map((entry) => parse(entry.trim()));
const names: Parse = (value) => (value === "" ? [] : list(text)(value));
const oneOrList: Parse = (value) => (value.includes(",") ? list(scalar)(value) : scalar(value));
const bounds: Parse = (value) => {
  if (!value.includes("=")) return oneOrList(value);
  return Object.fromEntries(
    value
      .split(",")
      .map((entry) => [
        entry.slice(0, entry.lastIndexOf("=")).trim(),
        scalar(entry.slice(entry.lastIndexOf("=") + 1)),
      ]),
  );
};
const json: Parse = (value) => {
  try {
    return JSON.parse(value) as unknown;
  } catch {
    throw new InvalidArgumentError("It is not valid JSON.");
  }
};
const pivot: Parse = (value) => {
  const [index, columns, values, ...rest] = value.split(",");
  if (values === undefined || rest.length > 0)
    throw new InvalidArgumentError("Give three column names: the rows', the columns' and the values'.");
  return { index, columns, values };
};

type Flag = readonly [flag: string, field: string, help: string, parse?: Parse];

const MODEL_FLAGS: readonly Flag[] = [
  [
    "--model <name>",
    "model",
    "linear (default), ridge, lasso or elasticNet",
    (value): unknown => (/^elastic[-_]?net$/i.test(value) ? "elasticNet" : value),
  ],
  [
    "--alpha <value>",
    "alpha",
    "a number, one per feature, cv or gcv; squared for ridge (default 1)",
    oneOrList,
  ],
  ["--alphas <list>", "alphas", "the grid of a path or of cross-validation", list(scalar)],
  ["--l1-ratio <share>", "l1Ratio", "the elastic net's share of L1 (default 0.5)", scalar],
  ["--intercept", "fitIntercept", "fit an intercept of either sign"],
  ["--standardize", "standardize", "penalise as if each feature had unit variance"],
  ["--sample-weight <value>", "sampleWeight", "a column's name, a number, or one per row", oneOrList],
  [
    "--free <list>",
    "free",
    "features allowed either sign: names, patterns or 0-based indexes",
    list((value) => (/^\d+$/.test(value) ? Number(value) : value)),
  ],
  ["--lower <value>", "lower", "a number, one per feature, or name=number,...", bounds],
  ["--upper <value>", "upper", "likewise", bounds],
  ["--sum-to-one", "sumToOne", "make the coefficients add up to 1"],
  ["--constraints <json>", "constraints", 'as [{"coef":{"a":1,"b":1},"max":0.5}]', json],
  ["--max-features <count>", "maxFeatures", "the best fit with at most this many features", scalar],
  ["--folds <count>", "folds", "for --alpha cv (default 5)", oneOrList],
  ["--time-ordered", "timeOrdered", "test each fold on a fit to the rows before it"],
  ["--bootstrap <draws>", "bootstrap", "add percentile intervals", scalar],
  ["--level <share>", "level", "of the intervals (default 0.95)", scalar],
  ["--seed <integer>", "seed", "for folds and draws (default 0)", scalar],
  ["--solver <name>", "solver", "auto (default) or quadprog", text],
  ["--time-limit <seconds>", "timeLimit", "stop with the best point found", scalar],
];

const LABELS_FLAG: Flag = ["--labels <list>", "labels", "the columns that name the rows", names];

const COLUMN_FLAGS: readonly Flag[] = [
  ["--target <list>", "target", "the columns to explain: names or * patterns", names],
  ["--features <list>", "features", "the columns to explain them with", names],
  LABELS_FLAG,
  ["--pair <how>", "pair", "label or position", text],
  ["--missing <what>", "missing", "error (default) or drop", text],
  ["--interpolate", "interpolate", "put all curves on the grid of the first y"],
  [
    "--range <from,to>",
    "range",
    "keep the rows whose numeric label lies between these",
    list((value) => (value === "" ? null : scalar(value))),
  ],
];

const SOURCE_FLAGS: readonly Flag[] = [
  ["--sheet <name>", "sheet", "of a workbook: a name, or a number from 1", text],
  ["--array <name>", "array", "of an .npz file", text],
  ["--transpose", "transpose", "swap rows and columns"],
  ["--pivot <rows,columns,values>", "pivot", "make a long table wide", pivot],
  ["--combine <how>", "combine", "several files are parts to stack (rows) or one curve each (columns)", text],
  ["--column <name>", "column", "the values in each curve's file", text],
  [
    "--header <yes|no>",
    "header",
    "whether the first row names the columns",
    (value): unknown => (/^(yes|true)$/.test(value) ? true : /^(no|false)$/.test(value) ? false : value),
  ],
  ["--skip <lines>", "skip", "lines to pass over at the top", scalar],
  [
    "--delimiter <character>",
    "delimiter",
    "such as , or tab",
    (value): unknown => (value === "tab" || value === "\\t" ? "\t" : value),
  ],
  ["--decimal <mark>", "decimal", ". or ,", text],
];

const Y_FLAGS: readonly Flag[] = SOURCE_FLAGS.map(([flag, ...rest]) => [flag.replace("--", "--y-"), ...rest]);

function add(command: Command, group: string, flags: readonly Flag[], isHidden: boolean = false): void {
  for (const [flag, , help, parse] of flags) {
    const option = new Option(flag, help).helpGroup(group).hideHelp(isHidden);
    // Commander takes a null for no value, so each is wrapped. A repeated list flag adds to its list.
    const collect = (value: string, earlier?: [unknown]): [unknown] => {
      const parsed = parse?.(value);
      return [parse === names && earlier ? [earlier[0], parsed].flat() : parsed];
    };
    command.addOption(parse ? option.argParser(collect) : option);
  }
}

function fieldsOf(values: Record<string, unknown>, flags: readonly Flag[]): Record<string, unknown> {
  const entries = flags
    .map(([flag, field]) => [field, values[new Option(flag).attributeName()]] as const)
    .filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([field, value]) => [field, Array.isArray(value) ? value[0] : value]),
  );
}

export function addFitFlags(command: Command): Command {
  add(command, "Model:", MODEL_FLAGS);
  add(command, "Columns and rows:", COLUMN_FLAGS);
  add(command, "Reading X (for y: --y-sheet, --y-transpose and so on):", SOURCE_FLAGS);
  add(command, "", Y_FLAGS, true);
  return command;
}

export function addPredictFlags(command: Command): Command {
  add(command, "Reading X:", [LABELS_FLAG, ...SOURCE_FLAGS]);
  return command;
}

export function readFlags(
  values: Record<string, unknown>,
): Record<"request" | "X" | "y", Record<string, unknown>> {
  return {
    request: fieldsOf(values, [...MODEL_FLAGS, ...COLUMN_FLAGS]),
    X: fieldsOf(values, SOURCE_FLAGS),
    y: fieldsOf(values, Y_FLAGS),
  };
}
