import { isUndefined } from "../core/primitives/doubt.js";
import type { Event, Tracer } from "../explain/trace.js";
import { align, isInstr, outlineOf, type Item } from "../nir/diff/align.js";
import { implsOf } from "../nir/edit/rewrite.js";
import { blocksOf, defOf, forEachNode, usesOf } from "../nir/tree/traverse.js";
import type { Instr, Loop, Node, Shader, ValueId } from "../nir/tree/types.js";
import { intrinsicOp } from "../targets/index.js";
import { itemsOf, tagOf, type Edit, type Tag } from "./edits.js";
import { hasEffect } from "./tidy.js";

export type Shaders = [before: Shader, after: Shader];

/** Edits that are made together or not at all. */
export type Move = [Tag, Edit][];

const DROP: Edit = { kind: "drop" };

const holdsEffects = (nodes: Node[]): boolean => blocksOf(nodes).some(({ instrs }) => instrs.some(hasEffect));

function innermostLoops(body: Node[]): Map<Item, Loop> {
  const loops = new Map<Item, Loop>();
  forEachNode(body, (loop) => {
    if (loop.kind !== "loop") return;
    forEachNode([...loop.body, ...(loop.continuing ?? [])], (node) => {
      for (const item of node.kind === "block" ? node.instrs : [node]) loops.set(item, loop);
    });
  });
  return loops;
}

/** Proposes ways to make a pair smaller, from what its sides have in common and what they did on the witness. */
export class Moves {
  private readonly twins: [before: Item, after: Item][];
  private readonly twinOf: Map<Item, Item>;
  private readonly operands = new Map<Item, (Instr | undefined)[]>();
  private readonly users = new Map<Item | undefined, Item[]>();
  private readonly runs = new Map<Item, Event[]>();

  constructor(
    private readonly shaders: Shaders,
    private readonly tracers: Tracer[],
  ) {
    const alignment = align(...shaders);
    const twins = itemsOf(shaders[1]).flatMap((is): [Item, Item][] =>
      alignment.has(is) ? [[alignment.get(is) as Item, is]] : [],
    );
    this.twinOf = new Map([...twins, ...twins.map(([was, is]): [Item, Item] => [is, was])]);
    for (const { body } of shaders.flatMap(implsOf)) {
      const instrs = blocksOf(body).flatMap((block) => block.instrs);
      const definitions = new Map(instrs.map((instr) => [defOf(instr)?.id, instr]));
      const note = (item: Item, uses: ValueId[]): void => {
        const operands = uses.map((id) => definitions.get(id));
        this.operands.set(item, operands);
        for (const operand of operands) append(this.users, operand, item);
      };
      for (const instr of instrs) note(instr, usesOf(instr));
      forEachNode(body, (node) => void (node.kind === "if" && note(node, [node.condition])));
    }
    for (const { events } of tracers.flatMap(({ lanes }) => [...lanes.values()]))
      for (const event of events) append(this.runs, event.item, event);
    // One copy of an unrolled loop's body reads like the original, but editing the two is not editing both sides alike.
    const loops = new Map(shaders.flatMap(implsOf).flatMap(({ body }) => [...innermostLoops(body)]));
    const rounds = new Map<Loop | undefined, number>();
    for (const [item, loop] of loops) rounds.set(loop, Math.max(rounds.get(loop) ?? 0, this.runsOf(item).length));
    this.twins = twins.filter(([was, is]) => {
      const [older, newer] = [loops.get(was), loops.get(is)];
      const inOneLoop =
        (older && this.twinOf.get(older)) === newer && !older === !newer && rounds.get(older) === rounds.get(newer);
      return inOneLoop && this.runsOf(was).length === this.runsOf(is).length;
    });
  }

