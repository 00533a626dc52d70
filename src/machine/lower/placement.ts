import { formatType, withoutArrays } from "../../ir/glsl-type.js";
import type { Variable } from "../../ir/types.js";
import { Unsupported, type Space } from "../program.js";
import { noteForm, spaceFor, type Context } from "./context.js";
import { interfaceLayout, isPerVertex, slotOf, startOf, withoutVertex, wordsOf, type Layout } from "./layout.js";
import { baseName, namesake, opaqueName, type Survey } from "./survey.js";
import { uniformLayout, uniformSpace } from "./uniforms.js";
import { interfaceSpace, isPerLane } from "./varyings.js";

/**
 * Where a variable lives. A variable gets a real address when the text gives one and the other shader of the pair may
 * use it. Otherwise it is known by name, which needs no layout and survives the assignment of locations.
 */
export type Home =
  | { kind: "address"; space: Space; start: number; layout: Layout }
  | { kind: "name"; name: string; space: Omit<Space, "name" | "describe"> }
  | { kind: "system"; name: string };

const hasStruct = (variable: Variable): boolean => withoutArrays(variable.type).kind === "struct";

export function homeOf(context: Context, variable: Variable, instance: number): Home {
  switch (variable.mode) {
    case "function_temp":
    case "shader_temp":
    case "shared":
    case "constant":
    case "mem_constant": {
      const space = { kind: "scratch", family: "fixed", perLane: variable.mode !== "shared", scalars: true } as const;
      return { kind: "name", name: `variable ${variable.name} of ${instance}`, space };
    }
    case "shader_in":
    case "shader_out":
      return interfaceHome(context, variable);
    case "system":
      if (!variable.location?.startsWith("SYSTEM_VALUE_")) throw new Unsupported(`system value ${variable.name}`);
      return { kind: "system", name: variable.location.slice("SYSTEM_VALUE_".length).toLowerCase() };
    case "uniform":
    case "image":
      return opaqueName(variable.type) ? opaqueHome(context, variable) : uniformHome(context, variable);
    case "ubo":
    case "push_const":
      return byName(context, variable, variable.mode, { kind: "input", family: "constants", perLane: false });
    case "ssbo":
      return byName(context, variable, "buffer", { kind: "memory", family: "buffers", perLane: false });
    default:
      throw new Unsupported(`variables of mode ${variable.mode}`);
  }
}

function byName(context: Context, variable: Variable, word: string, space: Omit<Space, "name" | "describe">): Home {
  const isUnique = namesake(context.own.shader, variable) !== undefined;
  if (!isUnique) context.footprint.layouts.set(space.family, variableNames(context.own, variable.mode));
  return {
    kind: "name",
    name: `${word} ${isUnique ? baseName(variable.name) : variable.name}`,
    space: { ...space, byName: true, variable: baseName(variable.name) },
  };
}

export function variableNames({ shader }: Survey, mode: string): string {
  return shader.variables.flatMap((variable) => (variable.mode === mode ? [variable.name] : [])).join();
}

/** The declaration to take a number from: that of the shader which reaches this kind of resource by number. */
function numberedDeclaration(context: Context, variable: Variable, kind: string): Variable | undefined {
  if (context.own.numbered.has(kind)) return variable;
  const isUnique = namesake(context.own.shader, variable) !== undefined;
  return isUnique && context.other.numbered.has(kind) ? namesake(context.other.shader, variable) : undefined;
}

function uniformHome(context: Context, variable: Variable): Home {
  // A shader that has both forms has just gained this variable, and has not placed it yet.
  const placed = context.own.numbered.has("uniform") ? undefined : numberedDeclaration(context, variable, "uniform");
  if (placed?.driverLocation === undefined || hasStruct(variable)) {
    return byName(context, variable, "uniform", { kind: "input", family: "constants", perLane: false });
  }
  const start = placed.driverLocation * context.uniformUnit;
  return { kind: "address", space: uniformSpace(context), start, layout: uniformLayout(context) };
}

/** The table that turns a texture or image unit into the identity of what is bound there. */
export function unitSpace(context: Context, kind: "texture" | "image"): Space {
  return spaceFor(context, `${kind} units`, () => ({
    kind: "input",
    family: `${kind}s`,
    perLane: false,
    describe: (_, address) => `${kind} unit ${address / 4}`,
  }));
}

