import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import MarkdownIt from "markdown-it";
import { chromium } from "playwright-core";
import { parse } from "shell-quote";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { pageData } from "../../src/report/html/data.js";
import { htmlReport } from "../../src/report/html/document.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { makeRepo, plus0, times1, times3 } from "../git/repo.js";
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

/** The numbers on the page that wrap, or that stick out at the side of their panel. */
const BROKEN_NUMBERS = `{
  const [broken, walker] = [[], document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT)];
  while (walker.nextNode()) {
    const node = walker.currentNode, holder = node.parentElement;
    if (holder.closest("#grid, #command")) continue;
    const { right } = (holder.closest("figure, .panel") ?? document.documentElement).getBoundingClientRect();
    for (const { 0: number, index } of node.data.matchAll(/\\b(0x[\\da-f]+|\\d[\\d,.]*\\d)\\b/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + number.length);
      const boxes = [...range.getClientRects()];
      if (boxes.some((box) => box.top !== boxes[0].top || box.right > right + 1)) broken.push(number);
    }
  }
  broken;
}`;

test("a commit with a wrong rule is not said to preserve behaviour, though no shader shows it", () => {
  const results = [1, 2, 3].map((step) => result("a", step, "proved", { regrouped: step === 3 }));
  const rules = ["differs", "unknown"].map((verdict, i) => ({
    ...result("", i + 1, verdict),
    file: "rules.py",
    line: 7,
  }));
  const { matrices, notes } = pageData({ ...reportOf(results), rules }, []).overview;
  expect(matrices[0].steps.map(({ clauses }) => clauses.map(({ text }) => text).join("; "))).toEqual([
    "has 1 wrong algebraic rule; 1 proved",
    "undecided for 1 algebraic rule; 1 proved",
    "preserves behaviour: 1 proved (1 with floats regrouped)",
  ]);
  expect(notes).toContain("differs: rules.py:7 at step 1");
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
    const page = await browser.newPage({
      offline: true,
      viewport: { width: 1280, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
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

  const clipboard = (page) => page.evaluate("navigator.clipboard.readText()");
  async function copied(page, name) {
    await page.evaluate("document.getElementById('copied').replaceChildren()");
    await page.getByRole("button", { name }).click();
    await page.waitForSelector("#copied:not(:empty)");
    return clipboard(page);
  }
  /** Whether nothing covers or clips the start of the first such element. */
  const isInSight = (page, selector) =>
    page
      .locator(selector)
      .first()
      .evaluate((element) => {
        const { x, y } = element.getBoundingClientRect();
        return element.contains(element.ownerDocument.elementFromPoint(x + 10, y + 10));
      });
  /** Does something that changes the address, and waits until the page has followed it. */
  const travel = (page, script) =>
    page.evaluate(`new Promise((done) => { addEventListener("popstate", done); ${script}; }).then(() => {})`);
  const follow = (page, hash) => travel(page, `location.hash = ${JSON.stringify(hash)}`);

  test("a git range is told commit by commit, and a finding can be searched for, copied and reproduced", async () => {
    const repo = makeRepo({ a: plus0, "it's b": plus0, c: plus0 });
    repo.change("nir: refactor", times1);
    const bad = repo.change("nir: miscompile", `${plus0}nir_opt_wrong\n${times3}`, "it's b");
    repo.change("nir: add an opcode", nir("ifrobnicate", 1), "c");
    repo.commit("docs: comment");
    await repo.run("replay", "base..HEAD", "--seed", "7", "--html", repo.at("out.html"));
    const page = await open(readFileSync(repo.at("out.html"), "utf8"));
    expect(await page.textContent("#series-title")).toMatch(/^4 commits: 1\schanges behaviour, 1\sundecided, /);
    expect(await texts(page, ".words")).toEqual([
      "preserves behaviour: 1 proved",
      "changes behaviour in 1 shader",
      "undecided for 1 shader",
      "no change found, but not exercised in full",
    ]);
    expect(await texts(page, "#meanings dt")).toContain("ttested");

    const finding = `≠ it's b at step 2, ${bad.slice(0, 12)} nir: miscompile`;
    expect([await chosen(page), await page.textContent("#position")]).toEqual([finding, "finding 1 of 2"]);
    for (const query of [bad, bad.slice(0, 7), "MISCOMPILE", "nir_opt_wrong", "it's"]) {
      await page.fill("#search", "opcode");
      expect(await chosen(page)).toContain("? c at step 3");
      await page.fill("#search", query);
      expect([await chosen(page), await texts(page, ".subject:visible")]).toEqual([finding, ["nir: miscompile"]]);
    }

    const command = await copied(page, "Copy command");
    const again = await json(...parse(command).slice(1), "--cache", repo.at("cache"), "--quiet", "--jobs", "1");
    expect(again.results).toMatchObject([{ shader: "it's b", verdict: "differs", step: { commit: bad } }]);
    expect(await page.textContent(".reason")).toBe(`differs: ${again.results[0].reason}`);
    expect(command).toContain("--seed 7");
    const comment = await copied(page, "Copy for a merge request");
    expect(comment).toMatch(/^nirvet: `it's b at step 2[^]*\n {4}differs: [^]*```diff\n[^]*\n\+ .*imul/);
    expect(comment).toContain(`\`\`\`sh\n${command}\n\`\`\``);
    expect(await copied(page, "Copy diff")).toMatch(
      /^--- before\n\+\+\+ after\n@@\n( .*\n)+(-.*\n)+(\+.*\n)+( .*\n)+$/,
    );

    const [from, to] = await Promise.all(
      [".removed .code", ".added .code"].map((selector) => page.locator(selector).last().boundingBox()),
    );
    await page.mouse.move(from.x + 100, from.y + 8);
    await page.mouse.down();
    await page.mouse.move(to.x + 100, to.y + 8);
    await page.mouse.up();
    await page.keyboard.press("Control+c");
    expect(await clipboard(page)).toMatch(/^- {4}32 %3 = iadd .*\n(\+ {4}32 %.*\n)+$/);
  });

  test("filters open their findings, stay in the address, and are undone by Back", async () => {
    const page = await open(await written({ ...seriesFiles(), log: passLog() }, "replay", "series", "log"));
    const rows = () => texts(page, "[role=rowheader]");
    expect(await chosen(page)).toBe("≠ gpu/s1.frag at step 2, nir: fold x * 3");
    expect(await page.textContent(".witness")).toMatch(/output y.*before0x.*after0x.*input x0x/);
    expect(await texts(page, "#charts b")).toEqual(["36 → 30 (−6)", "6 → 5 (−1)"]);
    await page
      .getByRole("gridcell", { name: /at step 1/ })
      .first()
      .click();
    expect(await after(page, "ArrowDown")).toContain("· gpu/s1.frag at step 1");

    await page.getByRole("button", { name: "2 differs", exact: true }).click();
    expect(await rows()).toEqual(["gpu/s1.frag", "gpu/s4.frag"]);
    await page.getByRole("button", { name: "fold x + 0" }).click();
    expect(await rows()).toEqual(["gpu/s0.frag", "gpu/s3.frag"]);
    expect(await after(page, "n")).toContain("✓ gpu/s3.frag at step 1");
    await page.reload();
    expect([await chosen(page), await rows()]).toEqual([expect.stringContaining("s3"), ["gpu/s0.frag", "gpu/s3.frag"]]);
    await travel(page, "history.go(-2)");
    expect([await chosen(page), await rows()]).toEqual([expect.stringContaining("≠"), ["gpu/s1.frag", "gpu/s4.frag"]]);

    await page.click("#clear");
    await page.fill("#search", "S3");
    expect([await rows(), await texts(page, "#charts b")]).toEqual([["gpu/s3.frag"], ["6 → 4 (−2)", "6 → 4 (−2)"]]);
    expect(await chosen(page)).toContain("✓ gpu/s3.frag at step 1");
    await page.fill("#search", "none");
    expect([await page.isVisible("#notice"), await page.isVisible("#detail")]).toEqual([true, false]);

    await page.selectOption("#source", { index: 1 });
    expect((await texts(page, ".subject")).slice(0, 2)).toEqual(["nir_opt_algebraic", "nir_lower_odd"]);
    await page.getByRole("button", { name: "nir_lower_odd" }).click();
    expect(await chosen(page)).toBe("? GLSL1.vert at step 2, nir_lower_odd");
    await page.click("#clear");
    await page.selectOption("#stage", "fragment");
    expect([await rows(), await chosen(page)]).toEqual([["GLSL1.frag"], expect.stringContaining("≠")]);
  });

  test("after a rerun, a link opens the result that it named, or none", async () => {
    const run = (shaders, commits) =>
      htmlReport(
        reportOf(
          commits.flatMap(([name, commit], i) =>
            shaders.map((shader) => result(shader, i + 1, "differs", { step: { index: i + 1, name, commit } })),
          ),
        ),
      );
    const first = await open(
      await run(
        ["b & c", "d"],
        [
          ["one", "1111111"],
          ["two", "2222222"],
          ["wip", "3333333"],
          ["wip", "4444444"],
        ],
      ),
    );
    const links = [];
    for (let i = 0; i < 8; i++) {
      links.push(await first.evaluate("location.hash"));
      await after(first, "n");
    }
    const page = await open(
      await run(
        ["a", "b & c"],
        [
          ["new", "5555555"],
          ["one", "1111111"],
          ["two", "6666666"],
          ["wip", "7777777"],
          ["wip", "8888888"],
        ],
      ),
    );
    await follow(page, links[0]);
    expect([await chosen(page), await page.isVisible("#notice")]).toEqual(["≠ b & c at step 2, 1111111 one", false]);
    await follow(page, links[2]);
    expect([await chosen(page), await page.textContent("#notice")]).toEqual([
      "≠ b & c at step 3, 6666666 two",
      expect.stringContaining("2222222"),
    ]);
    // A shader that is gone, one of two rewritten commits with one subject, and a link of the first release.
    for (const link of [links[1], links[4], "#2/1"]) {
      await follow(page, link);
      expect([await page.isVisible("#notice"), await page.isVisible("#detail")]).toEqual([true, false]);
    }
    expect(await after(page, "n")).toContain("≠ a at step 1");
  });

  test("a long finding is in sight and in one numbering, at 1280 and at 390 pixels", async () => {
    const long = (op, first) => {
      const ids = Array.from({ length: 40 }, (_, i) => first + i);
      const chain = ids.map(
        (id, i) =>
          `32 %${id} = ${i === 30 ? op : i % 4 ? "ixor" : op === "isub" ? "iadd" : "uadd_sat"} %${i ? id - 1 : 1}, %2`,
      );
      return nir("iadd", 0x12345678).replace(
        "32    %3 = iadd %1, %2",
        `${chain.join("\n")}\n32 %3 = mov %${ids.at(-1)}`,
      );
    };
    const log = `${long("isub", 10)}nir_opt_wrong\n${long("imul", 500)}nir_opt_worse\n${nir("iadd", 1)}`;
    const page = await open(await written({ log }, "replay", "log"));
    const parted = await page.textContent(".sides table:nth-child(2) tr:last-child td");
    expect(await page.textContent(".added.parting .code")).toContain(parted.split("line")[0]);
    for (const where of ["above", "below"]) await page.getByRole("button", { name: `lines ${where}` }).click();
    expect(await page.locator(".added").count()).toBeGreaterThanOrEqual(11);
    expect(await page.textContent("#detail")).not.toMatch(/%5\d\d/);

    for (const [width, height] of [
      [1280, 800],
      [390, 844],
    ]) {
      await page.setViewportSize({ width, height });
      await page.reload();
      const title = await chosen(page);
      expect([await isInSight(page, ".words"), await isInSight(page, ".reason")]).toEqual([true, true]);
      if (width > 390) expect(await isInSight(page, ".parting")).toBe(true);
      expect(await after(page, "PageDown")).toBe(title);
      expect([await isInSight(page, ".reason"), await isInSight(page, "#next")]).toEqual([false, true]);
      expect(await page.evaluate(BROKEN_NUMBERS)).toEqual([]);
      await page.click("#next");
      await expect.poll(() => isInSight(page, ".reason"), { timeout: 60_000 }).toBe(true);
      expect(await page.textContent("#position")).toBe("finding 2 of 2");
      await after(page, "p");
    }
  });

  test("a difference in memory has no pictures", async () => {
    const stores = (constant) =>
      nir("iadd", constant)
        .replace(/decl_var shader_out.*/, "decl_var ssbo INTERP_MODE_NONE none int y (~0, 0, 0)")
        .replace("(shader_out int)", "(ssbo int)");
    const page = await open(await written({ a: stores(1), b: stores(2) }, "check", "a", "b"));
    expect(await page.textContent(".reason")).toMatch(/^differs: buffer y/);
    expect(await page.locator("canvas").count()).toBe(0);
    expect(await page.textContent("#command")).toMatch(/^nirvet check \S+a \S+b --no-solver --shader \S+$/);
  });

  test("without a clipboard, as over plain HTTP, the text is offered selected", async () => {
    const page = await open(await htmlReport(reportOf([result("a", 1, "differs")])));
    await page.evaluate("delete Navigator.prototype.clipboard");
    await page.getByRole("button", { name: "Copy command" }).click();
    await page.waitForSelector("textarea");
    expect(await page.evaluate("String(getSelection())")).toBe("nirvet replay s --shader a --step 1");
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
    for (const [keys, title] of [
      [[], "≠ s7000 at step 60"],
      [["n"], "? s12 at step 90"],
      [["p", "ArrowUp", "ArrowLeft"], "· s6999 at step 59"],
      [["Control+End"], "· s9999 at step 100"],
      [["Home"], "· s9999 at step 1,"],
      [["Shift+PageUp", "Control+Home"], "· s0 at step 1,"],
      [["/", ..."s700", "Enter"], "≠ s7000 at step 60"],
    ]) {
      expect(await after(page, ...keys)).toContain(title);
      expect(await isInSight(page, "[aria-selected=true]")).toBe(true);
      expect(await page.getByRole("gridcell").count()).toBeLessThan(1000);
    }
    await page.click("#clear");
    await page.setViewportSize({ width: 390, height: 844 });
    expect(await texts(page, "#verdicts b")).toEqual(["999,998", "1", "1"]);
    expect(await page.evaluate(BROKEN_NUMBERS)).toEqual([]);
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
    for (const selector of ["[role=rowheader]", ".subject", ".witness th", ".witness td", "#stage option"]) {
      expect(await texts(page, selector)).toContain(shown);
    }
    expect(await texts(page, ".added .code")).toEqual([`+${shown}`]);
    expect(await page.getByRole("button", { name: "Copy command" }).count()).toBe(0);
    const comment = new MarkdownIt({ html: true }).render(await copied(page, "Copy for a merge request"));
    expect(comment.replace(/<code[^]*?<\/code>/g, "")).not.toMatch(/onerror|@all|merge/);
    expect(await page.textContent("#notes")).toContain(SHOWN);
    expect(await page.locator("img").count()).toBe(0);
  });
});