  /** These items, what they read and so on for a few steps, and the twins of all those. */
  around(tags: Tag[], steps: number): Set<Tag> {
    let found = new Set<Item>(this.shaders.flatMap(itemsOf).filter((item) => tags.includes(tagOf(item))));
    for (let step = 0; step < steps; step++)
      found = new Set(
        [...found].flatMap((item) => [item, ...(this.operands.get(item) ?? []).flatMap((it) => it ?? [])]),
      );
    return new Set([...found].flatMap((item) => [item, this.twinOf.get(item) ?? item]).map(tagOf));
  }

  /** For each of these stores, the next to the same variable: the one that a pass took to overwrite it. */
  overwriting(tags: Tag[]): Tag[] {
    return this.shaders.flatMap((shader) => {
      const stores = itemsOf(shader).filter((item) => item.kind === "intrinsic" && !item.def && this.rootOf(item));
      return stores.flatMap((store, i) => {
        const isAlike = (other: Item): boolean => this.rootOf(other)?.name === this.rootOf(store)?.name;
        const next = tags.includes(tagOf(store)) && stores.slice(i + 1).find(isAlike);
        return next ? [tagOf(next)] : [];
      });
    });
  }

  /** Drops a store, a kill, a call or a loop that both sides have. */
  sharedEffects(): Move[] {
    return this.twins
      .filter(
        ([was, is]) =>
          was.kind === "loop" || (isInstr(was) && was.kind !== "jump" && hasEffect(was) && this.areAlike(was, is)),
      )
      .map((twins) => twins.map((item) => [tagOf(item), DROP]));
  }

  /** Keeps only the arm that both sides took, of the `if`s whose other arm has effects, or has none. */
  sharedBranches(losesEffects: boolean): Move[] {
    return this.twins.flatMap(([was, is]): Move[] => {
      if (was.kind !== "if" || is.kind !== "if") return [];
      const outcomes = new Set(
        [was, is].flatMap((item) => this.runsOf(item).map(({ values }) => Boolean(values[0]?.bits))),
      );
      const [arm, other] = outcomes.has(true) ? (["then", "else"] as const) : (["else", "then"] as const);
      if (outcomes.size > 1 || [was, is].some((item) => holdsEffects(item[other])) !== losesEffects) return [];
      return [[was, is].map((item): Move[0] => [tagOf(item), { kind: "arm", arm }])];
    });
  }

  /** Replaces by a constant what gave one value throughout, on both sides. A plain read of an input stays. */
  sharedConstants(): Move[] {
    return this.twins.flatMap(([was, is]): Move[] => {
      const [def, other] = [was, is].map((item) => (isInstr(item) ? defOf(item) : undefined));
      if (!def || def.bits !== other?.bits || def.components !== other.components) return [];
      if ([was, is].some((item) => this.isLeaf(item as Instr) || hasEffect(item as Instr))) return [];
      const events = [was, is].flatMap((item) => this.runsOf(item));
      const seen = Array.from({ length: def.components }, (_, i) => [
        ...new Set(
          events.flatMap(({ values: { [i]: value } }) =>
            value && !isUndefined(value.doubt) ? [BigInt(value.bits)] : [],
          ),
        ),
      ]);
      if (seen.some((values) => values.length > 1)) return [];
      const values = seen.map(([value = 0n]) => value);
      return [[was, is].map((item): Move[0] => [tagOf(item), { kind: "constant", values }])];
    });
  }

  /** Bypasses an operation that plays the same part on both sides. */
  sharedOperands(index: number): Move[] {
    return this.twins.flatMap(([was, is]): Move[] => {
      if (was.kind !== "alu" || !this.areAlike(was, is) || !this.haveTwinUsers(was, is)) return [];
      const operand = this.operands.get(was)?.[index];
      const fits =
        operand && defOf(operand)?.bits === was.def.bits && was.srcs[index].swizzle.length === was.def.components;
      return fits ? [[was, is].map((item): Move[0] => [tagOf(item), { kind: "operand", index }])] : [];
    });
  }

