// Installs the checkout's last commit as a user would, into a project outside it.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(path.join(tmpdir(), "nirvet-install-"));
const clone = path.join(scratch, "clone");
afterAll(() => rmSync(scratch, { recursive: true }));

// npm puts the checkout's own tools on the path, and they must not be found.
const PATH = process.env.PATH!.split(path.delimiter).filter((folder) => !folder.includes("node_modules"));
const env = { ...process.env, PATH: PATH.join(path.delimiter), NODE_PATH: "", NODE_ENV: undefined };

/** Its standard output, if it exits with the status given. */
async function run(cwd, [command, ...args], status = 0) {
  const {
    code = 0,
    stdout,
    stderr,
  } = await promisify(execFile)(command, args, { cwd, env, maxBuffer: 1 << 28 }).catch((e) => e);
  expect(code, `${command} ${args.join(" ")}\n${stderr}${stdout.slice(0, 2000)}`).toBe(status);
  return stdout;
}
const npm = (cwd, ...args) => run(cwd, ["npm", ...args, "--prefer-offline", "--no-audit", "--no-fund"]);

const CONSUMER = `
import { readFileSync } from "node:fs";
import { check, parseShader, type Verdict } from "nirvet";

const text = readFileSync(process.argv[2], "utf8");
const { verdict }: { verdict: Verdict } = await check(parseShader(text), parseShader(text));
console.log(verdict);
// @ts-expect-error Without types, this would pass.
export const wrong: number = parseShader(text).stage;
`;

/** A new project that depends on these packages. */
async function projectWith(name, ...specifiers) {
  const project = path.join(scratch, name);
  mkdirSync(project);
  writeFileSync(path.join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await npm(project, "install", ...specifiers);
  return project;
}

const filesOf = (folder) =>
  globSync("**", { cwd: folder, dot: true, ignore: ["node_modules"] })
    .sort()
    .map((file) => [file, readFileSync(path.join(folder, file), "base64")]);

describe("installed from git", () => {
  let project;
  const at = (file) => path.join(project, file);
  const nirvet = (args, status = 0) => run(project, [at("node_modules/.bin/nirvet"), ...args], status);
  const json = async (args, status = 0) => JSON.parse(await nirvet([...args, "--json"], status));

  beforeAll(async () => {
    await run(scratch, ["git", "clone", "--quiet", checkout, clone]);
    project = await projectWith("git user", `git+${pathToFileURL(clone).href}`, "typescript@5.9", "@types/node@20");
  });

  test("a tarball installs the same files, and runs", async () => {
    // The install from git has just built this commit, by the script that packing would run.
    cpSync(at("node_modules/nirvet/dist"), path.join(clone, "dist"), { recursive: true });
    const [{ filename }] = JSON.parse(
      await npm(clone, "pack", "--ignore-scripts", "--json", "--pack-destination", scratch),
    );
    const other = await projectWith("tarball user", path.join(scratch, filename));
    expect(filesOf(path.join(other, "node_modules/nirvet"))).toEqual(filesOf(at("node_modules/nirvet")));
    const replay = ["node_modules/.bin/nirvet", "replay", "node_modules/nirvet/series/starter", "--no-snapshots"];
    expect(await run(other, replay)).toContain("proved");
  });

  test("it replays the bundled series against its snapshots", async () => {
    const { results, snapshots } = await json([
      "replay",
      "node_modules/nirvet/series/upstream",
      "--html",
      "report.html",
    ]);
    expect(results.map(({ status }) => status)).toContain("as-declared");
    expect(new Set(snapshots.map(({ state }) => state))).toEqual(new Set(["matches"]));
    expect(readFileSync(at("report.html"), "utf8")).toContain("<script");
  });

  test("it replays a user's series, and finds a wrong rule in it", async () => {
    await nirvet(["init", "mine"]);
    expect((await json(["replay", "mine"])).results.map(({ verdict }) => verdict)).toContain("proved");
    writeFileSync(at("mine/series.yaml"), readFileSync(at("mine/series.yaml"), "utf8").replace("a, 2))", "a, 3))"));
    expect((await json(["replay", "mine"], 1)).results.map(({ verdict }) => verdict)).toContain("differs");
  });

  test.each(["log.xz", "log.zst"])("it reads %s", async (log) => {
    expect((await json(["replay", path.join(checkout, "test/robust/packed", log)], 1)).results).toHaveLength(3);
  });

  test("it holds every page and picture that its README links to", () => {
    const links = [...readFileSync(at("node_modules/nirvet/README.md"), "utf8").matchAll(/\]\((docs\/[^)#]+)/g)];
    expect(links.length).toBeGreaterThan(0);
    expect(links.map(([, file]) => file).filter((file) => !existsSync(at(`node_modules/nirvet/${file}`)))).toEqual([]);
  });

  test("its library imports, with types", async () => {
    writeFileSync(at("consumer.ts"), CONSUMER);
    const options = ["--strict", "--module", "nodenext", "--target", "es2023"];
    await run(project, [at("node_modules/.bin/tsc"), ...options, "consumer.ts"]);
    const shader = "node_modules/nirvet/series/starter/shaders/tile.frag.nir";
    expect(await run(project, [process.execPath, "consumer.js", shader])).toBe("identical\n");
  });
});
