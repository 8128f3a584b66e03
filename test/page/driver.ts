// Drives the built page in Chromium, by the names that a user sees.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { source as axeSource } from "axe-core";
import { chromium } from "playwright-core";
import { PROGRAMS, ROOT } from "../support/needs";

export const PAGE = pathToFileURL(join(ROOT, "dist/page/nonneg.html")).href;

/** Gives each test of a suite a way to open the page. A test fails if the page logs an error or breaks its policy. */
export function usePage() {
  let browser;
  const opened = [];
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: PROGRAMS.chromium,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    const apps = opened.splice(0);
    await Promise.all(apps.map(({ page }) => page.context().close()));
    expect(apps.flatMap(({ errors }) => errors)).toEqual([]);
  });
  return async ({ url = PAGE, ...settings } = {}) => {
    const page = await (await browser.newContext(settings)).newPage();
    page.setDefaultTimeout(90_000);
    const app = driver(page);
    opened.push(app);
    await page.goto(url);
    return app;
  };
}

function driver(page) {
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("dialog", (dialog) => errors.push(`A dialog opened: ${dialog.message()}`));
  page
    .context()
    .on("request", (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()));

  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const status = page.locator(".fit-bar [role=status]");
  const settled = () => status.filter({ hasText: /\S/ }).waitFor();
  const fitted = async () => {
    await status.filter({ hasText: /up to date|attention/ }).waitFor();
    expect(await page.locator(".problem").allTextContents()).toEqual([]);
    await page.locator(".entry[aria-busy=false]").waitFor();
  };
  const download = async (name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
    return readFileSync(await file.path());
  };
  const choose = (...paths) =>
    page.locator("input[type=file]:not([aria-label]):visible").setInputFiles(paths);
  return {
    page,
    errors,
    requests,
    button,
    status,
    settled,
    fitted,
    download,
    choose,
    /** With two paths, the second holds the measurements. */
    async add(X, y) {
      await choose(X, ...(y ? [y] : []));
      if (y) await button(basename(y)).click();
      await settled();
    },
    async drop(contents) {
      const dataTransfer = await page.evaluateHandle((entries) => {
        const transfer = new DataTransfer();
        for (const [name, text] of entries) transfer.items.add(new File([text], name));
        return transfer;
      }, Object.entries(contents));
      await page.dispatchEvent("body", "drop", { dataTransfer });
    },
    async setRole(column, role) {
      await page.getByLabel(`Role of ${column} in`).first().selectOption({ label: role });
      await settled();
    },
    async set(flag, text) {
      const control = page.locator(`#option-${flag}`);
      const fold = page.locator("details:not([open])", { has: control });
      if (await fold.count()) await fold.locator("summary").click();
      if (text === true) await control.check();
      else if (await control.evaluate(({ tagName }) => tagName === "SELECT"))
        await control.selectOption(text);
      else await control.fill(text).then(() => control.press("Enter"));
      await settled();
    },
    async fit() {
      await button("Fit").click();
      await fitted();
    },
    result: async () => JSON.parse(String(await download("JSON"))),
    async violations() {
      await page.evaluate(axeSource);
      const { violations } = await page.evaluate("axe.run()");
      return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
    },
  };
}
