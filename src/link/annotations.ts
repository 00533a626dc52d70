/**
 * Compares the annotations of each access in *after* with those of the accesses that it stands for in *before*. Where
 * it cannot tell which those are, it compares it with all that they may be.
 */
import type { Annotations } from "../core/annotations.js";
import { groupBy } from "../core/group-by.js";
import type { Code, Pair, Place, Reg, Stmt } from "../core/program.js";
import { isGlobalBlock, type Space } from "../core/resources.js";
import { childLists } from "../core/statements.js";
import { memoized } from "../nir/tree/memo.js";
import { recently } from "../nir/tree/recent.js";
import { interlockedAccesses, isOfInterlock } from "./interlocks.js";
import { Numbering } from "./numbering.js";
import { showingZeroSign, withPinnedZero } from "./zero-sign.js";

export interface Conflict {
  kind: "state" | "guarantee" | "promise";
  reason: string;
}

interface Access {
  kind: "load" | "store" | "atomic";
  place: Place;
  annotations: Annotations;
  line: number | undefined;
  /** Whether it is under a branch, in a loop, or after a jump. */
  isConditional: boolean;
  /** What a load gives, or a store writes. */
  value: Reg | undefined;
}

const isImageVariable = ({ id }: Space): boolean => id.kind === "variable" && id.role === "image";

/** Mesa takes buffers, images and atomic counters to lie apart. Undefined for what is not memory. */
function classOf(space: Space): "image" | "counter" | "buffer" | undefined {
  const { id, kind } = space;
  if (id.kind === "texels" || isImageVariable(space)) return "image";
  if (kind !== "memory") return undefined;
  return id.kind === "variable" && id.role === "counter" ? "counter" : "buffer";
}

const namesFor = (kind: Access["kind"]): ((family: string) => string) => memoized((family) => `${kind} ${family}`);
const GROUP_NAMES = { load: namesFor("load"), store: namesFor("store"), atomic: namesFor("atomic") };

/** The annotated accesses of one program. */
class Accesses {
  /** By kind and family, in program order. Only accesses of one group can stand for each other. */
  readonly groups = new Map<string, Access[]>();
  volatiles = 0;
  /** An image's texels count as its variable, if that is known. */
  private readonly written = new Set<Space>();
  private readonly read = new Set<Space>();
  /** By handle, the image variable that it is read from. */
  private readonly images = new Map<Reg, Space>();
  private hasFence = false;
  private hasJumped = false;

  private readonly interlocked: Map<Stmt, Annotations>;
  private showingZeroSign?: Set<Reg>;
  private withPinnedZero?: Set<Reg>;

  constructor(private readonly code: Code) {
    this.interlocked = interlockedAccesses(code);
    this.add(code.body, false);
  }

  private add(body: Stmt[], isNested: boolean): void {
    for (const stmt of body) {
      const { kind, line } = stmt;
      if (kind === "alu" && stmt.op === "assuming" && this.images.has(stmt.args[1]))
        this.images.set(stmt.dst, this.images.get(stmt.args[1])!);
      if (kind === "alu") continue;
      if (kind === "jump") this.hasJumped ||= stmt.type !== "break" && stmt.type !== "continue";
      if (kind === "opaque") this.hasFence ||= stmt.opacity.isFence && stmt.opacity.purity === "effect";
      for (const list of childLists(stmt)) this.add(list, isNested || kind !== "scope");
      if (kind !== "load" && kind !== "store" && kind !== "atomic") continue;
      const { place } = stmt;
      if (kind === "load" && isImageVariable(place.space)) this.images.set(stmt.dst, place.space);
      else if (kind !== "store") this.read.add(this.resourceAt(place));
      if (kind !== "load") this.written.add(this.resourceAt(place));
      const annotations = (this.interlocked.size > 0 && this.interlocked.get(stmt)) || stmt.annotations;
      if (!annotations) continue;
      if (annotations.guarantees.includes("volatile")) this.volatiles++;
      const key = GROUP_NAMES[kind](place.space.family);
      if (!this.groups.has(key)) this.groups.set(key, []);
      this.groups.get(key)!.push({
        kind,
        place,
        annotations,
        line,
        isConditional: isNested || this.hasJumped,
        value: kind === "load" ? stmt.dst : kind === "store" ? stmt.value : undefined,
      });
    }
  }

