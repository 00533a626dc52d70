import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, onTestFinished, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { MODELLED } from "../../src/nir/spec/fates.js";
import { VOCABULARY } from "../../src/targets/index.js";
import { Campaign } from "./campaign.js";
import { NIRVET, type Checker } from "./oracle.js";

const root = path.join(import.meta.dirname, "../..");
const TOKENS_PER_DUMP = 12;

const SAMPLE = `shader: MESA_SHADER_COMPUTE
workgroup_size: 1, 1, 1
min_subgroup_size: 4
decl_function main () (entrypoint)

impl main {
    block b0:  // preds:
    32    %0 = load_const (0x00000000)
    32x2  %1 = @load_ssbo (%0 (0x0), %0 (0x0)) (access=volatile, align_mul=4, align_offset=0)
    32    %2 = @load_ubo_vec4 (%0 (0x0), %0 (0x0)) (access=none, base=1, component=2)
    32    %3 = isub %1.y, %2
    32    %4 = fmul %3, %1.x // exact
               @store_ssbo (%4, %0 (0x0), %0 (0x0)) (wrmask=x, access=none, align_mul=4, align_offset=0)
}`;

async function failuresOf(checker: Checker): Promise<string[]> {
  const campaign = new Campaign(new Random(1), checker);
  await campaign.visit("the sample", SAMPLE);
  return campaign.failures.map(({ why }) => why);
}

/** Changes a row of the real tables until the test ends. */
function withRow<Row>(table: ReadonlyMap<string, Row>, name: string, row: Row): void {
  const [rows, original] = [table as Map<string, Row>, table.get(name)!];
  rows.set(name, row);
  onTestFinished(() => void rows.set(name, original));
}

test("no token of the fixtures changes unnoticed without a reason", async () => {
  const random = new Random(1);
  const campaign = new Campaign(random);
  for (const file of globSync(["test/text/dialects/*.txt", "snapshots/**/_base.nir"], { cwd: root }).sort()) {
    const [dump] = splitLog(readFileSync(path.join(root, file), "utf8"), file);
    await campaign.visit(file, dump.text, TOKENS_PER_DUMP);
  }
  expect(campaign.failures.map(({ origin, why, was, is }) => ({ origin, why, was, is }))).toEqual([]);
  const { unreadable, noticed, inert, excused } = campaign.results;
  expect(Math.min(unreadable, noticed, inert, excused)).toBeGreaterThan(50);
});

describe("with every token of a sample changed in turn, the oracle", () => {
  test("passes the real checker", async () => {
    expect(await failuresOf(NIRVET)).toEqual([]);
  });

  test("catches a table that takes a guarantee for modelled", async () => {
    withRow(VOCABULARY.accessFlags, "volatile", MODELLED);
    expect(await failuresOf(NIRVET)).toContain("no reason covers access:volatile of load_ssbo");
  });

  test("catches a row that lets through an index which no lowering reads", async () => {
    const row = VOCABULARY.intrinsics.get("store_ssbo")!;
    const indices = { ...row.indices, future: MODELLED, base: MODELLED, component: MODELLED } as const;
    withRow(VOCABULARY.intrinsics, "store_ssbo", { ...row, indices });
    expect((await failuresOf(NIRVET)).join("\n")).toMatch(/no reason covers (?:future|component) of store_ssbo/);
  });

  test.each([
    ["a float rule", / \/\/ exact.*| \/\/ (?:future|no-|preserve).*/g, ""],
    ["an index's value", /(?<=component=)\d+/g, "2"],
    ["a swizzle", /(?<=%1)\.[xyzw]/g, ".x"],
    ["a header field", /(?<=workgroup_size: )\d+/g, "1"],
  ])("catches a parser that skips %s", async (_, pattern, replacement) => {
    const parse: Checker["parse"] = (text) => NIRVET.parse(text.replace(pattern, replacement));
    expect((await failuresOf({ ...NIRVET, parse })).join("\n")).toContain("the parser skips");
  });

  test("catches a prover that takes any valid change of an operand", async () => {
    const verdict: Checker["verdict"] = async (before, after) => {
      const found = await NIRVET.verdict(before, after, true);
      return found === "differs" ? "proved" : found;
    };
    expect((await failuresOf({ ...NIRVET, verdict })).join("\n")).toContain("the executor disagrees");
  });

  test("catches a crash", async () => {
    const parse: Checker["parse"] = (text) => NIRVET.parse(text.includes("isub") ? text : (undefined as never));
    expect((await failuresOf({ ...NIRVET, parse })).join("\n")).toContain("a crash: TypeError");
  });
});
