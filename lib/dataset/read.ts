// Tables as a dataset: the same steps for a program's arrays and for files.
import { InputError } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { denseMatrix, pickColumns, toDense } from "../base/matrix.js";
import type { Plan } from "../request/plan.js";
import { readWeights } from "../tables/arrays.js";
import { assignRoles } from "../tables/infer/roles.js";
import { pairHeld, pairStreamed } from "../tables/join/pairing.js";
import { ownPairs } from "../tables/join/pairs.js";
import { checkPositions } from "../tables/join/position.js";
import { type Tables, denseTable } from "../tables/table.js";
import { withBlankRows } from "../tables/transform/blank-rows.js";
import { curvesOfTable } from "../tables/transform/curves.js";
import { interpolate } from "../tables/transform/interpolate.js";
import { withTotalsAgreed } from "../tables/transform/totals.js";
import { withValues } from "../tables/transform/values.js";
import { checkDoubt, checkHasRows, checkNoUnitsRow, checkValues, emptyColumns } from "./checks.js";
import { Collector, described } from "./collector.js";
import { type Dataset, datasetOfRows } from "./dataset.js";
import { type FitRoles, columnReadings } from "./reading.js";
import { copyNumbers } from "./row-block.js";
import { RowDates } from "./row-dates.js";

/** The transforms that come before roles are assigned. Those of one file, such as `pivot`, are already done. */
export function transformed(given: Tables, plan: Plan, source: "X" | "y" = "X"): Tables {
  const agreed = withTotalsAgreed(given);
  const tables = { X: withValues(agreed.X, source, plan), y: agreed.y && withValues(agreed.y, "y", plan) };
  const { X, y } = tables;
  if (plan.interpolate) {
    const curves = (y ? [X, y] : [X]).map((table) => ({
      name: table.name,
      curves: table.curves ?? curvesOfTable(denseTable(table)),
    }));
    return interpolate(curves, plan);
  }
  return y && plan.findings.keepsBlanks ? { X: withBlankRows(X), y: withBlankRows(y) } : tables;
}

export function rolesForFit(tables: Tables, plan: Plan): FitRoles {
  if (!tables.y && !plan.target)
    throw new InputError("invalid-request", "y is missing. Give y, or name a column of X as `target`.", "y");
  const { X, y = X } = tables;
  checkHasRows(X);
  checkHasRows(y);
  checkDoubt(tables);
  const roles = assignRoles(tables, plan);
  checkValues(X, roles.X);
  checkValues(y, roles.y);
  if (plan.missing === "error") {
    checkNoUnitsRow(X, roles.X);
    if (tables.y) checkNoUnitsRow(y, roles.y);
  }
  roles.refusal = emptyColumns(X, roles.X, "features") ?? emptyColumns(y, roles.y, "target");
  if (roles.refusal && !X.rest && !y.rest) throw new InputError("invalid-data", roles.refusal);
  checkLimit(roles.X.values.length, LIMITS.features, "Features", "Is X transposed?");
  const columns = {
    X: columnReadings(X, "X", !tables.y, roles, plan),
    y: tables.y && columnReadings(y, "y", false, roles, plan),
  };
  return Object.assign(roles, { columns });
}

/** For tables that are held whole. */
export function readHeld(tables: Tables, roles: FitRoles, plan: Plan): Dataset {
  const { X, y = X } = tables;
  if (X.sparse || (X.format === "array" && y.format === "array" && !plan.range && !plan.interpolate))
    return readMatrices(tables, roles, plan);
  const collector = new Collector(tables, roles, plan);
  collector.add(pairHeld(tables, roles, plan));
  const dataset = collector.finish();
  if (plan.interpolate) dataset.interpolatedAt = Array.from(pickColumns(X.head, [0]).data);
  return dataset;
}

export async function readStreamed(
  tables: Tables,
  roles: FitRoles,
  plan: Plan,
  deadline?: number,
): Promise<Collector> {
  const collector = new Collector(tables, roles, plan, deadline);
  for await (const pairs of pairStreamed(tables, roles)) collector.add(pairs);
  return collector;
}

/** A sparse X, or a program's arrays, are used where they lie. The solver checks arrays as it loads them. */
function readMatrices(tables: Tables, roles: FitRoles, plan: Plan): Dataset {
  const { X: x, y = x } = tables;
  if (plan.range)
    throw new InputError("unsupported", "A sparse X has no row labels, which `range` needs.", "X");
  checkPositions({ table: x, rows: x.head.rows }, { table: y, rows: y.head.rows });
  const dropsGaps = plan.missing === "drop";
  const isMatrix = y.format === "array" || y.sparse;
  const Y = isMatrix
    ? toDense(pickColumns(y.sparse ?? y.head, roles.y.values))
    : denseMatrix(y.head.rows, roles.y.values.length);
  if (!isMatrix) copyNumbers(y, ownPairs(y.head).y, roles.y.values, Y, 0, dropsGaps);
  const { weight } = roles;
  const holder = weight?.source === "X" ? x : y;
  const listed = weight
    ? toDense(pickColumns(holder.sparse ?? holder.head, [weight.column])).data
    : plan.sampleWeight;
  const dates = new RowDates(tables, roles, plan);
  if (plan.timeOrdered) dates.add({ X: ownPairs(x.head).X, y: ownPairs(y.head).y });
  const { weights, times } = dates.finish(readWeights(listed, Y.rows, weight && dropsGaps));
  const rows = { X: pickColumns(x.sparse ?? x.head, roles.X.values), Y, weights };
  const dataset = datasetOfRows(rows, roles.X.names, roles.y.names, dropsGaps, times);
  return described(dataset, { X: x.log, y: tables.y?.log }, tables, roles);
}
