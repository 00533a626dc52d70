import { expect, it } from "vitest";
import { followDumps, lastDumps } from "../../src/nir/logs/follow.js";
import { splitLog, type Dump } from "../../src/nir/logs/log.js";
import { pairShaders } from "../../src/nir/logs/pair.js";
import { dump } from "./nir.js";

type Step = [pass: string, value: string, subgroupSize?: number];

function logOf(...steps: Step[]): Dump[] {
  const texts = steps.map(([pass, value, size]) => {
    const sizes = `max_subgroup_size: ${size ?? 128}\nmin_subgroup_size: ${size ?? 1}`;
    const body = `  32 %0 = ${value}\n  32 %1 = imul %0, %0\n  @store_output (%1, %0)`;
    return `${pass}\n${dump(body, `source_blake3: {0x00000001}\nname: GLSL1\n${sizes}`)}`;
  });
  return splitLog(texts.join(""));
}

/** For each dump, the number of the one that it is compared with. */
const predecessors = (dumps: Dump[]): number[] => followDumps(dumps).map(({ previous }) => dumps.indexOf(previous!));

const atWidth = (width: number): Step => ["gpu_lower_width", `load_const (0x${width.toString(16)})`, width];
const OPEN: Step = ["nir_opt_cse", "@load_subgroup_size"];

it("compares each subgroup size with the dump that allowed them all", () => {
  const dumps = logOf(OPEN, atWidth(8), ["nir_opt_algebraic", "load_const (0x8)", 8], atWidth(16), atWidth(32));
  expect(predecessors(dumps)).toEqual([-1, 0, 1, 0, 0]);
  expect(lastDumps(dumps)).toHaveLength(3);
});

it("compares each inlined value with the dump that still read it", () => {
  const inline = (value: number): Step => ["nir_inline_sysval", `load_const (0x${value})`];
  expect(predecessors(logOf(["nir_opt_cse", "@load_draw_id"], inline(3), inline(4)))).toEqual([-1, 0, 0]);
});

it("does not take another pass's change of that constant for a variant", () => {
  const dumps = logOf(
    ["nir_opt_cse", "@load_draw_id"],
    ["nir_inline_sysval", "load_const (0x3)"],
    ["nir_opt_algebraic", "load_const (0x4)"],
  );
  expect(predecessors(dumps)).toEqual([-1, 0, 1]);
});

it("pairs two builds' variants by their subgroup sizes", () => {
  const older = lastDumps(logOf(OPEN, atWidth(8), atWidth(16)));
  const newer = lastDumps(logOf(OPEN, atWidth(16), atWidth(32)));
  const pair = pairShaders(older, newer).find(({ before }) => before === older[1]);
  expect(pair?.after).toBe(newer[0]);
});
