/** The argument registers, and the tables that they point to. */
import type { Descriptor, Storage } from "../../lower/placer.js";
import { added, constantOf, sumOf, widthOfMask, ZERO, type Sum } from "../../nir/edit/term-forms.js";
import { indicesOf, numberIndex, type Term } from "../../nir/edit/terms.js";

const REGISTERS = new Map([
  ["load_scalar_arg_amd", "scalar argument"],
  ["load_vector_arg_amd", "vector argument"],
  ["load_ttmp_register_amd", "trap register"],
]);

export const readsArguments = (operations: ReadonlySet<string>): boolean =>
  [...REGISTERS.keys()].some((name) => operations.has(name));

export function registerOf(term: Term): Storage | undefined {
  const kind = REGISTERS.get(term.op);
  const { bits } = term.def;
  return kind ? { home: `${kind} ${numberIndex(term, "base")}`, first: term.component * bits, bits } : undefined;
}

/** The low word of a pointer whose high word is constant or lies beside it. */
function lowWordOf({ op, operands }: Term): Term | undefined {
  if (op !== "pack_64_2x32_split" && op !== "pack_64_2x32") return undefined;
  const [low, high] = operands.flat();
  const isNext = high.instr === low.instr && high.component === low.component + 1;
  return high.value !== undefined || isNext ? low : undefined;
}

/** All 32-bit pointers share it. A descriptor holds only 16 bits of it. */
const highWord = (high: number): Record<string, string> => ({
  "the high word of an address": `0x${(high & 0xffff).toString(16)}`,
});

/** The value that is clamped, and the most that it can be. */
function clampOf({ op, args }: Term): [index: Term, most: number] | undefined {
  const most = constantOf(args.at(-1));
  if (most === undefined) return undefined;
  if (op === "umin" || (op === "iand" && widthOfMask(most) !== undefined)) return [args[0], most];
  const [condition, index] = args;
  const isLeast = op === "bcsel" && condition.op === "uge" && constantOf(condition.args[0]) === most;
  return isLeast && condition.args[1] === index ? [index, most] : undefined;
}

/** A sum in which pointers are their low words, and clamps of constants are worked out. */
function addressOf(sum: Sum): Sum {
  return sum.parts.reduce<Sum>(
    (all, [term, factor]) => {
      const [low, clamp] = [lowWordOf(term), clampOf(term)];
      const inner = clamp && sumOf(clamp[0]);
      const isUnclamped = inner?.parts.length === 0 && inner.constant >= 0 && inner.constant <= clamp![1];
      return added(all, low ? sumOf(low) : isUnclamped ? inner : { ...ZERO, parts: [[term, 1]] }, factor);
    },
    { constant: sum.constant, parts: [] },
  );
}

/** What lies at an address, which is a pointer from the driver, a constant, and perhaps a multiple of an index. */
export function atAddress(sum: Sum, bits: number): Descriptor | undefined {
  const { constant, parts } = addressOf(sum);
  const pointer = parts.find(([term, factor]) => factor === 1 && storageOf(term)?.home.includes("scalar"));
  const others = parts.filter((part) => part !== pointer);
  if (!pointer || others.length > 1) return undefined;
  const { home, first } = storageOf(pointer[0])!;
  const table = { home: `the table at ${first ? `word ${first / 32} of ` : ""}${home}`, first: 8 * constant, bits };
  if (others.length === 0) return table;
  const [[term, factor]] = others;
  const clamp = clampOf(term);
  if (!clamp) return { ...table, index: { term, stride: 8 * factor } };
  const inner = added(ZERO, sumOf(clamp[0]), 8 * factor);
  if (inner.parts.length !== 1) return undefined;
  const [[index, stride]] = inner.parts;
  const last = table.first + 8 * factor * clamp[1];
  return { ...table, first: table.first + inner.constant, index: { term: index, stride, last } };
}

const TABLE_LOADS = new Set(["load_global", "load_global_amd", "load_smem_amd"]);

/** Where a component of a load from one of the driver's tables lies. */
export function tableEntryOf(term: Term): Descriptor | undefined {
  const isConstant = term.op === "load_smem_amd" || indicesOf(term).access?.includes("readonly");
  if (!TABLE_LOADS.has(term.op) || !isConstant) return undefined;
  const { bits } = term.def;
  const start = { ...ZERO, constant: numberIndex(term, "base") + (term.component * bits) / 8 };
  const address = term.args.reduce<Sum>((sum, operand) => added(sum, sumOf(operand)), start);
  const high = constantOf(address.parts.find(([part]) => lowWordOf(part))?.[0].operands.flat()[1]);
  const entry = atAddress(address, bits);
  if (!entry || entry.first % Math.min(bits, 32) !== 0) return undefined;
  return high === undefined ? entry : { ...entry, details: highWord(high) };
}

export function storageOf(term: Term): Storage | undefined {
  const entry = tableEntryOf(term);
  return entry ? (entry.index ? undefined : entry) : registerOf(term);
}

const isUniform = (storage: Storage | undefined): boolean =>
  storage !== undefined && !storage.home.startsWith("vector");

/** Drivers clear bits of an image's word 6 to turn compression off, and of a sampler's word 0 to change its filter. */
function withoutWorkaround(word: Term, position: number, count: number): Term {
  if (word.op !== "iand" || position !== (count === 8 ? 6 : 0)) return word;
  const [kept, mask] = word.args;
  return mask.value !== undefined || tableEntryOf(mask) ? withoutWorkaround(kept, position, count) : word;
}

/** Drivers put a descriptor together in the shader when all but its address is known. */
function builtDescriptor([address, ...rest]: readonly Term[]): Descriptor | undefined {
  if (rest.length !== 3 || rest.some(({ value }) => value === undefined)) return undefined;
  const start = atAddress(sumOf(address), 32);
  const [high, bytes, format] = rest.map((word) => constantOf(word)!);
  const details = { ...highWord(high), "the last word of a buffer's descriptor": `0x${format.toString(16)}` };
  return start && { ...start, bytes, details };
}

/** Of a descriptor in its table, in bits. */
const ALIGNMENT = 128;

export function descriptorOf(given: readonly Term[]): Descriptor | undefined {
  // The back end itself loads a descriptor that may differ between lanes, so the operand is its address.
  if (given.length === 1) return given[0].def.bits === 32 ? atAddress(sumOf(given[0]), 128) : undefined;
  if (given.length !== 4 && given.length !== 8) return undefined;
  const bits = 32 * given.length;
  const words = given.map((word, i) => withoutWorkaround(word, i, given.length));
  const [first] = words;
  if (!words.every(({ instr, component }, i) => instr === first.instr && component === first.component + i))
    return builtDescriptor(words);
  const start = tableEntryOf(first) ?? registerOf(first);
  return start && isUniform(start) && start.first % ALIGNMENT === 0 ? { ...start, bits } : undefined;
}

/** The descriptor that has `after` where the query `before` has its word. */
export function descriptorWith(before: Term, after: Term): Descriptor | undefined {
  if (!before.op.endsWith("descriptor_amd") || before.operands.length === 0) return undefined;
  const { component, def } = before;
  const word = withoutWorkaround(after, component, def.components);
  const start: Descriptor | undefined = tableEntryOf(word) ?? registerOf(word);
  if (!start || !isUniform(start) || word.component !== component) return undefined;
  const { index } = start;
  const shift = 32 * component;
  const moved = index?.last === undefined ? index : { ...index, last: index.last - shift };
  return { ...start, first: start.first - shift, bits: 32 * def.components, index: moved };
}
