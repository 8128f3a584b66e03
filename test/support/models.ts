import { DEFAULT_SHARD_SIZES } from "../../lib/service/shards";
import { contentsOf, getJson } from "../../lib/storage/store";

export const MODEL = JSON.stringify({ X: "data.csv", target: "y" });

/** Its one coefficient is `slope`. */
export const lineData = (slope) => `a,y\n1,${slope}\n2,${2 * slope}\n`;

export const serviceOn = (store, settings = {}) => ({
  space: { store, bucket: () => undefined },
  deadline: Infinity,
  shardSizes: DEFAULT_SHARD_SIZES,
  ...settings,
});

export async function putAll(store, files) {
  for (const [key, text] of Object.entries(files)) await store.put(key, Buffer.from(text));
}

/** A store whose every call, reads included, first awaits `before(method, key)`. */
export function spiedOn(store, before) {
  const spyFile = (file) =>
    file && {
      ...file,
      async *read(...span) {
        await before("read", file.name);
        yield* file.read(...span);
      },
    };
  const wrap =
    (method, after = (value) => value) =>
    async (...given) => (await before(method, given[0]), after(await store[method](...given)));
  return {
    find: wrap("find", spyFile),
    list: wrap("list", (files) => files.map(spyFile)),
    folders: wrap("folders"),
    put: wrap("put"),
    delete: wrap("delete"),
  };
}

/** The slope as each of a model's result files has it, and the error if there is one. */
export async function stateOf(store, name) {
  const text = async (file) => String(await contentsOf(await store.find(`results/${name}/${file}`)));
  const slopes = [
    JSON.parse(await text("result.json")).coef[0][0],
    /y,(.*)\n/.exec(await text("coef.csv"))[1],
    /text-anchor="end">([\d.]+)<\/text><\/svg>/.exec(await text("report.html"))[1],
  ];
  return {
    slopes: slopes.map((slope) => Math.round(Number(slope))),
    error: (await getJson(store, `results/${name}/error.json`))?.code,
  };
}

export const settledAt = (slope, error?) => ({ slopes: [slope, slope, slope], error });
