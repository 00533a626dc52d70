/**
 * Mutates shaders, and has the executor attack every mutant that the prover calls proved.
 *
 *   npx tsx bench/mutants.ts [--count N] [--seed N] [--solver-every N] [--keep DIR] [FOLDER of pass logs]
 *
 * Half the originals are generated. With a folder, the other half are steps of its logs, with one side mutated.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import type { Shader } from "../src/nir/tree/types.js";
import { Random } from "../src/core/random.js";
import { followDumps } from "../src/nir/logs/follow.js";
import { splitLog } from "../src/nir/logs/log.js";
import { parseShader } from "../src/nir/syntax/parse.js";
import { printShader } from "../src/nir/syntax/print.js";
import { crossExamine } from "../test/prove/cross-examine.js";
import { generateShader } from "../test/prove/generate.js";
import { mutate } from "../test/prove/mutate.js";

const STEPS_PER_LOG = 8;
const ATTEMPTS_PER_ORIGINAL = 12;
const MAX_DUMP_CHARACTERS = 40_000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "100000" },
    seed: { type: "string", default: "1" },
    "solver-every": { type: "string", default: "50" },
    keep: { type: "string" },
  },
});
const random = new Random(Number(options.seed));
const logs = positionals.flatMap((cwd) => globSync("**/*.log", { cwd, absolute: true }).sort());
const tally = { mutants: 0, fromLogs: 0, proved: 0, bySolver: 0, compared: 0, contradicted: 0 };

function* originals(): Generator<{ pair: Shader[]; isLogged: boolean }> {
  for (;;) {
    const dumps = logs.length ? followDumps(splitLog(readFileSync(random.pick(logs), "utf8"))) : [];
    const steps = dumps.flatMap(({ previous, dump }) =>
      previous && !previous.damage && !dump.damage && previous.text !== dump.text ? [[previous.text, dump.text]] : [],
    );
    for (let i = 0; i < STEPS_PER_LOG; i++) {
      const generated = parseShader(generateShader(random));
      yield { pair: [generated, generated], isLogged: false };
      const texts = steps.length ? random.pick(steps) : undefined;
      if (texts?.every((text) => text.length < MAX_DUMP_CHARACTERS))
        yield { pair: texts.map((text) => parseShader(text)), isLogged: true };
    }
  }
}

function report(pair: Shader[], contradiction: string): void {
  console.log(`mutant ${tally.mutants} was proved, but ${contradiction}`);
  if (!options.keep) return;
  mkdirSync(options.keep, { recursive: true });
  for (const [i, side] of ["before", "after"].entries())
    writeFileSync(join(options.keep, `${tally.mutants}.${side}.nir`), printShader(pair[i]));
}

search: for (const { pair, isLogged } of originals()) {
  for (let attempt = 0; attempt < ATTEMPTS_PER_ORIGINAL; attempt++) {
    const side = random.oneIn(3) ? 0 : 1;
    const mutant = mutate(pair[side], random);
    if (!mutant) continue;
    const [before, after] = pair.with(side, mutant);
    const examination = await crossExamine(before, after, tally.mutants % Number(options["solver-every"]) === 0);
    if (!examination) continue;
    tally.mutants++;
    tally.fromLogs += Number(isLogged);
    tally.proved += Number(examination.proved);
    tally.bySolver += Number(examination.bySolver);
    tally.compared += Number(examination.compared ?? false);
    tally.contradicted += Number(examination.contradiction !== undefined);
    if (examination.contradiction) report([before, after], examination.contradiction);
    if (tally.mutants % 1000 === 0) console.error(JSON.stringify(tally));
    if (tally.mutants >= Number(options.count)) break search;
  }
}
console.log(JSON.stringify(tally));
process.exitCode = tally.contradicted ? 1 : 0;
