/**
 * Inputs for testing NGG and control shaders. Their lanes exchange vertices by index, so on arbitrary arguments they read what no
 * lane wrote. The text does not name its arguments, so they are recognised by their uses. A wrong guess wastes a run.
 */
import type { Footprint, Scenario } from "../../../core/footprint.js";
import type { Location } from "../../../core/resources.js";
import type { Context } from "../../../lower/context.js";
import { sharedSpace } from "../../../lower/memory/buffers.js";
import { range } from "../../../nir/spec/alu/idioms.js";
import { instrsOf, usesOf } from "../../../nir/tree/traverse.js";
import type { Instr, ValueId } from "../../../nir/tree/types.js";

const ONE_WAVE = 1 << 28;

/** What an instruction takes from its operand. */
type Use = "primitive count" | "low half" | "high half" | "invocation" | "bits" | "integer" | "whole";

function usesByValue(instrs: Instr[]): Map<ValueId, Use[]> {
  const constants = new Map(instrs.flatMap((each) => (each.kind === "const" ? [[each.def.id, each.values[0]]] : [])));
  const useBy = (instr: Instr): Use => {
    if (instr.kind === "intrinsic" && instr.name === "is_subgroup_invocation_lt_amd")
      return Number(instr.indices.base) === 8 ? "primitive count" : "bits";
    if (instr.kind !== "alu") return "whole";
    const form = [instr.op, ...instr.srcs.flatMap(({ value }) => constants.get(value) ?? [])].join(" ");
    if (["ubfe 0 16", "extract_u16 0", "iand 65535"].includes(form)) return "low half";
    if (["ubfe 16 16", "extract_u16 1", "ushr 16"].includes(form)) return "high half";
    if (form === "ubfe 8 5") return "invocation";
    if (instr.op === "iadd") return "integer";
    return ["iand", "ubfe", "bitz", "bitnz", "ushr", "extract_u8"].includes(instr.op) ? "bits" : "whole";
  };
  const uses = new Map<ValueId, Use[]>();
  for (const instr of instrs)
    for (const value of usesOf(instr)) uses.set(value, [...(uses.get(value) ?? []), useBy(instr)]);
  return uses;
}

/** Each word that the driver supplies, with the uses of all its loads. */
function argumentsOf({ e, own }: Context): [Location, Use[]][] {
  const instrs = instrsOf(own.shader.source);
  const uses = usesByValue(instrs);
  const byLine = new Map<number | undefined, Use[]>();
  for (const instr of instrs)
    if (instr.kind === "intrinsic" && instr.def?.components === 1 && instr.srcs.length === 0)
      byLine.set(instr.line, uses.get(instr.def.id) ?? []);
  const found = new Map<string, [Location, Use[]]>();
  for (const { place, line } of e.accesses) {
    const { space } = place;
    if (space.kind !== "input" || space.family !== "driver" || line === undefined || !byLine.has(line)) continue;
    const location = { space, keys: [], address: e.known(place.address) ?? 0 };
    found.set(space.name, [location, [...(found.get(space.name)?.[1] ?? []), ...byLine.get(line)!]]);
  }
  return [...found.values()].sort(([a], [b]) => a.space.name.localeCompare(b.space.name, "en", { numeric: true }));
}

/** One wave with a few primitives, which share no vertices, so that no two lanes mark the same one. */
function oneWave(all: [Location, Use[]][], subgroupSize: number): Scenario | undefined {
  const having = (perLane: boolean, suits: (uses: Use[]) => boolean): Location[] =>
    all.flatMap(([location, uses]) => (location.space.perLane === perLane && suits(uses) ? [location] : []));
  const [wave] = having(false, (uses) => uses.includes("primitive count"));
  if (!wave) return undefined;
  const flags = having(false, (uses) => uses.length > 0 && !uses.includes("whole") && !uses.includes("integer"));
  const [bases, ids] = [false, true].map((perLane) => having(perLane, (uses) => uses.includes("integer")));
  const pairs = having(true, (uses) => uses.includes("low half") || uses.includes("high half"));
  return (random) => {
    const primitives = random.oneIn(3) ? 2 : 1;
    // The lanes that add up the counts of the waves must run too.
    const lanes = Math.max(3 * primitives, 4);
    const indices = pairs.flatMap((location, i) =>
      range(primitives).map((lane) => {
        const first = 3 * lane + 2 * i;
        return { location, lane, bits: first | ((first + 1) << 16) };
      }),
    );
    const counts = (3 * primitives) | (primitives << 8) | ONE_WAVE;
    const words = flags.map((location) => ({ location, bits: random.word() }));
    // Ids index arrays. Those of the vertices count up, and that of the instance is the same for all.
    const counting = ids.length > 0 ? random.pick(ids) : undefined;
    const small = [
      ...bases.map((location) => ({ location, bits: 0 })),
      ...ids.flatMap((location) =>
        range(lanes).map((lane) => ({ location, lane, bits: location === counting ? lane : 0 })),
      ),
    ];
    return {
      lanes,
      subgroupSize,
      words: [...(random.oneIn(4) ? [] : small), ...words, ...indices, { location: wave, bits: counts }],
    };
  };
}

/** One wave with one patch. A control shader has its invocation's number above that of its patch in the wave. */
function onePatch(all: [Location, Use[]][], lanes: number, subgroupSize: number): Scenario {
  const having = (use: Use): Location[] => all.flatMap(([location, uses]) => (uses.includes(use) ? [location] : []));
  return (random) => {
    const patch = random.oneIn(2) ? 0 : random.below(4);
    const ids = having("invocation").flatMap((location) =>
      range(lanes).map((lane) => ({ location, lane, bits: patch | (lane << 8) })),
    );
    const counts = having("primitive count").map((location) => ({ location, bits: lanes | (lanes << 8) | ONE_WAVE }));
    return { lanes, subgroupSize, words: [...ids, ...counts] };
  };
}

export function prepareWaves(context: Context, footprint: Footprint): void {
  const { stage, dispatch } = context;
  const { operations } = context.own;
  const subgroupSize = dispatch.subgroupSizes.includes(32) ? 32 : 64;
  if (stage === "tess_ctrl" && operations.has("load_vector_arg_amd"))
    footprint.scenario = onePatch(argumentsOf(context), dispatch.groupSize, subgroupSize);
  if (!operations.has("is_subgroup_invocation_lt_amd") || !operations.has("export_amd")) return;
  // No later stage shares memory with one that exports.
  footprint.unobserved = sharedSpace(context).name;
  footprint.scenario = oneWave(argumentsOf(context), subgroupSize);
}
