// The entry of a thread that helps with one fit.
import type { Locator } from "../../storage/input.js";
import { reopen } from "../../storage/local-files.js";
import { serveTasks } from "./pool.js";
import { type RowsTask, digestOn } from "./rows.js";
import { type TargetsTask, analyseShards } from "./targets.js";

serveTasks(async (task: TargetsTask | RowsTask): Promise<unknown> => {
  if (task.kind === "targets") return analyseShards(task);
  const { request, survey, file, byteRange, deadline } = task;
  return digestOn(
    request,
    survey,
    { file: { ...file, ...(await reopen(file, file.locator as Locator)) }, byteRange },
    { deadline },
  );
});
