/** Decides which input and output variables go by their location, and which by their name. */
import { isWired, type SlotPlacement, type Wiring } from "../core/wiring.js";
import { claimedWords, holdsStruct, withoutVertex } from "../lower/memory/layout.js";
import type { Survey } from "../lower/survey.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import { formatType } from "../nir/tree/glsl-type.js";
import { recently } from "../nir/tree/recent.js";
import type { Type } from "../nir/tree/types.js";

/** A shader and the one that it is compared with. */
export interface Sides {
  own: Survey;
  other: Survey;
  /** `own` or `other`. Where the two lay things out differently, its layout is used. */
  older: Survey;
}

/** The inputs and outputs that have a location to themselves. Before linking, several may share a placeholder. */
export const placedIn = recently(({ shader, used }: Survey): Set<DecodedVariable> => {
  const placed = new Set(shader.variables.filter((each) => each.slot && !holdsStruct(each)));
  const runs = new Map<string, DecodedVariable[]>();
  for (const each of placed) {
    const run = `${each.mode} ${each.slot!.run}`;
    if (used.has(each.name)) runs.set(run, [...(runs.get(run) ?? []), each]);
  }
  for (const sharers of runs.values()) {
    const owners = new Map<number, DecodedVariable>();
    for (const each of sharers.length > 1 ? sharers : []) {
      for (const word of claimedWords(shader.stage, each)) {
        const owner = owners.get(word);
        if (owner) for (const clashing of [owner, each]) placed.delete(clashing);
        owners.set(word, each);
      }
    }
  }
  return placed;
});

const positionOf = ({ source, component }: DecodedVariable): string => `${source.location}.${"xyzw"[component]}`;

const isElsewhere = (a: DecodedVariable, b: DecodedVariable): boolean =>
  a.component !== b.component || a.slot?.run !== b.slot?.run || a.slot?.index !== b.slot?.index;

const isSameType = (a: Type, b: Type): boolean => a === b || formatType(a) === formatType(b);

interface Relocation {
  /** The declaration that gives it its address. Without one it goes by name. */
  declaration?: DecodedVariable;
  /** Where the other shader has it, if that is elsewhere. */
  movedTo?: DecodedVariable;
  /** Whether the move shows outside the program. */
  isVisible?: boolean;
}

function relocationOf({ own, other, older }: Sides, variable: DecodedVariable): Relocation {
  const { stage } = own.shader;
  const isOutput = variable.mode === "shader_out";
  const mode = isOutput ? "shader_out" : "shader_in";
  const isPlaced = placedIn(own).has(variable);
  const asDeclared = { declaration: isPlaced ? variable : undefined };
  const twin = own.numbered.has(mode) ? undefined : own.namesake(variable) && other.namesake(variable);
  if (!twin || !isSameType(withoutVertex(stage, twin), withoutVertex(stage, variable))) return asDeclared;
  const isTwinPlaced = placedIn(other).has(twin);

  if (other.numbered.has(mode)) {
    // Linking may move a variable in the very step that lowers it.
    const followsTwin = isTwinPlaced && (!isPlaced || (own === older && isElsewhere(twin, variable)));
    return followsTwin ? { declaration: twin, movedTo: isPlaced ? twin : undefined } : asDeclared;
  }
  if (!isPlaced || !isTwinPlaced) {
    // Only a variable that shares a placeholder is expected to move. A move onto another's location is still one.
    const hasLeft =
      own === older && (isPlaced || holdsStruct(variable)) && variable.slot && twin.slot && isElsewhere(twin, variable);
    return hasLeft ? { movedTo: twin, isVisible: isPlaced } : {};
  }
  if ((isOutput && stage === "fragment") || !isElsewhere(twin, variable)) return asDeclared;
  const isAttribute = stage === "vertex" && !isOutput;
  return { movedTo: twin, isVisible: isAttribute || twin.slot?.run !== variable.slot?.run };
}

export interface BoundSlots {
  slots: Map<string, SlotPlacement>;
  caveats: string[];
  /** A move that shows outside the program. */
  visibleMove?: string;
}

export function bindSlots(sides: Sides, wiring: Wiring | undefined, side: "before" | "after"): BoundSlots {
  const { own } = sides;
  const bound: BoundSlots = { slots: new Map(wiring?.slots[side]), caveats: [] };
  for (const variable of own.shader.variables) {
    const { mode, name, baseName, initializer } = variable;
    if ((mode !== "shader_in" && mode !== "shader_out") || (!own.used.has(name) && initializer === undefined)) continue;
    if (isWired(wiring, mode)) continue;
    const { declaration, movedTo, isVisible } = relocationOf(sides, variable);
    if (declaration) {
      const { slot, component, isCompact } = declaration;
      bound.slots.set(name, { slot: slot!, component, isCompact });
    }
    if (movedTo) bound.caveats.push(`${baseName} moved to another location`);
    if (movedTo && isVisible)
      bound.visibleMove ??= `the location of ${baseName} changed from ${positionOf(variable)} to ${positionOf(movedTo)}`;
  }
  return bound;
}
