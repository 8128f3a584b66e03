import { InputError } from "../base/errors.js";
import { readJsonFile } from "../formats/json.js";
import { type ResolvedRequest, acceptRequest, inputsOf } from "../sources/load.js";
import { type Space, readableFiles } from "./space.js";

/** The version of each file, by key. */
export type Inputs = Record<string, string>;

/** What models/<name>/ holds at one moment. */
export type Snapshot =
  { inputs: Inputs; request: ResolvedRequest } | { inputs: Inputs; error: InputError } | { isEmpty: true };

export function isModelName(name: string): boolean {
  return name !== "" && name !== "." && name !== "..";
}

export async function takeSnapshot(space: Space, name: string): Promise<Snapshot> {
  const folder = `models/${name}/`;
  const inputs: Inputs = {};
  try {
    const file = await space.store.find(`${folder}model.json`);
    if (!file) {
      if ((await space.store.list(folder)).length === 0) return { isEmpty: true };
      throw new InputError(
        "not-found",
        `${folder}model.json is missing. Add the request that says what to fit.`,
      );
    }
    inputs[file.name] = file.version;
    const request = await acceptRequest(await readJsonFile(file), readableFiles(space, folder), false);
    for (const input of inputsOf(request)) inputs[input.name] = input.version;
    if (request.plan.output === undefined) return { inputs, request };
    throw new InputError(
      "unsupported",
      `A model's result goes to results/${name}/. Take \`output\` out of model.json.`,
      "output",
    );
  } catch (error) {
    if (error instanceof InputError) return { inputs, error };
    throw error;
  }
}

/** The model that a key belongs to, if any. */
export function modelOfKey(key: string): string | undefined {
  const [top, name, ...rest] = key.split("/");
  return top === "models" && rest.length > 0 && isModelName(name) ? name : undefined;
}
