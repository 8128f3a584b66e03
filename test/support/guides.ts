// Follows a guide as its reader would, and holds the guide to what happens.
// With REDRAW=1, which `npm run pictures` sets, what differs is written into the guide instead.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CLI, eventually, folderWith, serve } from "./helpers";
import { ROOT } from "./needs";

const REDRAWS = process.env.REDRAW === "1";
const REMEDY = "run `npm run pictures`, and read the text around what it changes";
/** Ends a block that shows only the first lines of the output. */
const MORE = "...\n";

/** Equal but for the time of day, and one in the last place of any decimal. */
export function isAlike(shown, actual) {
  const [a, b] = [shown, actual].map((text) =>
    text.replace(/[\d-]{10} [\d:]{8} UTC/g, "UTC").split(/(-?\d+(?:\.\d+)?)/),
  );
  const isNear = (x, y) => {
    const places = Math.max(...[x, y].map((number) => number.split(".")[1]?.length ?? 0));
    return places > 0 && Math.abs(x - y) < 1.5 * 10 ** -places;
  };
  return a.length === b.length && a.every((part, k) => part === b[k] || (k % 2 === 1 && isNear(part, b[k])));
}

/** Holds a picture of the manual to the file of its name that a command wrote in `folder`. */
export function checkPicture(path, folder) {
  const drawn = readFileSync(join(folder, basename(path)), "utf8");
  if (existsSync(join(ROOT, path)) && isAlike(readFileSync(join(ROOT, path), "utf8"), drawn)) return;
  if (!REDRAWS) throw new Error(`${path} is not what its command draws: ${REMEDY}.`);
  writeFileSync(join(ROOT, path), drawn);
}

/** A terminal in a folder that has the examples. The server gets a free port in place of 3000. */
function terminalIn(folder) {
  const env = { ...process.env };
  const log = join(folder, "server.log");
  let server;
  return {
    serverOutput: () => readFileSync(log, "utf8"),
    close: () => server?.stop(),
    async run(line) {
      const [, root] = /^npx nonneg serve --root (\S+)$/.exec(line) ?? [];
      const [, name, value] = /^export (\w+)=(\S+)$/.exec(line) ?? [];
      if (root) server = await serve(join(folder, root), openSync(log, "w"));
      if (name) env[name] = value.replace("http://127.0.0.1:3000", server.url);
      if (root || name) return "";
      const command = line.replace("npx nonneg", `"${process.execPath}" "${CLI}"`);
      const { status, stdout, stderr } = spawnSync("sh", ["-c", command], {
        cwd: folder,
        env,
        encoding: "utf8",
      });
      const stated = Number(/# exits with (\d)$/.exec(line)?.[1] ?? 0);
      expect({ line, status, stderr }).toEqual({ line, status: stated, stderr: "" });
      return stdout;
    },
  };
}

function cutLike(shown, printed) {
  if (!shown.endsWith(MORE)) return printed;
  const lines = printed.split("\n").slice(0, shown.split("\n").length - 2);
  return `${lines.join("\n")}\n${MORE}`;
}

/** Runs each `sh` block. A `text` block is what the one before it prints, and a `log` block the server's last lines. */
export async function followGuide(page) {
  const folder = folderWith();
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  const text = readFileSync(join(ROOT, page), "utf8");
  const terminal = terminalIn(folder);
  let [printed, current, copied] = ["", "", 0];
  try {
    for (const { 1: kind, 2: shown, indices } of text.matchAll(/^```(\w*)\n(.*?)^```$/dgms)) {
      expect(["sh", "text", "log"]).toContain(kind);
      if (kind === "sh") {
        printed = "";
        for (const line of shown.trimEnd().split("\n")) printed += await terminal.run(line);
        continue;
      }
      if (kind === "log") {
        const count = shown.split("\n").length;
        const lines = () => terminal.serverOutput().split("\n");
        await eventually(() => lines().length >= count);
        printed = lines().slice(-count).join("\n");
      }
      const actual = cutLike(shown, printed);
      if (isAlike(shown, actual)) continue;
      current += text.slice(copied, indices[2][0]) + actual;
      copied = indices[2][1];
    }
  } finally {
    terminal.close();
  }
  current += text.slice(copied);
  if (REDRAWS) writeFileSync(join(ROOT, page), current);
  else if (current !== text) expect(text).toBe(`${current}\nThe output differs: ${REMEDY}.\n`);
  for (const [, picture] of text.matchAll(/!\[[^\]]*\]\(([^)]+)\)/g))
    checkPicture(join(dirname(page), picture), folder);
}
