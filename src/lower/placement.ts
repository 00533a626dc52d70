import { formatType, withoutArrays } from "../nir/tree/glsl-type.js";
import type { Type, Variable } from "../nir/tree/types.js";
import { Unsupported, type Space } from "../core/program.js";
import { noteForm, spaceFor, type Context } from "./context.js";
import { interfaceLayout, isPerVertex, slotOf, startOf, withoutVertex, wordsOf, type Layout } from "./layout.js";
import type { Sides } from "./sides.js";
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
      const perLane = variable.mode !== "shared";
      const space = {
        kind: "scratch",
        family: "fixed",
        perLane,
        scalars: true,
        byName: false,
        variable: undefined,
      } as const;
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
  const { kind, family, perLane } = space;
  const isUnique = namesake(context.own, variable) !== undefined;
  if (!isUnique) context.notes.layouts.set(family, { key: variableNames(context.own, variable.mode) });
  return {
    kind: "name",
    name: `${word} ${isUnique ? baseName(variable.name) : variable.name}`,
    space: { kind, family, perLane, scalars: false, byName: true, variable: baseName(variable.name) },
  };
}

export function variableNames({ shader }: Survey, mode: string): string {
  return shader.variables.flatMap((variable) => (variable.mode === mode ? [variable.name] : [])).join();
}

/** A number of the declaration in the shader that reaches this kind of resource by number. */
function declaredNumber(context: Context, variable: Variable, kind: string): number | undefined {
  const field = kind === "texture" ? "binding" : "driverLocation";
  if (context.own.numbered.has(kind)) return variable[field];
  if (!namesake(context.own, variable)) return undefined;
  return context.pair.ask(({ other }) => (other.numbered.has(kind) ? namesake(other, variable)?.[field] : undefined));
}

function uniformHome(context: Context, variable: Variable): Home {
  // A shader that has both forms has just gained this variable, and has not placed it yet.
  const location = context.own.numbered.has("uniform") ? undefined : declaredNumber(context, variable, "uniform");
  if (location === undefined || hasStruct(variable)) {
    return byName(context, variable, "uniform", { kind: "input", family: "constants", perLane: false });
  }
  const start = location * context.reading.uniformUnit;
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
  const unit = declaredNumber(context, variable, kind);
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

/** The inputs and outputs that have a location to themselves. Before linking, several may share a placeholder. */
function placedVariables({ shader, used }: Survey): Set<Variable> {
  const placed = new Set<Variable>();
  const runs = new Map<string, Variable[]>();
  for (const each of shader.variables) {
    const slot = each.mode.startsWith("shader_") && !hasStruct(each) ? slotOf(each.location) : undefined;
    if (!slot) continue;
    placed.add(each);
    if (!used.has(each.name)) continue;
    const sharers = runs.get(slot.run);
    if (sharers) sharers.push(each);
    else runs.set(slot.run, [each]);
  }
  for (const sharers of runs.values()) {
    if (sharers.length === 1) continue;
    const owners = new Map<string, Variable>();
    for (const each of sharers) {
      for (const word of claimedWords(shader.stage, each)?.words ?? []) {
        const key = `${each.mode} ${word}`;
        const owner = owners.get(key);
        if (owner) for (const clashing of [owner, each]) placed.delete(clashing);
        owners.set(key, each);
      }
    }
  }
  return placed;
}

const isPlaced = (side: Survey, variable: Variable): boolean => (side.placed ??= placedVariables(side)).has(variable);

const position = (variable: Variable): string => `${variable.location}.${variable.components?.[0] ?? "x"}`;

const isElsewhere = (a: Variable, b: Variable): boolean =>
  (a.location !== b.location || a.components !== b.components) && position(a) !== position(b);

/** What becomes of a variable's own location. */
interface Relocation {
  /** The declaration that gives it its address instead. Without one it goes by name. */
  declaration?: Variable;
  hasMoved: boolean;
  /** Whether the move shows outside the program. */
  isVisible?: boolean;
}

/** Undefined if the other shader makes no difference. */
function relocationOf({ own, other, older }: Sides, variable: Variable): Relocation | undefined {
  const { stage } = own.shader;
  const twin = own.numbered.has(variable.mode) ? undefined : namesake(own, variable) && namesake(other, variable);
  if (!twin || !isSameType(withoutVertex(stage, twin), withoutVertex(stage, variable))) return undefined;
  const isOutput = variable.mode === "shader_out";
  const ownPlaced = isPlaced(own, variable);
  const twinPlaced = isPlaced(other, twin);

  if (other.numbered.has(variable.mode)) {
    // Linking may move a variable in the very step that lowers it.
    const followsTwin = twinPlaced && (!ownPlaced || (own === older && isElsewhere(twin, variable)));
    return followsTwin ? { declaration: twin, hasMoved: ownPlaced } : undefined;
  }
  if (!ownPlaced) return undefined;
  if (!twinPlaced) return { hasMoved: false };
  if ((isOutput && stage === "fragment") || !isElsewhere(twin, variable)) return undefined;
  const isAttribute = stage === "vertex" && !isOutput;
  return { hasMoved: true, isVisible: isAttribute || slotOf(twin.location)?.run !== slotOf(variable.location)?.run };
}

const isSameType = (a: Type, b: Type): boolean => a === b || formatType(a) === formatType(b);

function interfaceHome(context: Context, variable: Variable): Home {
  const { own, stage } = context;
  const isOutput = variable.mode === "shader_out";
  const relocation = context.pair.ask((sides) => relocationOf(sides, variable));
  if (relocation?.hasMoved) context.caveats.add(`${baseName(variable.name)} moved to another location`);
  if (relocation?.isVisible)
    context.traits.stated.set(`the location of ${baseName(variable.name)}`, position(variable));
  const declaration = relocation ? relocation.declaration : isPlaced(own, variable) ? variable : undefined;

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
