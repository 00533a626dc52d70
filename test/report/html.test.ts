import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { htmlReport } from "../../src/report/html/document.js";
import { nirvet, scratch } from "../cli/nir.js";
import { gradient, hostileReport, passLog, QUICK, reportOf, result, seriesFiles, SHOWN } from "./fixture.js";

const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser"].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
if (!executablePath) console.warn("Skipping the browser tests: install chromium, or set CHROMIUM to a browser's path.");

async function written(files, ...args: string[]) {
  const at = scratch(files);
  await nirvet([args[0], ...args.slice(1).map(at), ...QUICK, "--html", at("out.html")]);
  return readFileSync(at("out.html"), "utf8");
}

test("no text of the input is in the page's source", async () => {
  expect(await htmlReport(hostileReport())).not.toContain("onerror");
});

describe.skipIf(!executablePath)("in a browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser.close());

  /** Opens the page offline. Any error in it, and any request beyond itself, fails the test. */
  async function open(html: string, options = {}) {
    const url = pathToFileURL(scratch({ "report.html": html })("report.html")).href;
    const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 }, ...options });
    const trouble = [];
    page.setDefaultTimeout(100_000);
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    await chosen(page);
    return page;
  }
  const chosen = (page) => page.textContent("#detail:not([aria-busy]) h2");
  const texts = (page, selector) => page.locator(selector).allTextContents();
  const after = async (page, ...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return chosen(page);
  };

  test("opens on the first change, with its counterexample and its diff side by side", async () => {
    const page = await open(await written(seriesFiles(), "replay", "series"));
    expect(await page.textContent("h1")).toMatch(/^Behaviour changed: gpu\/s1.frag at step 2/);
    expect(await chosen(page)).toBe("≠ gpu/s1.frag at step 2, nir: fold x * 3");
    expect(await page.textContent(".witness")).toMatch(/output y.*before0x.*after0x.*input x0x/);
    expect(await texts(page, ".diff tr:has(.removed):has(.added) .code")).toEqual([
      expect.stringContaining("imul"),
      expect.stringContaining("iadd"),
    ]);
    expect(await texts(page, "#charts b")).toEqual(["36 → 30 (−6)", "6 → 5 (−1)"]);

    await page
      .getByRole("gridcell", { name: /at step 1/ })
      .first()
      .click();
    expect(await chosen(page)).toContain("gpu/s0.frag at step 1");
    expect(await texts(page, ".code.removed")).toContainEqual(expect.stringContaining("iadd"));
    expect(await after(page, "ArrowDown")).toContain("gpu/s1.frag at step 1");
    await page.reload();
    expect(await chosen(page)).toContain("gpu/s1.frag at step 1");
  });

  test("filters by verdict, step, name and stage, and switches between sources", async () => {
    const page = await open(await written({ ...seriesFiles(), log: passLog() }, "replay", "series", "log"));
    const rows = () => texts(page, "[role=rowheader]");
    await page.getByRole("button", { name: "2 differs", exact: true }).click();
    expect(await rows()).toEqual(["gpu/s1.frag", "gpu/s4.frag"]);
    await page.click("#clear");
    await page.getByRole("button", { name: "fold x + 0" }).click();
    expect(await rows()).toEqual(["gpu/s0.frag", "gpu/s3.frag"]);
    await page.fill("#name", "S3");
    expect([await rows(), await texts(page, "#charts b")]).toEqual([["gpu/s3.frag"], ["6 → 4 (−2)", "6 → 4 (−2)"]]);
    await page.fill("#name", "none");
    expect([await page.isVisible("#nothing"), await page.isVisible("#detail")]).toEqual([true, false]);

    await page.selectOption("#source", { index: 1 });
    await page.selectOption("#stage", "vertex");
    expect(await rows()).toEqual(["GLSL1.vert"]);
    expect(await after(page, "Tab", "n")).toBe("? GLSL1.vert at step 2, nir_lower_odd");
  });

  test("draws a differing fragment shader", async () => {
    const files = { a: gradient(), b: gradient("32x4 %5 = mov %1.yxzw") };
    const page = await open(await written(files, "check", "a", "b"));
    const topRight = (canvas) => [...canvas.getContext("2d").getImageData(canvas.width - 1, 0, 1, 1).data];
    const [before, changed, difference] = await Promise.all(
      (await page.locator("canvas").all()).map((canvas) => canvas.evaluate(topRight)),
    );
    expect(changed).toEqual([before[1], before[0], before[2], 255]);
    expect([before[0] === before[1], difference[3]]).toEqual([false, 255]);
  });

  test("holds 100 steps by 10,000 shaders, and is worked by keyboard", { timeout: 300_000 }, async () => {
    const results = [];
    for (let step = 1; step <= 100; step++) {
      for (let i = 0; i < 10_000; i++) {
        const verdict = i === 7000 && step === 60 ? "differs" : i === 12 && step === 90 ? "unknown" : undefined;
        results.push(result(`s${i}`, step, verdict));
      }
    }
    const page = await open(await htmlReport(reportOf(results)));
    const isInSight = () =>
      page.locator("[aria-selected=true]").evaluate((cell) => {
        const { x, y } = cell.getBoundingClientRect();
        return cell.ownerDocument.elementFromPoint(x + 10, y + 10) === cell;
      });
    for (const [keys, title] of [
      [[], "≠ s7000 at step 60"],
      [["n"], "? s12 at step 90"],
      [["p", "ArrowUp", "ArrowLeft"], "· s6999 at step 59"],
      [["Control+End"], "· s9999 at step 100"],
      [["Home"], "· s9999 at step 1,"],
      [["/", ..."s4321", "Enter", "ArrowRight"], "· s4321 at step 2,"],
    ]) {
      expect(await after(page, ...keys)).toContain(title);
      expect(await isInSight()).toBe(true);
      expect(await page.getByRole("gridcell").count()).toBeLessThan(1000);
    }
  });

  test.each(["light", "dark"])("is readable in %s, and without colour", async (colorScheme) => {
    const verdicts = ["identical", "proved", "tested", "inexact", "differs", "invalid", "unknown"];
    const report = hostileReport();
    report.results.push(...verdicts.map((verdict) => result(verdict, 1, verdict, { source: report.sources[0].name })));
    const page = await open(await htmlReport(report), { colorScheme });
    const signs = await texts(page, "[role=gridcell][data-column='0']");
    expect(new Set(signs.slice(1)).size).toBe(verdicts.length);
    const red = await page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]");
    expect(Number(red) > 128).toBe(colorScheme === "light");
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  });

  test.each(["commits", "passes"])("shows the text of %s as text", async (kind) => {
    const page = await open(await htmlReport(hostileReport(kind)));
    const shown = SHOWN.replace("\\u000a", "\n");
    for (const selector of [
      "[role=rowheader]",
      ".subject",
      ".code.added",
      ".witness th",
      ".witness td",
      "#stage option",
    ]) {
      expect(await texts(page, selector)).toContain(shown);
    }
    expect(await page.textContent("#notes")).toContain(SHOWN);
    expect(await page.locator("img").count()).toBe(0);
  });
});
