// npm run fuzz -- TARGET MINUTES [FIRST_SEED]. It keeps one input for each kind of crash, and inputs that are slow.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { mutate, randomFrom } from "./mutate.js";
import { attempt, TARGETS } from "./targets.js";

const SLOW_SECONDS = 2;
const HANG_SECONDS = 60;

/** A reader that never returns cannot be noticed from its own thread. */
const WATCHDOG = `
const { workerData: { progress, seconds } } = require("node:worker_threads");
for (let seed; ; Atomics.wait(progress, 0, seed, seconds * 1000)) {
  if (seed === progress[0]) break;
  seed = progress[0];
}
require("node:fs").writeSync(1, "seed " + progress[0] + " hangs\\n");
process.kill(process.pid, "SIGKILL");`;

const [name, minutes, firstSeed = "0"] = process.argv.slice(2);
if (!Object.hasOwn(TARGETS, name) || !(Number(minutes) > 0)) {
  console.error(`usage: npm run fuzz -- ${Object.keys(TARGETS).join("|")} MINUTES [FIRST_SEED]`);
  process.exit(2);
}
const scratch = mkdtempSync(path.join(tmpdir(), `nirvet-fuzz-${name}-`));
const target = TARGETS[name](scratch);
const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const counts = { read: 0, refused: 0, crashed: 0, slow: 0 };
const kinds = new Set<string>();

const progress = new Int32Array(new SharedArrayBuffer(4));
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { progress, seconds: HANG_SECONDS } }).unref();

const start = performance.now();
for (let seed = Number(firstSeed); performance.now() - start < Number(minutes) * 60_000; seed++) {
  Atomics.store(progress, 0, seed);
  const random = randomFrom(seed);
  const text = mutate(target.seeds, random);
  const keep = (why: string) => {
    const file = path.join(scratch, `input-${seed}`);
    writeFileSync(file, text);
    console.log(`${file}: ${why}`);
  };
  const before = cpuSeconds();
  const outcome = await attempt(target, text, random);
  if (cpuSeconds() - before > SLOW_SECONDS) {
    counts.slow++;
    keep(`took ${(cpuSeconds() - before).toFixed(1)} s`);
  }
  counts[outcome instanceof Error ? "crashed" : outcome]++;
  if (!(outcome instanceof Error)) continue;
  const kind = `${outcome.message.split("\n")[0].slice(0, 80)} ${/at .*\/(?:src|test)\/.*/.exec(outcome.stack ?? "")?.[0]}`;
  if (!kinds.has(kind)) keep(kind);
  kinds.add(kind);
}
console.log(`${name}: ${minutes} minutes, ${Math.round(cpuSeconds())} s of CPU, ${JSON.stringify(counts)}`);
if (counts.crashed + counts.slow > 0) process.exit(1);
rmSync(scratch, { recursive: true });
