/** Matches a resource that is named as the API does with a descriptor. */
import type { Descriptor, Ledger } from "../../lower/placer.js";
import { added, sumOf, ZERO, type Sum } from "../../nir/edit/term-forms.js";
import { indicesOf, type Term } from "../../nir/edit/terms.js";
import type { Shader, Type } from "../../nir/tree/types.js";

/** An element of an array of resources. */
export interface NamedResource {
  name: string;
  element: Sum;
  /** 0 if the text does not say. */
  length: number;
}

const elementsIn = (type: Type): number => (type.kind === "array" ? type.length * elementsIn(type.element) : 1);

function ofDeref({ instr, args }: Term): NamedResource | undefined {
  if (instr.kind !== "deref") return undefined;
  const { step, type } = instr;
  if (step.kind === "var") return { name: step.name, element: ZERO, length: elementsIn(type) };
  const parent = ofDeref(args[0]);
  if (!parent || step.kind === "cast") return parent;
  if (step.kind !== "array") return undefined;
  const index = "literal" in step.index ? { constant: step.index.literal, parts: [] } : sumOf(args[1]);
  return { ...parent, element: added(parent.element, index, elementsIn(type)) };
}

function ofDescriptorSet(term: Term): NamedResource | undefined {
  const { op, args } = term;
  if (op === "load_vulkan_descriptor") return ofDescriptorSet(args[0]);
  if (op === "vulkan_resource_index") {
    const { desc_set: set, binding } = indicesOf(term);
    return { name: `set ${set} binding ${binding}`, element: sumOf(args[0]), length: 0 };
  }
  const parent = op === "vulkan_resource_reindex" ? ofDescriptorSet(args[0]) : undefined;
  return parent && { ...parent, element: added(parent.element, sumOf(args[1])) };
}

/** `operation` is what the operand belongs to. */
export function namedResource(operand: readonly Term[], operation: string, shader: Shader): NamedResource | undefined {
  const [first] = operand;
  if (first.op === "deref") return ofDeref(first);
  if (operand.length > 1)
    return operand.every(({ instr, component }, i) => instr === first.instr && component === i)
      ? ofDescriptorSet(first)
      : undefined;
  const kind = /ubo|ssbo/.exec(operation)?.[0];
  return kind ? { name: kind, element: sumOf(first), length: Number(shader.info[`num_${kind}s`] ?? 0) } : undefined;
}

/** Whether the descriptor can be that of the resource. `kind` tells the descriptors of one resource apart. */
export function placeResource(resource: NamedResource, kind: string, descriptor: Descriptor, ledger: Ledger): boolean {
  const { name, element, length } = resource;
  const { index, ...storage } = descriptor;
  const subject = (at: number): string => `the ${kind} of ${name}${length === 1 ? "" : `[${at}]`}`;
  if (element.parts.length !== (index ? 1 : 0)) return false;
  if (!index) {
    ledger.claim(subject(element.constant), storage);
    return true;
  }
  const [[term, factor]] = element.parts;
  const stride = index.stride / factor;
  if (term.def.bits !== index.term.def.bits || !Number.isInteger(stride / 32)) return false;
  const firstOf = (at: number): number => storage.first + (at - element.constant) * stride;
  if (index.last !== undefined && (index.last - firstOf(length - 1)) * stride < 0)
    ledger.refuse(`after clamps the index of ${name} short of its last element`);
  ledger.agree(`the stride of the ${kind}s of ${name}`, `${stride / 8} bytes`);
  if (Math.abs(stride) < storage.bits) ledger.refuse(`the ${kind}s of ${name} overlap`);
  for (let at = 0; at < Math.min(Math.max(length, 1), MOST_CLAIMED); at++)
    ledger.claim(subject(at), { ...storage, first: firstOf(at) });
  ledger.share(term, index.term);
  return true;
}

const MOST_CLAIMED = 64;