  private resourceAt({ space, keys }: Place): Space {
    return (space.id.kind === "texels" && this.images.get(keys[0])) || space;
  }

  /** Whether the shader itself shows that a promise holds of an access. */
  grounds(promise: string, { kind, place, annotations, isConditional, value }: Access): boolean {
    const space = this.resourceAt(place);
    const isRestricted =
      [...annotations.promises, ...annotations.implied].includes("restrict") && space.id.kind === "variable";
    const mayAlias = (each: Space): boolean =>
      each === space ||
      each === place.space ||
      (!isRestricted && classOf(space) !== undefined && classOf(each) === classOf(space));
    switch (promise) {
      case "readonly":
      case "reorderable":
        return !this.hasFence && ![...this.written].some(mayAlias);
      case "writeonly":
        return ![...this.read].some(mayAlias);
      case "restrict":
        return !this.hasFence && ![...this.written].some(classOf);
      case "speculatable":
        return !isConditional;
      case "no_signed_zero":
        if (value === undefined) return false;
        return kind === "load"
          ? !(this.showingZeroSign ??= showingZeroSign(this.code)).has(value)
          : this.code.widths[value] === 32 && !(this.withPinnedZero ??= withPinnedZero(this.code)).has(value);
      default:
        return false;
    }
  }
}

const accessesOf = recently((code: Code) => new Accesses(code));

/** The keys that pick a resource, as opposed to a vertex or a texel in it. */
function resourceKeys({ space, keys }: Place): number[] {
  if (space.family === "inputs" || space.family === "outputs") return [];
  return space.id.kind === "texels" || space.id.kind === "surface state" ? keys.slice(0, 1) : keys;
}

class Comparison {
  private readonly older: Accesses;
  private readonly newer: Accesses;
  private numbers: [number[], number[]] | undefined;

  constructor(private readonly code: Pair<Code>) {
    this.older = accessesOf(code.before);
    this.newer = accessesOf(code.after);
  }

  find(): Conflict | undefined {
    for (const [key, after] of this.newer.groups) {
      const before = this.older.groups.get(key) ?? [];
      if (this.areAlikeInOrder(before, after)) continue;
      // Most often no access conflicts with any other, and then it does not matter which stands for which.
      const conflict = this.anyAmong(before, after) && this.inGroup(before, after);
      if (conflict) return conflict;
    }
    const isMerged = this.newer.volatiles < this.older.volatiles;
    return isMerged ? { kind: "guarantee", reason: "after has fewer volatile accesses" } : undefined;
  }

  /** Whether the nth of each states the same, and is at the same constant place or states what all the others do. */
  private areAlikeInOrder(before: Access[], after: Access[]): boolean {
    if (before.length !== after.length || before.some((was, i) => was.annotations !== after[i].annotations))
      return false;
    const { before: older, after: newer } = this.code;
    const isSame = (a: Reg, b: Reg): boolean =>
      older.constants.has(a) && older.constants.get(a) === newer.constants.get(b);
    const isSamePlace = (a: Place, b: Place): boolean =>
      a.space.name === b.space.name &&
      isSame(a.address, b.address) &&
      a.keys.length === b.keys.length &&
      a.keys.every((key, i) => isSame(key, b.keys[i]));
    return (
      before.every(({ annotations }) => annotations === before[0].annotations) ||
      before.every(({ place }, i) => isSamePlace(place, after[i].place))
    );
  }

  private between(before: Access, after: Access): Conflict | undefined {
    const [was, is] = [before.annotations, after.annotations];
    if (was === is) return undefined;
    const what = (): string =>
      `the ${after.kind} of ${after.place.space.name}${after.line === undefined ? "" : ` at line ${after.line}`}`;
    for (const topic in was.state) {
      const [x, y = x] = [was.state[topic], is.state[topic]];
      // Handing on an output that nothing reads only costs time.
      if (topic === "no_varying" && y === "no") continue;
      if (x !== y) return { kind: "state", reason: `the ${topic} of ${what()} changed from ${x} to ${y}` };
    }
    // `global_atomic` has no access flags, and is coherent all the same.
    const losesFlags =
      after.kind === "atomic" && isGlobalBlock(before.place.space) && !isGlobalBlock(after.place.space);
    const isWaived = (guarantee: string): boolean =>
      isOfInterlock(guarantee) ? was.promises.includes("reorderable") : losesFlags && guarantee === "coherent";
    const lost = was.guarantees.find((guarantee) => !is.guarantees.includes(guarantee) && !isWaived(guarantee));
    if (lost) return { kind: "guarantee", reason: `${what()} is no longer ${lost}` };
    const added = is.promises.find(
      (promise) =>
        !was.promises.includes(promise) && !was.implied.includes(promise) && !this.newer.grounds(promise, after),
    );
    return added
      ? { kind: "promise", reason: `${what()} now promises ${added}, for which the shader gives no ground` }
      : undefined;
  }

