import { Unsupported } from "../../core/program.js";
import type { Space, SpaceTraits, VariableRole } from "../../core/resources.js";
import { slotAt } from "../../nir/decode/slots.js";
import { isBareSampler, isPartOfSampler } from "../../nir/decode/surfaces.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { formatType } from "../../nir/tree/glsl-type.js";
import type { Type } from "../../nir/tree/types.js";
import { noteForm, spaceFor, type Context } from "../context.js";
import { payloadTraits } from "../interface/mesh.js";
import { interfaceSpace, interfaceTraits } from "../interface/slots.js";
import { hasWorkgroups } from "./buffers.js";
import { constantUniformHome } from "./constant-uniforms.js";
import { interfaceLayout, isArrayed, startOfSlot, withoutVertex } from "./layout.js";
import { memberOf, READ_ONLY_BLOCK, WRITABLE_BLOCK, type Home, type Pointer } from "./pointer.js";
import { uniformLayout, uniformSpace } from "./uniforms.js";

/** Throws `Unsupported` for a variable that has no model. `instance` tells the inlined calls of a function apart. */
export function pointerTo(context: Context, variable: DecodedVariable, instance: number): Pointer {
  return {
    home: homeOf(context, variable, instance),
    variable,
    keys: [],
    steps: [],
    type: variable.type,
    promises: [],
  };
}

function homeOf(context: Context, variable: DecodedVariable, instance: number): Home {
  const own = (perLane: boolean): Home => ({
    kind: "name",
    id: { kind: "private", name: `variable ${variable.name} of ${instance}` },
    traits: { kind: "scratch", family: "fixed", perLane, scalars: true },
  });
  switch (variable.mode) {
    case "function_temp":
    case "shader_temp":
      return own(true);
    case "shared":
      if (!hasWorkgroups(context.stage)) throw new Unsupported("a shared variable in a stage without workgroups");
      return own(false);
    case "constant":
      if (variable.initializer === undefined) throw new Unsupported("a constant whose value is not printed");
      return own(true);
    case "shader_in":
    case "shader_out":
      return interfaceHome(context, variable, variable.mode === "shader_out" ? "output" : "input");
    case "system":
      if (!variable.systemValue) throw new Unsupported(`system value ${variable.name}`);
      return { kind: "system", name: variable.systemValue };
    case "uniform":
    case "image":
      if (!variable.handle) return uniformHome(context, variable);
      return handleHome(
        context,
        variable,
        context.binding.imagesAsTextures.has(variable.baseName) ? "texture" : variable.handle.kind,
      );
    case "ubo":
    case "push_const":
      return byName(context, variable, variable.mode, READ_ONLY_BLOCK);
    case "ssbo":
      return byName(context, variable, "buffer", WRITABLE_BLOCK);
    case "task_payload":
      return byName(context, variable, "payload", payloadTraits(context));
    case "opaque":
      throw new Unsupported(`variable ${variable.name}, whose mode or qualifiers have no model`);
  }
}

/** Whether its namesakes are one combined sampler and the texture and sampler that it is split into, at one binding. */
function isSplitSampler({ own }: Context, { mode, baseName, binding }: DecodedVariable): boolean {
  const peers = own.shader.variables.filter((each) => each.mode === mode && each.baseName === baseName);
  if (!baseName || !peers.every((each) => each.handle?.kind === "texture" && each.binding === binding)) return false;
  const [first, second, ...more] = peers.map(({ type }) => type).filter((type) => !isBareSampler(type));
  const isOneTexture = !second || (!more.length && (isPartOfSampler(first, second) || isPartOfSampler(second, first)));
  return isOneTexture && new Set(peers.map(({ type }) => formatType(type))).size === peers.length;
}

function byName(context: Context, variable: DecodedVariable, role: VariableRole, traits: SpaceTraits): Home {
  const isUnique = context.own.namesake(variable) !== undefined || isSplitSampler(context, variable);
  if (!isUnique) {
    const peers = context.own.shader.variables.filter(({ mode }) => mode === variable.mode);
    context.notes.layouts.set(traits.family, {
      key: peers.map(({ name }) => name).join(),
      isUncertain: variable.handle !== undefined,
    });
  }
  const name = isUnique ? variable.baseName : variable.name;
  return { kind: "name", id: { kind: "variable", role, name, path: "", declaredAs: variable.baseName }, traits };
}

function uniformHome(context: Context, variable: DecodedVariable): Home {
  if (context.binding.constantUniforms.has(variable.name)) return constantUniformHome(context, variable);
  const location = context.binding.numbers.get(variable.name);
  if (location === undefined) return byName(context, variable, "uniform", READ_ONLY_BLOCK);
  const start = location * context.reading.uniformUnit;
  return { kind: "address", space: uniformSpace(context), start, layout: uniformLayout(context) };
}

export function unitSpace(context: Context, of: "texture" | "image"): Space {
  return spaceFor(context, { kind: "units", of }, () => ({
    kind: "input",
    family: `${of}s`,
    perLane: false,
    describe: (_, address) => `${of} unit ${address / 4}`,
  }));
}

function handleHome(context: Context, variable: DecodedVariable, kind: "texture" | "image" | "counter"): Home {
  if (variable.initializer !== undefined) throw new Unsupported("an inline sampler");
  if (kind === "counter") return byName(context, variable, "counter", WRITABLE_BLOCK);
  noteForm(context, `${kind}s`, "variable");
  const unit = context.binding.numbers.get(variable.name);
  if (unit === undefined) return byName(context, variable, kind, { kind: "input", family: `${kind}s`, perLane: false });
  return { kind: "address", space: unitSpace(context, kind), start: 4 * unit, layout: "packed" };
}

const BUILT_IN_MEMBERS = new Map([
  ["gl_Position", slotAt("VARYING_SLOT_POS")!],
  ["gl_PointSize", slotAt("VARYING_SLOT_PSIZ")!],
]);

/** Names that start with `gl_` are reserved, so such a member of an input or output block has a known slot. */
export function placedMemberOf(context: Context, block: Pointer, name: string, type: Type): Pointer {
  const { home, variable, steps } = block;
  const slot = BUILT_IN_MEMBERS.get(name);
  const isInterface = variable?.mode === "shader_in" || variable?.mode === "shader_out";
  if (!slot || !isInterface || home.kind !== "name" || type.kind !== "numeric") return memberOf(block, name, type);
  const hasVertices = isArrayed(context.stage, variable);
  if (steps.length !== Number(hasVertices)) return memberOf(block, name, type);
  const space = interfaceSpace(context, variable.mode === "shader_out" ? "output" : "input", slot, "", hasVertices);
  // The text does not list a member's qualifiers.
  const unlisted = { ...variable, isListed: false };
  return { ...block, home: { kind: "address", space, start: 0, layout: "slots" }, variable: unlisted, type };
}

function interfaceHome(context: Context, variable: DecodedVariable, direction: "input" | "output"): Home {
  const { stage } = context;
  const placement = context.binding.slots.get(variable.name);
  if (!placement) return byName(context, variable, direction, interfaceTraits(stage, direction));
  return {
    kind: "address",
    space: interfaceSpace(context, direction, placement.slot, "", isArrayed(stage, variable)),
    start: startOfSlot(placement.slot, placement.component),
    layout: interfaceLayout(placement, withoutVertex(stage, variable)),
  };
}
