// npm run test:tokens -- LOG_OR_FOLDER... [--seed N] [--budget TOKENS_PER_LOG] [--keep FOLDER]
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { groupBy } from "../../src/core/group-by.js";
import { Random } from "../../src/core/random.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { InputError } from "../../src/nir/tree/input-error.js";
import { Campaign } from "./campaign.js";

/** So many dumps of a log are drawn, and the one with the most untried kinds of token for its size is mutated. */
const DRAWS = 4;

function logsIn(place: string): string[] {
  if (!statSync(place).isDirectory()) return [place];
  const names = readdirSync(place, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => /\.(?:log|nir)(?:\.gz)?$/.test(name))
    .sort()
    .map((name) => path.join(place, name));
}

async function visit(campaign: Campaign, file: string, budget: number, random: Random): Promise<void> {
  const bytes = readFileSync(file);
  const dumps = splitLog(`${file.endsWith(".gz") ? gunzipSync(bytes) : bytes}`, file);
  if (dumps.length === 0) throw new InputError("it holds no dump", file);
  const [{ dump }] = Array.from({ length: DRAWS }, () => random.pick(dumps))
    .map((dump) => ({ dump, worth: (1 + campaign.novelty(dump.text)) / Math.sqrt(dump.text.length) }))
    .sort((a, b) => b.worth - a.worth);
  await campaign.visit(`${file}:${dump.line}`, dump.text, budget);
}

function report({ results, reasons, failures, kinds }: Campaign, keep: string | undefined): void {
  for (const [i, [why, all]] of [...groupBy(failures, ({ why }) => why)].entries()) {
    const { origin, was, is, pair } = all.reduce((a, b) => (b.pair.length < a.pair.length ? b : a));
    console.log(`${i}: ${why} (${all.length})\n  ${origin}\n  - ${was}\n  + ${is}`);
    if (!keep) continue;
    mkdirSync(keep, { recursive: true });
    writeFileSync(path.join(keep, `${i}.nir`), pair);
  }
  for (const [why, count] of [...reasons].sort((a, b) => b[1] - a[1])) console.log(`${count}`.padStart(7), why);
  const total = Object.values(results).reduce((sum, count) => sum + count);
  console.log(`${total} mutants of ${kinds.size} kinds of token:`, results);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    budget: { type: "string", default: "10" },
    keep: { type: "string" },
  },
});
const [seed, budget] = [Number(values.seed), Number(values.budget)];
const files = positionals.flatMap(logsIn);
if (files.length === 0 || !Number.isInteger(seed) || !(budget > 0)) {
  console.error("usage: npm run test:tokens -- LOG_OR_FOLDER... [--seed N] [--budget TOKENS_PER_LOG] [--keep FOLDER]");
  process.exit(2);
}
const random = new Random(seed);
const campaign = new Campaign(random);
let skipped = 0;
for (const file of files) {
  try {
    await visit(campaign, file, budget, random);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.log(`skipped: ${error.message}`);
    skipped++;
  }
}
report(campaign, values.keep);
console.log(`${files.length - skipped} of ${files.length} logs visited`);
process.exitCode = campaign.failures.length > 0 ? 1 : 0;
