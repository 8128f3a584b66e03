// Errors, long fits, large results, and use by keyboard or on a narrow screen.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../lib/base/numbers";
import { FIELDS } from "../../lib/request/fields";
import { csv, expectClose, folderWith } from "../support/helpers";
import { ROOT, describeWith } from "../support/needs";
import { randomSource } from "../support/random";
import { usePage } from "./driver";

const [DYES, DRINKS] = ["dyes", "drinks"].map((name) => join(ROOT, `examples/${name}.csv`));
const GAP =
  "day,a,b,total\nMon,1,2,5\nTue,2,1,4\nWed,3,oops,7\nThu,1,1,3\nFri,4,2,8\nSat,2,5,12\nSun,3,3,9\n";

describeWith(["chromium"], "the page in use", () => {
  const open = usePage();

  test("every option of the registry has a control", async () => {
    const app = await open();
    // A file's controls are those of its format, so these files have none.
    const folder = folderWith({ "X.bin": "\0", "y.bin": "\0" });
    await app.add(join(folder, "X.bin"), join(folder, "y.bin"));
    const ids = await app.page
      .locator("[id^=option-]:is(input, select)")
      .evaluateAll((all) => all.map(({ id }) => id));
    const wanted = FIELDS.filter(({ name }) => !["output", "version"].includes(name));
    expect(ids.sort()).toEqual(wanted.map(({ flag }) => `option-${flag}`).sort());
  });

  test("an error stands beside its cause, leads to its remedy, and keeps what was entered", async () => {
    const [app, folder] = [await open(), folderWith({ "gap.csv": GAP })];
    const { page } = app;
    await app.add(join(folder, "gap.csv"));
    await app.setRole("total", "Target");
    const inCard = page.locator("[data-side=X] .problem");
    expect(await inCard.textContent()).toMatch(/gap\.csv, line 4.*oops/);
    await inCard.getByRole("button", { name: "Bad or empty cells" }).click();
    await page.locator(":focus").selectOption("drop");

    const besideUpper = page.locator(".control:has(#option-upper) .problem");
    await app.set("upper", "lots");
    expect(await besideUpper.textContent()).toMatch(/upper is "lots"/);
    // Only a fit finds that no feature has this name.
    await app.set("upper", "c=1");
    await app.button("Fit").click();
    expect(await besideUpper.textContent()).toMatch(/called "c"/);
    expect([await page.inputValue("#option-upper"), await page.inputValue("#option-missing")]).toEqual([
      "c=1",
      "drop",
    ]);

    // The click that leaves the box also removes the error above the button.
    await page.fill("#option-upper", "9");
    await app.button("Fit").dblclick({ delay: 100 });
    await app.status.getByText("up to date").waitFor();
    expectClose((await app.result()).coef, [[1, 2]], 1e-9);
  });

  test("a file that changed on disk is asked for again, and the settings stay", async () => {
    const path = join(folderWith({ "t.csv": "a,y\n1,2\n2,4\n" }), "t.csv");
    const app = await open();
    await app.add(path);
    await app.setRole("y", "Target");
    writeFileSync(path, "a,y\n1,3\n2,6\n3,9\n");
    await app.button("Fit").click();
    await app.page.getByText("changed or moved").waitFor();
    await app.choose(path);
    await app.status.getByText("Ready to fit").waitFor();
    await app.fit();
    expectClose((await app.result()).coef, [[3]]);
  });

  test("a long fit shows progress and is cancelled, and the last result stays", async () => {
    const { matrix, uniform } = randomSource(1);
    const folder = folderWith({
      "X.csv": csv(matrix(3000, 60, uniform)),
      "y.csv": csv(matrix(3000, 2, uniform)),
    });
    const app = await open();
    await app.add(join(folder, "X.csv"), join(folder, "y.csv"));
    await app.fit();
    const before = await app.result();
    await app.set("bootstrap", "100000");
    await app.button("Fit").click();
    await app.page.getByText(/Fitting \d+%/).waitFor();
    const workers = app.page.workers();
    const closed = Promise.race(
      workers.map((worker) => new Promise((resolve) => worker.on("close", resolve))),
    );
    await app.button("Cancel").click();
    await closed;
    expect(await app.status.textContent()).toMatch(/cancelled/);
    await app.page.getByText("of earlier settings").waitFor();
    expect(await app.result()).toEqual(before);
  });

  test("any of 10,000 targets is found, sorted and drawn, and a mark tells its label", async () => {
    const { matrix, uniform } = randomSource(2);
    const X = matrix(12, 2, uniform);
    const amounts = (t) => [t, 10_000 - t];
    const folder = folderWith({
      "X.csv": csv([["gene", "liver", "blood"], ...X.map((row, i) => [`g${i}`, ...row])]),
      "y.csv": csv([
        ["gene", ...range(10_000).map((t) => `Müller ${t}`)],
        ...X.map(([a, b], i) => [
          `g${i}`,
          ...range(10_000).map((t) => a * amounts(t)[0] + b * amounts(t)[1]),
        ]),
      ]),
    });
    const app = await open();
    const { page } = app;
    await app.add(join(folder, "X.csv"), join(folder, "y.csv"));
    await page.getByLabel("Find a column of y.csv").fill("ler 9998");
    await app.setRole("Müller 9998", "Left out");
    await app.fit();
    const firstRows = async (...names) => {
      const rows = page.locator(".entries tbody button");
      await rows.first().filter({ hasText: names[0] }).waitFor();
      expect((await rows.allTextContents()).slice(0, names.length)).toEqual(names);
    };
    await page.getByLabel("Rank by a feature").selectOption({ label: "liver" });
    await firstRows("Müller 9999", "Müller 9997");
    await app.button("Later targets").click();
    await firstRows("Müller 9988");
    await app.button(/^liver/).click();
    await firstRows("Müller 0", "Müller 1");
    await page.getByLabel("Find a target").fill("muller 7321");
    await firstRows("Müller 7321");
    await app.button("Müller 7321").click();
    await page.locator(".entry h4", { hasText: "Müller 7321" }).waitFor();
    await page.locator(".entry .figure rect[fill]:not([width='100%'])").first().hover({ force: true });
    expect(await page.locator(".tip").textContent()).toMatch(/liver.*7,?321/);
    expect(await page.locator("*").count()).toBeLessThan(5000);
  });

  test("a group of a streamed table is read again for its rows", async () => {
    const { uniform } = randomSource(5);
    const rows = range(400_000).map((i) => {
      const [a, b] = [uniform(), uniform()].map((value) => Math.round(1000 * value));
      return [`s${i % 40}`, a, b, a * (i % 40) + b];
    });
    const app = await open();
    await app.add(join(folderWith({ "t.csv": csv([["store", "a", "b", "sales"], ...rows]) }), "t.csv"));
    await app.setRole("sales", "Target");
    await app.setRole("store", "Group");
    await app.fit();
    await app.page.getByLabel("Find a group").fill("s37");
    await app.button(/s37/).click();
    await app.button("Read and draw its rows").click();
    await app.page.locator(".entry .figure[aria-label^=Observed]").press("ArrowRight");
    const [observed, fitted] = /observed ([\d,.]+), fitted ([\d,.]+)/
      .exec(await app.page.locator(".tip").textContent())
      .slice(1);
    expect([observed, fitted].map((text) => Number(text.replaceAll(",", "")))).toEqual([
      rows[37][3],
      rows[37][3],
    ]);
  });

  test("a whole job needs only the keyboard", async () => {
    const app = await open();
    const { page } = app;
    const tabTo = async (pattern) => {
      const name = () =>
        page.evaluate(() =>
          (({ labels, textContent }) => labels?.[0]?.textContent ?? textContent)(document.activeElement),
        );
      for (let count = 0; count < 80; count++) {
        await page.keyboard.press("Tab");
        if (pattern.test(await name())) return;
      }
      throw new Error(`Tab never reaches ${pattern}`);
    };
    const chooser = page.waitForEvent("filechooser");
    await tabTo(/^Choose files/);
    await page.keyboard.press("Space");
    await (await chooser).setFiles([DYES, DRINKS]);
    await page.locator("#which:focus").waitFor();
    await tabTo(/^drinks/);
    await page.keyboard.press("Enter");
    await app.settled();
    await tabTo(/^Amounts/);
    await page.keyboard.press("ArrowRight");
    await tabTo(/^Fit$/);
    await page.keyboard.press("Enter");
    await app.fitted();
    await tabTo(/^JSON$/);
    const [file] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
    expect(file.suggestedFilename()).toBe("result.json");
    await tabTo(/^grape$/);
    await page.keyboard.press("Enter");
    await page.locator(".entry h4", { hasText: "grape" }).waitFor();
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    expect(await page.locator(".tip").textContent()).toMatch(/dye/);
    expect(await page.locator(".repeat code").textContent()).toMatch(/--sum-to-one/);
  });

  test.each([
    ["light", 1200],
    ["dark", 360],
  ])("every state passes axe and fits the screen: %s, %d pixels wide", async (colorScheme, width) => {
    const app = await open({ colorScheme, viewport: { width, height: 800 } });
    const { page } = app;
    const check = async (state) =>
      expect([
        state,
        await app.violations(),
        await page.evaluate(() => document.documentElement.scrollWidth),
      ]).toEqual([state, [], width]);
    await check("start");
    await app.choose(DYES, DRINKS);
    await page.locator("#which").waitFor();
    await check("which file");
    await app.button("Cancel").click();
    await app.add(join(folderWith({ "gap.csv": GAP }), "gap.csv"));
    await app.setRole("total", "Target");
    await page.locator("details").evaluateAll((all) => all.forEach((fold) => (fold.open = true)));
    await check("an error, with all settings");
    for (const example of [/Attribute counts/, /Resolve a decay/, /Explain sales/]) {
      await app.button("Start over").click();
      await app.button(example).click();
      await app.fitted();
      await check(example);
    }
  });
});
