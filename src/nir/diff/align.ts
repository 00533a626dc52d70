import { diffArrays } from "diff/lib/diff/array.js";
import { formatType } from "../tree/glsl-type.js";
import { defOf, usesOf } from "../tree/traverse.js";
import type { Block, If, Instr, Loop, Node, Shader, ValueId } from "../tree/types.js";

export type Item = Instr | Node;

/** For each instruction, block, `if` and loop of *after* that has one, its counterpart in *before*. */
export type Alignment = Map<Item, Item>;

/** A line of a function. Its keys go from the most telling to the least; equal keys of one level may be paired. */
interface Token {
  item: Item;
  keys: string[];
}

/** Beyond this many edits, a stretch is treated as rewritten. It bounds the work without looking at a clock. */
const MAX_EDITS = 3000;
const LEVELS = 4;

/** Mesa tells equal names apart with a suffix that changes from dump to dump. */
export const withoutSuffix = (name: string): string => name.replace(/[@#]\d+$/, "");

export function operationOf(instr: Instr): string {
  if (instr.kind === "alu" || instr.kind === "tex") return instr.op;
  if (instr.kind === "intrinsic") return instr.name;
  if (instr.kind === "deref") return `deref_${instr.step.kind}`;
  return instr.kind === "jump" ? instr.type : instr.kind;
}

/** All of an instruction but the numbers of its values and blocks. */
export function outlineOf(instr: Instr): string {
  const def = defOf(instr);
  return `${def?.bits}x${def?.components} ${operationOf(instr)} ${detailsOf(instr)}`;
}

function detailsOf(instr: Instr): string {
  switch (instr.kind) {
    case "const":
      return instr.values.join();
    case "alu":
      return `${instr.flags.join()} ${instr.srcs.map(({ swizzle }) => swizzle.join()).join(" ")}`;
    case "deref": {
      const { step, mode, type } = instr;
      const index = "index" in step && "literal" in step.index && step.index;
      const rest = step.kind === "var" ? withoutSuffix(step.name) : JSON.stringify({ ...step, parent: 0, index });
      return `${mode} ${formatType(type)} ${rest}`;
    }
    case "intrinsic":
      return JSON.stringify(instr.indices);
    case "tex":
      return JSON.stringify({ ...instr, def: 0, line: 0, srcs: instr.srcs.map(({ role }) => role) });
    case "call":
      return instr.callee;
    default:
      return "";
  }
}

/** `intern` is shared by both sides, so that equal expressions get equal short names. */
function tokensOf(body: Node[], intern: (text: string) => string): Token[] {
  const tokens: Token[] = [];
  const [expressions, outlines] = [new Map<ValueId, string>(), new Map<ValueId, string>()];
  const fixed = (word: string, item: Item): void => void tokens.push({ item, keys: new Array(LEVELS).fill(word) });

  const addBlock = (block: Block, role: string): void => {
    fixed(`block ${role}`, block);
    for (const instr of block.instrs) {
      const [outline, def] = [intern(outlineOf(instr)), defOf(instr)];
      const uses = instr.kind === "phi" ? [] : usesOf(instr);
      const [expression, near] = [expressions, outlines].map((of) => `${outline}(${uses.map((id) => of.get(id))})`);
      tokens.push({ item: instr, keys: [expression, near, outline, operationOf(instr)] });
      if (!def) continue;
      expressions.set(def.id, intern(expression));
      outlines.set(def.id, outline);
    }
  };
  const addIf = (node: If): void => {
    const keys = [`if ${expressions.get(node.condition)}`, `if ${outlines.get(node.condition)}`, "if", "if"];
    tokens.push({ item: node, keys });
    addNodes(node.then, "then");
    addNodes(node.else, "else");
  };
  const addLoop = (node: Loop): void => {
    fixed("loop", node);
    addNodes(node.body, "body");
    addNodes(node.continuing ?? [], "continue");
  };
  const addNodes = (nodes: Node[], role: string): void =>
    nodes.forEach((node, i) => {
      if (node.kind === "block") addBlock(node, i === 0 ? role : `after ${nodes[i - 1].kind}`);
      else if (node.kind === "if") addIf(node);
      else addLoop(node);
    });
  addNodes(body, "entry");
  return tokens;
}

/** The positions of a longest common subsequence. */
export function commonPositions<T>(before: T[], after: T[]): [before: number, after: number][] {
  // What only one side has cannot be paired, and leaving it out keeps a rewritten shader cheap.
  const shared = (own: T[], other: Set<T>): number[] => own.flatMap((key, i) => (other.has(key) ? [i] : []));
  const [older, newer] = [shared(before, new Set(after)), shared(after, new Set(before))];
  const keys = [older.map((i) => before[i]), newer.map((i) => after[i])];
  const pairs: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(keys[0], keys[1], { maxEditLength: MAX_EDITS }) ?? []) {
    for (let n = 0; !added && !removed && n < count; n++) pairs.push([older[i + n], newer[j + n]]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return pairs;
}

/** Pairs what agrees at one level, and then, in each gap between those pairs, what agrees at the next. */
function pairInOrder(before: Token[], after: Token[], level: number, alignment: Alignment): void {
  if (level === LEVELS || before.length === 0 || after.length === 0) return;
  const [older, newer] = [before, after].map((tokens) => tokens.map(({ keys }) => keys[level]));
  const positions = commonPositions(older, newer);
  const paired = new Set(positions.flatMap(([i, j]) => [before[i], after[j]]));
  for (const [i, j] of positions) alignment.set(after[j].item, before[i].item);
  if (level === 0) pairMoved(before, after, paired, alignment);
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...positions, [before.length, after.length]]) {
    const gaps = [before.slice(i, nextI), after.slice(j, nextJ)].map((gap) => gap.filter((it) => !paired.has(it)));
    pairInOrder(gaps[0], gaps[1], level + 1, alignment);
    [i, j] = [nextI + 1, nextJ + 1];
  }
}

/** Pairs the instructions that compute the same expression in another place. */
function pairMoved(before: Token[], after: Token[], paired: Set<Token>, alignment: Alignment): void {
  const isFree = (token: Token): boolean => isInstr(token.item) && !paired.has(token);
  const waiting = new Map<string, Token[]>();
  for (const token of before.filter(isFree).reverse()) {
    if (!waiting.has(token.keys[0])) waiting.set(token.keys[0], []);
    waiting.get(token.keys[0])?.push(token);
  }
  for (const token of after.filter(isFree)) {
    const twin = waiting.get(token.keys[0])?.pop();
    if (!twin) continue;
    alignment.set(token.item, twin.item);
    paired.add(token).add(twin);
  }
}

export const isInstr = (item: Item): item is Instr =>
  item.kind !== "block" && item.kind !== "if" && item.kind !== "loop";

function alignBodies(before: Node[], after: Node[], alignment: Alignment): void {
  const names = new Map<string, string>();
  const intern = (text: string): string => names.get(text) ?? (names.set(text, `#${names.size}`).get(text) as string);
  const [older, newer] = [tokensOf(before, intern), tokensOf(after, intern)];
  pairInOrder(older, newer, 0, alignment);

  const taken = new Set(alignment.values());
  const pair = (was: Item | undefined, is: Item | undefined): void => {
    if (!was || !is || taken.has(was) || alignment.has(is)) return;
    alignment.set(is, was);
    taken.add(was);
  };

  // An instruction that took another's place as an operand. Going backwards follows a chain of them.
  const [oldDefs, newDefs] = [older, newer].map(
    (tokens) => new Map(tokens.flatMap(({ item }) => (isInstr(item) ? [[defOf(item)?.id, item] as const] : []))),
  );
  const operands = (item?: Item): ValueId[] =>
    item?.kind === "if" ? [item.condition] : item && isInstr(item) ? usesOf(item) : [];
  for (const { item } of newer.toReversed()) {
    const [was, is] = [operands(alignment.get(item)), operands(item)];
    if (was.length === is.length) is.forEach((id, i) => pair(oldDefs.get(was[i]), newDefs.get(id)));
  }
}

/** Finds what stayed, moved or was replaced in place. It goes by looks alone and says nothing about meaning. */
export function align(before: Shader, after: Shader): Alignment {
  const alignment: Alignment = new Map();
  for (const { name, impl } of after.functions) {
    const older = before.functions.find((func) => func.name === name && func.impl)?.impl;
    if (impl && older) alignBodies(older.body, impl.body, alignment);
  }
  return alignment;
}