  /** Drops all of one side's stores to an output. */
  outputs(side: 0 | 1): Move[] {
    const byOutput = new Map<string, Move>();
    for (const item of itemsOf(this.shaders[side])) {
      const output = item.kind === "intrinsic" && !item.def && this.outputOf(item);
      if (output) append(byOutput, output, [tagOf(item), DROP]);
    }
    return [...byOutput.values()];
  }

  /** Bypasses the moves that only one side has. That changes nothing, whichever side it is. */
  loneMoves(): Move[] {
    return this.shaders
      .flatMap(itemsOf)
      .filter((item) => item.kind === "alu" && item.op === "mov" && !this.twinOf.has(item))
      .map((item) => [[tagOf(item), { kind: "operand", index: 0 }]]);
  }

  /** Keeps the one arm that can run, of an `if` that only one side has and whose condition is a constant. */
  loneBranches(): Move[] {
    // In a function, a condition may be constant for one caller only.
    if (this.shaders.some((shader) => implsOf(shader).length > 1)) return [];
    const twinned = new Set(this.twins.flat());
    return this.shaders.flatMap(itemsOf).flatMap((item): Move[] => {
      const [run] = item.kind === "if" && !twinned.has(item) ? this.runsOf(item) : [];
      const isKnown =
        run &&
        this.tracers.some(({ lanes, program }) => lanes.has(run.lane.lane) && program.constants.has(run.registers[0]));
      return isKnown ? [[[tagOf(item), { kind: "arm", arm: run.values[0]?.bits ? "then" : "else" }]]] : [];
    });
  }

  /** Edits of one side alone, which must be shown to leave its behaviour as it is. */
  alone(side: 0 | 1): Move[] {
    return itemsOf(this.shaders[side]).flatMap((item): Move[] => {
      if (item.kind !== "if")
        return item.kind === "loop" || (item.kind !== "jump" && hasEffect(item)) ? [[[tagOf(item), DROP]]] : [];
      const outcomes = new Set(this.runsOf(item).map(({ values }) => Boolean(values[0]?.bits)));
      return outcomes.size > 1 ? [] : [[[tagOf(item), { kind: "arm", arm: outcomes.has(true) ? "then" : "else" }]]];
    });
  }

  private outputOf(instr: Extract<Instr, { kind: "intrinsic" }>): string | undefined {
    const { io, component = 0, wrmask } = instr.indices;
    if (intrinsicOp(instr.name)?.meaning.action === "store output") return `${io} ${component} ${wrmask}`;
    const root = this.rootOf(instr);
    return root?.mode === "shader_out" ? root.name : undefined;
  }

  /** The variable that an access is to. */
  private rootOf(item: Item): { name: string; mode: string } | undefined {
    const pointer = this.operands.get(item)?.[0];
    if (pointer?.kind !== "deref") return undefined;
    return pointer.step.kind === "var" ? { name: pointer.step.name, mode: pointer.mode } : this.rootOf(pointer);
  }

  private runsOf(item: Item): Event[] {
    return this.runs.get(item) ?? [];
  }

  private isLeaf(instr: Instr): boolean {
    if (instr.kind === "const" || instr.kind === "deref" || instr.kind === "undef") return true;
    const isFixed = (operand?: Instr): boolean =>
      operand?.kind === "const" ||
      (operand?.kind === "deref" &&
        operand.mode !== "function_temp" &&
        operand.mode !== "shader_temp" &&
        (this.operands.get(operand) ?? []).every(isFixed));
    return instr.kind === "intrinsic" && instr.name !== "load_reg" && (this.operands.get(instr) ?? []).every(isFixed);
  }

  private areAlike(was: Instr, is: Item): boolean {
    return isInstr(is) && outlineOf(was) === outlineOf(is);
  }

  private haveTwinUsers(was: Item, is: Item): boolean {
    const [older, newer] = [was, is].map((item) => this.users.get(item) ?? []);
    return older.length === newer.length && older.every((user) => newer.includes(this.twinOf.get(user) as Item));
  }
}

function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
