// npm run bench -- LOGS [ROW...]. docs/performance.md gives the method.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import path from "node:path";
import { program } from "commander";
import { globSync } from "tinyglobby";
import { rowsFor } from "./rows.js";

program
  .name("npm run bench --")
  .argument("<logs>", "a folder of NIR_DEBUG=print logs, named *.log")
  .argument("[row...]", "games, solver, replay, folders, workers, small, growth or memory; by default all")
  .option("--games <glob>", "logs of game shaders from hardware drivers, for the row of that name")
  .option("--scale <share>", "shrink the generated inputs, for a quick look", Number, 1)
  .parse();
const [folder, ...chosen] = program.args;
const { scale, games: gamesGlob } = program.opts();

// npm runs scripts in the package's folder.
const logs = globSync("**/*.log", { cwd: path.resolve(process.env.INIT_CWD ?? ".", folder), absolute: true }).sort();
if (logs.length === 0) program.error(`there is no .log file under ${folder}`, { exitCode: 2 });
const games = gamesGlob ? globSync(gamesGlob, { cwd: process.env.INIT_CWD, absolute: true }).sort() : [];
if (games.length === 0 && (gamesGlob || chosen.includes("games")))
  program.error("--games must match some logs", { exitCode: 2 });
if (!(scale > 0)) program.error("--scale takes a number above 0", { exitCode: 2 });
if (spawnSync("time", ["--version"]).error) program.error("GNU time is needed: apt install time", { exitCode: 2 });

const scratch = mkdtempSync(path.join(tmpdir(), "nirvet-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
process.on("SIGINT", () => process.exit(130));
const rows = rowsFor({ logs, games, scratch, scale });
const stranger = chosen.find((name) => !Object.hasOwn(rows, name));
if (stranger)
  program.error(`no row is called ${stranger}; choose from ${Object.keys(rows).join(", ")}`, { exitCode: 2 });

const print = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`;
console.log(`${logs.length} logs, Node ${process.versions.node}, ${machine}\n`);
print("work", "nirvet", "baseline", "result", "target", "holds");
print(...Array(6).fill("---"));
for (const name of chosen.length > 0 ? chosen : Object.keys(rows)) {
  for (const { work, measured, baseline, result, target, holds } of await rows[name]()) {
    print(work, measured, baseline, result, target, holds ? "yes" : "**no**");
    if (!holds) process.exitCode = 1;
  }
}
