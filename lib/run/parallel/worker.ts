// The entry of a thread that helps with one job.
import type { Locator } from "../../storage/input.js";
import { reopen } from "../../storage/local-files.js";
import { serveTasks } from "./pool.js";
import { type PieceTask, digestOne } from "./rows.js";
import { type TargetsTask, analyseRuns } from "./targets.js";

serveTasks(async (task: TargetsTask | PieceTask): Promise<unknown> => {
  if (task.kind === "targets") return analyseRuns(task);
  const { request, file, byteRange, deadline } = task;
  return digestOne(request, { file: await reopen(file, file.locator as Locator), byteRange }, { deadline });
});