function opaqueHome(context: Context, variable: Variable): Home {
  const type = opaqueName(variable.type) ?? "";
  if (type === "atomic_uint")
    return byName(context, variable, "counter", { kind: "memory", family: "buffers", perLane: false });
  const kind = /image/i.test(type) ? "image" : "texture";
  noteForm(context, `${kind}s`, "variable");
  const placed = numberedDeclaration(context, variable, kind);
  const unit = kind === "image" ? placed?.driverLocation : placed?.binding;
  if (unit === undefined) return byName(context, variable, kind, { kind: "input", family: `${kind}s`, perLane: false });
  return { kind: "address", space: unitSpace(context, kind), start: 4 * unit, layout: "packed" };
}

/** The words that a variable claims, as `run@address`; none if it has no location or its layout is not printed. */
export function claimedWords(stage: string, variable: Variable): { run: string; words: number[] } | undefined {
  const slot = slotOf(variable.location);
  if (!slot || hasStruct(variable)) return undefined;
  const type = withoutVertex(stage, variable);
  return { run: slot.run, words: wordsOf(type, interfaceLayout(variable, type), startOf(variable, slot)) };
}

const placedVariables = new WeakMap<Survey, Set<Variable>>();

/** Whether the variable has a location to itself. Before linking, several may share a placeholder. */
function isPlaced(side: Survey, variable: Variable): boolean {
  let placed = placedVariables.get(side);
  if (!placed) {
    placedVariables.set(side, (placed = new Set()));
    const owners = new Map<string, Variable>();
    for (const each of side.shader.variables) {
      const claim = each.mode.startsWith("shader_") ? claimedWords(side.shader.stage, each) : undefined;
      if (!claim) continue;
      placed.add(each);
      for (const word of side.used.has(each.name) ? claim.words : []) {
        const key = `${each.mode} ${claim.run} ${word}`;
        const owner = owners.get(key);
        if (owner) [owner, each].forEach((clashing) => placed?.delete(clashing));
        owners.set(key, each);
      }
    }
  }
  return placed.has(variable);
}

const position = (variable: Variable): string => `${variable.location}.${variable.components?.[0] ?? "x"}`;

function interfaceHome(context: Context, variable: Variable): Home {
  const { own, other, stage } = context;
  const isOutput = variable.mode === "shader_out";
  const twin = namesake(own.shader, variable) && namesake(other.shader, variable);
  const sameType = twin && formatType(withoutVertex(stage, twin)) === formatType(withoutVertex(stage, variable));
  const mayMove = !(isOutput && stage === "fragment");
  let declaration = isPlaced(own, variable) ? variable : undefined;

  if (twin && sameType && !own.numbered.has(variable.mode)) {
    const twinPlaced = isPlaced(other, twin);
    if (other.numbered.has(variable.mode)) {
      // Linking may move a variable in the very step that lowers it.
      if (twinPlaced && (!declaration || (own === context.older && position(twin) !== position(variable)))) {
        if (declaration) context.caveats.add(`${baseName(variable.name)} moved to another location`);
        declaration = twin;
      }
    } else if (!declaration || !twinPlaced || (mayMove && position(twin) !== position(variable))) {
      if (declaration && twinPlaced) context.caveats.add(`${baseName(variable.name)} moved to another location`);
      const isFixed =
        (stage === "vertex" && !isOutput) || slotOf(twin.location)?.run !== slotOf(variable.location)?.run;
      if (declaration && twinPlaced && isFixed)
        context.footprint.traits.set(`the location of ${baseName(variable.name)}`, position(variable));
      declaration = undefined;
    }
  }

  const slot = slotOf(declaration?.location);
  if (!declaration || !slot) {
    return byName(context, variable, isOutput ? "output" : "input", {
      kind: isOutput ? "output" : "input",
      family: isOutput ? "outputs" : "inputs",
      perLane: isPerLane(stage),
    });
  }
  const space = interfaceSpace(context, isOutput, slot.run, isPerVertex(stage, variable));
  const layout = interfaceLayout(declaration, withoutVertex(stage, variable));
  return { kind: "address", space, start: startOf(declaration, slot), layout };
}
