import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectClose, nonnegJson } from "../support/helpers";
import { SHARED_DATA, describeWithData } from "../support/needs";

const CELLS = ["TIL10_signature.txt", "quanTIseq_gene_tpm.txt"];
const SIGNATURES = ["snv_SPARSE_reference.txt", "Samples.txt", "--pair", "position"];
const DERIVED = ["derived/X.csv", "derived/y.csv"];
const CURVES = ["reference/*.e", "unknown/*.e", "--interpolate"];
const SALES = ["data.csv", "--target", "sales", "--features", "mdsp_*"];

function flagsOf({ model, alpha, l1Ratio, fitIntercept, sumToOne, free }) {
  return [
    ["--model", model],
    alpha ? ["--alpha", String(alpha)] : [],
    l1Ratio ? ["--l1-ratio", String(l1Ratio)] : [],
    fitIntercept ? "--intercept" : [],
    sumToOne ? "--sum-to-one" : [],
    free ? ["--free", String(free), "--features", String(free)] : [],
  ].flat();
}

describeWithData("real data sets, each in one command", () => {
  test.each([
    ["cell-deconvolution", "linear", CELLS],
    ["cell-deconvolution", "sum-to-one", CELLS],
    ["harwell-boeing-lsq", "illc1033", ["illc1033.mtx.gz", "illc1033_rhs1.mtx.gz"]],
    ["harwell-boeing-lsq", "well1850", ["well1850.mtx.gz", "well1850_rhs1.mtx.gz"]],
    ["marketing-mix", "linear", SALES],
    ["marketing-mix", "elastic-net", SALES],
    ["marketing-mix", "ridge-per-feature", SALES],
    ["marketing-mix", "free-controls", SALES],
    ["mutational-signatures", "matching-labels", ["SBS96_S3_Signatures.txt", "Samples.txt"]],
    ["mutational-signatures", "linear", SIGNATURES],
    ["mutational-signatures", "lasso", SIGNATURES],
    ["nmr-t2", "linear", DERIVED],
    ["nmr-t2", "ridge", DERIVED],
    ["prop99-synthetic-control", "sum-to-one", DERIVED],
    [
      "prop99-synthetic-control",
      "sum-to-one",
      [
        "california_prop99.csv",
        "--pivot",
        "Year,State,PacksPerCapita",
        "--target",
        "California",
        "--range",
        "1970,1988",
      ],
    ],
    ["xanes-arsenic", "linear", DERIVED],
    ["xanes-arsenic", "linear", CURVES],
    ["xanes-arsenic", "sum-to-one", CURVES],
  ])("%s %s %j", (set, name, inputs) => {
    const folder = join(SHARED_DATA, set);
    const expected = JSON.parse(readFileSync(join(folder, `expected-${name}.json`), "utf8"));
    const result = nonnegJson(["fit", ...inputs, ...flagsOf(expected.request)], folder);
    const { features, targets, rows, unique } = expected;
    expect(result).toMatchObject({
      status: "optimal",
      features,
      targets,
      rows,
      unique: targets.map(() => unique),
    });
    targets.forEach((_, t) => expectClose(result.coef[t], expected.coef[t], 1e-6));
    expectClose(result.intercept, expected.intercept, 1e-6);
    expectClose(result.residualNorm, expected.residualNorm, 1e-9);
  });
});