  /** Any of `before` may stand for any of `after`. */
  private anyAmong(before: Access[], after: Access[]): Conflict | undefined {
    const kinds = new Map(before.map((access) => [access.annotations, access]));
    for (const is of after) {
      for (const was of kinds.values()) {
        const conflict = this.between(was, is);
        if (conflict) return conflict;
      }
    }
    return undefined;
  }

  /** Equally many correspond in order. */
  private inOrder(before: Access[], after: Access[]): Conflict | undefined {
    if (before.length !== after.length) return this.anyAmong(before, after);
    for (const [i, was] of before.entries()) {
      const conflict = this.between(was, after[i]);
      if (conflict) return conflict;
    }
    return undefined;
  }

  private numbersOf(side: 0 | 1, regs: number[]): number[] {
    if (!this.numbers) {
      const numbering = new Numbering();
      this.numbers = [numbering.of(this.code.before), numbering.of(this.code.after)];
    }
    return regs.map((reg) => this.numbers![side][reg]);
  }

  /**
   * Pairs the accesses by the numbers of some of their operands, and compares each pair of lists by `matched`. What is
   * left may stand for anything that its operands do not rule out.
   */
  private byOperands(
    before: Access[],
    after: Access[],
    operandsOf: (place: Place) => number[],
    matched: (before: Access[], after: Access[]) => Conflict | undefined,
  ): Conflict | undefined {
    const sides = [before, after];
    const numbersOf = (side: 0 | 1, { place }: Access): number[] => this.numbersOf(side, operandsOf(place));
    const keyOf = (side: 0 | 1, access: Access): string => `${access.place.space.name} ${numbersOf(side, access)}`;
    const groups = [groupBy(before, (it) => keyOf(0, it)), groupBy(after, (it) => keyOf(1, it))];
    for (const [key, older] of groups[0]) {
      const conflict = groups[1].has(key) ? matched(older, groups[1].get(key)!) : undefined;
      if (conflict) return conflict;
    }
    const [lost, gained] = ([0, 1] as const).map((side) =>
      sides[side].filter((it) => !groups[1 - side].has(keyOf(side, it))),
    );
    if (lost.length === gained.length) return this.inOrder(lost, gained);

    const isFixed = (side: 0 | 1, access: Access): boolean => numbersOf(side, access).every((number) => number < 0);
    const spaces = sides.map((side) => new Set(side.map(({ place }) => place.space.name)));
    const isRenamed = (side: 0 | 1, { place }: Access): boolean => !spaces[1 - side].has(place.space.name);
    const inSpacesOf = (some: Access[], all: Access[]): Access[] => {
      const names = new Set(some.map(({ place }) => place.space.name));
      return all.filter(({ place }) => names.has(place.space.name));
    };
    const [computed, newlyComputed] = [lost.filter((it) => !isFixed(0, it)), gained.filter((it) => !isFixed(1, it))];
    const stillComputed = before.filter((it) => !isFixed(0, it));
    return (
      this.anyAmong(computed, inSpacesOf(computed, after)) ??
      this.anyAmong(inSpacesOf(newlyComputed, before), newlyComputed) ??
      this.anyAmong(inSpacesOf(gained, stillComputed), gained) ??
      this.anyAmong(
        lost.filter((it) => isRenamed(0, it)),
        gained,
      ) ??
      this.anyAmong(
        lost,
        gained.filter((it) => isRenamed(1, it)),
      )
    );
  }

  private inGroup(before: Access[], after: Access[]): Conflict | undefined {
    return this.byOperands(before, after, resourceKeys, (older, newer) =>
      this.byOperands(
        older,
        newer,
        ({ address }) => [address],
        (a, b) => this.inOrder(a, b),
      ),
    );
  }
}

export function annotationConflict(code: Pair<Code>): Conflict | undefined {
  return new Comparison(code).find();
}
