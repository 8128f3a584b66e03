// The entry of a thread that helps with one job.
import { reopen } from "../storage/local-files.js";
import type { Locator } from "../tables/input.js";
import { type TargetsTask, analyseRuns } from "./parallel-targets.js";
import { type PieceTask, digestOne } from "./pieces.js";
import { serveTasks } from "./pool.js";

serveTasks(async (task: TargetsTask | PieceTask): Promise<unknown> => {
  if (task.kind === "targets") return analyseRuns(task);
  const { request, file, stretch, deadline } = task;
  return digestOne(request, { file: await reopen(file, file.locator as Locator), stretch }, { deadline });
});
