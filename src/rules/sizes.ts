/** The bit sizes at which a rule can match. */
import { FORMATS } from "../core/primitives/float-format.js";
import { groupBy } from "../core/group-by.js";
import type { Operand } from "../nir/spec/alu/op.js";
import { isUnsizedConversion, partsOf, signatureOf, type Pattern, type Rule, type Tree } from "./rule.js";

/** A size for every part of the search and the replacement. */
export type Sizes = ReadonlyMap<Pattern, number>;

const ALL = [1, 8, 16, 32, 64];
const BY_TYPE: Partial<Record<Operand["type"], number[]>> = { float: [16, 32, 64], bool: [1, 8, 16, 32] };

/** Mesa's front ends do no arithmetic on one bit, so only these are taken to meet an integer of that size unasked. */
const LOGICAL = /^(iand|ior|ixor|inot|ieq|ine|bcsel|mov|vec\d+|ball_iequal\d+|bany_inequal\d+)$/;

/** Parts that must have one size, and the sizes that it may be. */
interface Class {
  parts: Pattern[];
  sizes: number[];
  hasArithmetic: boolean;
}

class Classes {
  readonly of = new Map<Pattern, Class>();

  constructor(
    private readonly tree: Tree,
    roots: Pattern[],
  ) {
    const parts = roots.flatMap(partsOf);
    for (const part of parts) this.of.set(part, { parts: [part], sizes: ALL, hasArithmetic: false });
    for (const part of parts) this.constrain(part);
    const variables = parts.filter((part) => part.kind === "variable");
    for (const uses of groupBy(variables, ({ name }) => name).values()) this.join(uses);
    this.join(roots);
  }

  private limit(part: Pattern, sizes: number[]): void {
    const own = this.of.get(part)!;
    own.sizes = own.sizes.filter((size) => sizes.includes(size));
  }

  private join([first, ...others]: Pattern[]): void {
    for (const other of others) {
      const [kept, merged] = [this.of.get(first)!, this.of.get(other)!];
      if (kept === merged) continue;
      this.limit(first, merged.sizes);
      kept.hasArithmetic ||= merged.hasArithmetic;
      kept.parts.push(...merged.parts);
      for (const part of merged.parts) this.of.set(part, kept);
    }
  }

  private constrain(part: Pattern): void {
    if (part.kind === "constant") return this.limit(part, part.type === "bool" ? [1] : (BY_TYPE[part.type] ?? ALL));
    if (part.bits) this.limit(part, [part.bits]);
    if (part.kind === "variable") return;
    const { srcs, dest } = signatureOf(this.tree, part.opcode)!;
    const unsized: Pattern[] = [];
    [...srcs, dest].forEach(({ type, bits }, i) => {
      const operand = part.args[i] ?? part;
      this.limit(operand, bits ? [bits] : (BY_TYPE[type] ?? ALL));
      if (bits) return;
      unsized.push(operand);
      this.of.get(operand)!.hasArithmetic ||= type !== "bool" && !LOGICAL.test(part.opcode);
    });
    if (!isUnsizedConversion(part.opcode)) this.join(unsized);
  }
}

/** A boolean in a search matches only one bit, and a float only a size that holds it exactly. */
export function canMatch(part: Pattern, size: number): boolean {
  if (part.kind !== "constant") return true;
  return part.type === "float" ? FORMATS[size]?.round(part.value) === part.value : part.type === "int" || size === 1;
}

/** The smallest first. Undefined if no size suits both sides, which Mesa's build rejects too. */
export function sizesOf({ search, replace }: Rule, tree: Tree): Sizes[] | undefined {
  if ([...new Classes(tree, [search]).of.values()].some(({ sizes }) => sizes.length === 0)) return [];
  const searched = new Set(partsOf(search));
  let assignments: [Pattern, number][][] = [[]];
  for (const { parts, sizes, hasArithmetic } of new Set(new Classes(tree, [search, replace]).of.values())) {
    if (sizes.length === 0) return undefined;
    const matched = parts.filter((part) => searched.has(part));
    const usual = hasArithmetic && sizes.length > 1 ? sizes.filter((size) => size > 1) : sizes;
    if (matched.length === 0 && usual.length > 1) return undefined;
    const possible = usual.filter((size) => matched.every((part) => canMatch(part, size)));
    assignments = assignments.flatMap((others) =>
      possible.map((size) => [...others, ...parts.map((part): [Pattern, number] => [part, size])]),
    );
  }
  return assignments.map((entries) => new Map(entries));
}
