/**
 * A driver replaces system values, inputs and resources by reads of its own registers and tables, and the text does not
 * say which holds what. This learns that from the two shaders, and gives both the same interface. What is learned is one
 * to one and is the same for every input. Whether the rest of the shaders agree is for the usual checks to say.
 */
import type { Placer } from "../../lower/placer.js";
import type { Impl } from "../../nir/edit/builder.js";
import { gather, Graft } from "../../nir/edit/graft.js";
import { rewrite } from "../../nir/edit/rewrite.js";
import { operationOf, Terms } from "../../nir/edit/terms.js";
import { seal } from "../../nir/tree/sealed.js";
import { defOf, entryPoint, instrsOf, usesOf } from "../../nir/tree/traverse.js";
import type { Shader } from "../../nir/tree/types.js";
import { TARGETS, validate } from "../../targets/index.js";
import { Match } from "./match.js";

export type Placement =
  /** `assumption` follows the word "taking". */
  | { shaders: [before: Shader, after: Shader]; assumption: string }
  /** Why no one-to-one placement fits. */
  | { conflict: string };

const operationsOf = (shader: Shader): Set<string> => new Set(instrsOf(shader).map(operationOf));

const onlyBody = (shader: Shader): Impl | undefined =>
  shader.functions.filter(({ impl }) => impl).length === 1 ? entryPoint(shader)?.impl : undefined;

/** Gives a copy of *before* the terms of *after* in place of the values that were lowered. */
function withValuesPlaced(shader: Shader, terms: Terms, { values, ledger }: Match): Shader {
  const stock = new Map(ledger.shared.flatMap(([before, after]) => (values.has(before) ? [] : [[after, before]])));
  const copy = structuredClone(shader);
  rewrite(copy, (instr, b) => {
    const def = defOf(instr);
    const own = def ? terms.of(def.id).filter((term) => term.def.id === def.id) : [];
    if (!def || !own.some((term) => values.has(term))) return undefined;
    const graft = new Graft(b, stock);
    // A component that was not matched keeps its meaning.
    const kept = own.every((term) => values.has(term)) ? def : b.emit(instr as Parameters<typeof b.emit>[0]);
    const channels = own.map((term, component) =>
      values.has(term) ? graft.channel(values.get(term)!) : { def: kept, component },
    );
    return gather(b, channels);
  });
  return copy;
}

/** Makes a copy of *after* name its resources as *before* does. */
function withResourcesNamed(shader: Shader, before: Terms, { resources, ledger }: Match): Shader {
  const stock = new Map(ledger.shared);
  const copy = structuredClone(shader);
  const originals = instrsOf(shader);
  let next = 0;
  rewrite(copy, (instr, b) => {
    const graft = new Graft(b, stock);
    for (const { source, before: twin, beforeSource } of resources.get(originals[next++]) ?? []) {
      const { id } = graft.vector(before.of(usesOf(twin)[beforeSource]));
      if (instr.kind === "intrinsic" && twin.kind === "intrinsic") [instr.name, instr.srcs[source]] = [twin.name, id];
      if (instr.kind !== "tex" || twin.kind !== "tex") continue;
      const { role } = twin.srcs[beforeSource];
      instr.srcs[source] = { role, value: id };
      // Mesa prints a unit of 0 beside every handle.
      const unit = role === "texture_deref" ? "texture" : "sampler";
      if (!instr[unit]) instr[unit] = twin[unit];
    }
  });
  return copy;
}

function placeWith(placer: Placer, original: Shader, after: Shader, operations: Set<string>): Placement | undefined {
  const before = placer.prepare ? structuredClone(original) : original;
  placer.prepare?.(before, operations);
  const [older, newer] = [onlyBody(before), onlyBody(after)];
  if (!older || !newer) return undefined;
  const terms = new Terms(older);
  const match = new Match(terms, new Terms(newer), before, placer);
  // A lowering leaves none of what it replaces behind. An optimisation that mistakes one value for another may.
  if ([...match.values.keys()].some(({ op }) => operations.has(op))) return undefined;
  const { ledger } = match;
  if (ledger.conflict) return { conflict: ledger.conflict };
  if (match.values.size + match.resources.size === 0) return undefined;
  const [placed, named] = [withValuesPlaced(before, terms, match), withResourcesNamed(after, terms, match)].map(seal);
  // A shared index need not be available everywhere that a copied term reads it.
  const isValid = validate(placed).length + validate(named).length === 0;
  return isValid ? { shaders: [placed, named], assumption: ledger.summary() } : undefined;
}

/** Undefined unless *after* reads something from a target's storage that *before* names. Both must be valid. */
export function learnPlacement(before: Shader, after: Shader): Placement | undefined {
  const operations = operationsOf(after);
  const placer = TARGETS.find((target) => target.placer?.suits(operations))?.placer;
  const respelled = placer?.respell?.(after, operationsOf(before));
  if (respelled) return { shaders: [before, seal(respelled.shader)], assumption: respelled.assumption };
  const restored = placer?.restore?.(after, before);
  if (!restored) return placer && placeWith(placer, before, after, operations);
  const shaders: [Shader, Shader] = [seal(restored.before), seal(restored.after)];
  if (shaders.some((shader) => validate(shader).length > 0)) return undefined;
  const placed = placeWith(placer!, ...shaders, operationsOf(restored.after));
  if (!placed) return { shaders, assumption: restored.assumption };
  return "conflict" in placed ? placed : { ...placed, assumption: `${restored.assumption}, and ${placed.assumption}` };
}
