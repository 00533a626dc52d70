import type { Random } from "../../src/core/random.js";
import { blocksOf, defOf, entryPoint, forEachNode, mapUses, usesOf } from "../../src/nir/tree/traverse.js";
import type { Shader } from "../../src/nir/tree/types.js";
import { validate } from "../../src/targets/index.js";

/** Operations that a slip of the hand turns into each other. */
const KIN = [
  "iadd isub imul iand ior ixor imin imax umin umax udiv umod idiv irem imod",
  "ishl ishr ushr",
  "ieq ine ilt ige ult uge",
  "ieq32 ine32 ilt32 ige32 ult32 uge32",
  "feq fneu flt fge",
  "feq32 fneu32 flt32 fge32",
  "fadd fsub fmul fmin fmax fdiv",
  "mov inot ineg iabs fneg fabs fsat ffloor ftrunc fceil",
  "f2i32 f2u32",
  "i2f32 u2f32",
  "i2i64 u2u64",
  "b2i32 b2f32 b2b32",
  "demote_if terminate_if",
  "demote terminate",
  "is_helper_invocation load_helper_invocation",
  "ddx ddx_fine ddx_coarse ddy_fine",
  "emit_vertex end_primitive",
].map((names) => names.split(" "));

/** Each changes the shader in place. It may leave it invalid, or as it was. */
function mutations(shader: Shader, random: Random) {
  const body = entryPoint(shader)?.impl?.body ?? [];
  const blocks = blocksOf(body);
  const places = blocks.flatMap((block) => block.instrs.map((instr, at) => ({ block, instr, at })));
  const defs = places.flatMap(({ instr }) => (instr.kind === "deref" ? [] : (defOf(instr) ?? [])));
  const [branches, loops] = [[], []];
  forEachNode(body, (node) => node.kind !== "block" && (node.kind === "if" ? branches : loops).push(node));
  // Induction is the easiest part of a proof to get wrong, so loops get more than their share.
  const targets = new Set(loops.length && !random.oneIn(3) ? blocksOf(random.pick(loops).body) : blocks);
  const on = (accepts, change) => () => {
    const accepted = places.filter(({ block, instr }) => targets.has(block) && accepts(instr));
    if (accepted.length) change(random.pick(accepted));
  };
  const alike = (id) => {
    const def = defs.find((each) => each.id === id);
    const others = defs.filter((each) => each.bits === def?.bits && each.components === def.components);
    const earlier = others.slice(0, others.indexOf(def) + 3);
    return def ? random.pick(random.oneIn(2) ? earlier.slice(-6) : earlier).id : id;
  };
  const kinOf = (instr) => KIN.find((names) => names.includes(instr.op ?? instr.name));
  const isEffect = (instr) => instr.kind === "intrinsic" && !instr.def;
  const isOperation = (instr) => ["alu", "intrinsic", "tex"].includes(instr.kind);
  const insert = (block, instr) => block.instrs.splice(random.below(block.instrs.length + 1), 0, instr);

  return [
    on(kinOf, ({ instr }) => (instr[instr.kind === "alu" ? "op" : "name"] = random.pick(kinOf(instr)))),
    on(
      (instr) => usesOf(instr).length,
      ({ instr }) => {
        const victim = random.pick(usesOf(instr));
        mapUses(instr, (id) => (id === victim ? alike(id) : id));
      },
    ),
    on(
      (instr) => instr.kind === "const",
      ({ instr: { values, def } }) => {
        const i = random.below(values.length);
        const signBit = 1n << BigInt(def.bits - 1);
        values[i] = BigInt.asUintN(def.bits, random.pick([values[i] + 1n, values[i] - 1n, values[i] ^ signBit, 0n]));
      },
    ),
    on(
      (instr) => instr.kind === "alu" && instr.srcs.length > 1,
      ({ instr: { srcs } }) => srcs.push(...srcs.splice(-2).reverse()),
    ),
    on(
      (instr) => instr.kind === "alu",
      ({ instr }) => {
        const { swizzle } = random.pick(instr.srcs);
        if (random.oneIn(3)) instr.flags = instr.flags.length ? [] : [instr.op.startsWith("f") ? "exact" : "nuw"];
        else swizzle[random.below(swizzle.length)] = random.below(2);
      },
    ),
    on(
      (instr) => instr.def && instr.kind !== "deref",
      ({ block, instr: { def }, at }) => {
        const values = Array.from({ length: def.components }, () => BigInt(random.below(2)));
        block.instrs[at] = random.oneIn(2) ? { kind: "undef", def } : { kind: "const", def, values };
      },
    ),
    on(
      (instr) => isEffect(instr) || instr.kind === "jump",
      ({ block, at }) => block.instrs.splice(at, 1),
    ),
    on(isEffect, ({ block, instr }) => insert(random.oneIn(2) ? block : random.pick(blocks), structuredClone(instr))),
    on(isOperation, ({ block, at }) => insert(block, block.instrs.splice(at, 1)[0])),
    on(isOperation, ({ block, at }) => {
      const neighbour = blocks[blocks.indexOf(block) + random.pick([-3, -2, -1, 1, 2, 3])];
      if (neighbour) insert(neighbour, block.instrs.splice(at, 1)[0]);
    }),
    on(
      (instr) => instr.kind === "jump",
      ({ instr }) => (instr.type = random.pick(["break", "continue", "return"])),
    ),
    () => {
      const branch = branches.length && random.pick(branches);
      if (branch && random.oneIn(2)) branch.condition = alike(branch.condition);
      else if (branch) [branch.then, branch.else] = [branch.else, branch.then];
    },
  ];
}

/** A valid shader that differs from this one by a slip or two, unless that attempt failed. */
export function mutate(original: Shader, random: Random): Shader | undefined {
  const text = (shader) => JSON.stringify(shader.functions, (_, each) => (typeof each === "bigint" ? `${each}` : each));
  const mutant = structuredClone(original);
  do random.pick(mutations(mutant, random))();
  while (random.oneIn(4));
  return validate(mutant).length === 0 && text(mutant) !== text(original) ? mutant : undefined;
}
