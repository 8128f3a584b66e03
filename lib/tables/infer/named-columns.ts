// What a request says of a column by its name, before any roles are assigned.
import { listOf, matches } from "../../base/names.js";
import type { Plan } from "../../request/plan.js";
import { plainName } from "./key-names.js";

export function isNamed(name: string, { features, target, labels, sampleWeight }: Plan): boolean {
  const weight = typeof sampleWeight === "string" ? sampleWeight : [];
  return [features, target, labels, weight]
    .flatMap(listOf)
    .some((pattern) => matches(plainName(pattern), plainName(name)));
}

/** Whether the request lists the columns to fit, and this is not among those it names. */
export function isPassedOver(name: string, source: "X" | "y", plan: Plan): boolean {
  const listed = source === "X" ? plan.features : plan.target;
  return name !== "" && listed !== undefined && !plan.isPrediction && !isNamed(name, plan);
}
