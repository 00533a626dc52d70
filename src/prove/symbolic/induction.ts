import type { Graph, Term } from "../terms/graph.js";
import { or } from "../terms/logic.js";
import { differingSlots, getSlot, withSlot } from "./slots.js";
import { backing, type Contents, type Storage } from "./storage.js";
import type { Carried, Iteration } from "./trace.js";
import type { Value } from "./value.js";

/**
 * Loops are matched by guessing and checking. The first guess is that nothing changes from one iteration to the next.
 * What does change is then guessed to equal everything else, in either program, that starts from the same value. Each
 * evaluation refutes guesses, until those that are left are shown to hold again at the end of an arbitrary iteration.
 */

/** By slot, the class of each part that is known to change. */
export type Guess = Map<number, Partial<Record<keyof Value, number>>>;

/** Whether two terms are equal wherever a condition holds. It may say no when they are. */
export type Equality = (given: Term, a: Term, b: Term) => boolean;

const PARTS = ["bits", "defined"] as const;

/** Stands for every address at once: nothing is ever assumed about it. */
export const anyAddress = (g: Graph): Term => g.unknown("any address", 32);

/** One loop of one program, under a guess. */
export class Hypothesis {
  /** What the lane holds at the top of an arbitrary iteration. */
  readonly top: Contents;

  constructor(
    private readonly g: Graph,
    private readonly storage: Storage,
    private readonly guess: Guess,
    private readonly entry: Contents,
    loop: number,
  ) {
    let top = entry;
    for (const [slot, classes] of guess) {
      if (this.isCovered(slot)) continue;
      const first = this.sample(entry, slot);
      const part = (name: keyof Value, args: Term[]): Term =>
        g.unknown(`loop ${loop} class ${classes[name]} from ${first[name].id}`, first[name].width, args);
      const role = storage.roles[slot];
      if (role.kind === "backing") {
        const filling = backing(0, (address) => ({
          bits: part("bits", [address]),
          defined: part("defined", [address]),
        }));
        top = storage.refill(top, role.area, filling);
      } else {
        const [bits, defined] = PARTS.map((name) => (name in classes ? part(name, []) : first[name]));
        top = withSlot(top, slot, { bits, defined });
      }
    }
    this.top = top;
  }

  /** Adds to the guess whatever an iteration that ends in `bottom` changes, and says whether there was anything. */
  widen(bottom: Contents, round: number, same: (a: Term, b: Term) => boolean): boolean {
    const { guess, storage } = this;
    let widened = false;
    for (const slot of differingSlots(this.top, bottom)) {
      if (this.isCovered(slot) || this.isLocal(slot)) continue;
      const classes = guess.get(slot) ?? {};
      for (const name of PARTS) {
        if (name in classes) continue;
        const isArray = storage.roles[slot].kind === "backing";
        if (!isArray && same(storage.read(this.top, slot)[name], storage.read(bottom, slot)[name])) continue;
        classes[name] = -round;
        guess.set(slot, classes);
        widened = true;
      }
    }
    return widened;
  }

  /** To be asked before the guess is widened. */
  carried(bottom: Contents): Carried[] {
    return [...this.guess].flatMap(([slot, classes]) => {
      if (this.isCovered(slot)) return [];
      const [top, next] = [this.sample(this.top, slot), this.sample(bottom, slot)];
      return PARTS.filter((name) => name in classes).map((name) => ({
        symbol: top[name],
        first: this.sample(this.entry, slot)[name],
        next: next[name],
        reclassify: (group: number) => void (classes[name] = group),
      }));
    });
  }

  /** A register that is first written in the loop. A definition dominates its uses, so no iteration reads an earlier one's. */
  private isLocal(slot: number): boolean {
    return this.storage.roles[slot].kind === "register" && getSlot(this.entry, slot) === undefined;
  }

  /** Whether the slot is a cell of an array that is carried as a whole. */
  private isCovered(slot: number): boolean {
    const role = this.storage.roles[slot];
    return role.kind === "cell" && this.guess.has(role.area.backing);
  }

  private sample(contents: Contents, slot: number): Value {
    const { storage } = this;
    const role = storage.roles[slot];
    return role.kind === "backing"
      ? storage.loadCell(contents, role.area, anyAddress(this.g))
      : storage.read(contents, slot);
  }
}

/** Parts the members of each class that an iteration leaves unequal, and says whether there were any. */
export function splitClasses(g: Graph, twins: Iteration[], equality: Equality, freshClass: () => number): boolean {
  const repeats = twins.reduce((sofar, { repeat }) => or(g, sofar, repeat.path), g.false);
  const classes = new Map<Term, { next: Term; group?: number }[]>();
  let parted = false;
  for (const { symbol, next, reclassify } of twins.flatMap(({ carried }) => carried)) {
    const groups = classes.get(symbol) ?? [];
    classes.set(symbol, groups);
    let found = groups.find((each) => each.next === next) ?? groups.find((each) => equality(repeats, each.next, next));
    if (!found) groups.push((found = { next, group: groups.length ? freshClass() : undefined }));
    if (found.group === undefined) continue;
    reclassify(found.group);
    parted = true;
  }
  return parted;
}
