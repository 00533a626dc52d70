import type { Reg } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import { GiveUp, isConstant, type Graph, type Term } from "../terms/graph.js";
import { equal, offset } from "../terms/integer.js";
import { lowZeros } from "../terms/linear.js";
import { all } from "../terms/logic.js";
import { apply } from "../terms/simplify.js";
import { differingSlots, getSlot, withSlot, type Slots } from "./slots.js";
import { either, nothing, partial, type Value } from "./value.js";

/** What a space holds wherever no cell says otherwise. It is the trace of the stores at computed addresses. */
export interface Backing {
  depth: number;
  at(address: Term): Value;
}

/** Everything that one lane keeps to itself: variables, phis and outputs. */
export type Contents = Slots<Value | Backing>;

/** A lane's own space. Each constant address that is stored to has a slot, as if it were a variable. */
export interface Area {
  space: Space;
  /** The width of one cell. */
  width: number;
  backing: number;
  cells: Map<number, number>;
}

export type Role =
  { kind: "register"; width: number } | { kind: "cell"; area: Area; address: Term } | { kind: "backing"; area: Area };

const MAX_DEPTH = 500;

export function backing(depth: number, read: (address: Term) => Value): Backing {
  if (depth > MAX_DEPTH) throw new GiveUp("too many stores at computed addresses");
  const known = new Map<Term, Value>();
  return {
    depth,
    at(address) {
      if (!known.has(address)) known.set(address, read(address));
      return known.get(address) as Value;
    },
  };
}

/** Lays out one program's `Contents`, and reads and writes them. */
export class Storage {
  readonly roles: Role[] = [];
  readonly areas = new Map<string, Area>();
  private readonly registers = new Map<Reg, number>();

  constructor(private readonly g: Graph) {}

  registerSlot(reg: Reg, width: number): number {
    if (!this.registers.has(reg)) this.registers.set(reg, this.roles.push({ kind: "register", width }) - 1);
    return this.registers.get(reg) as number;
  }

  /** The value of a register or a cell. */
  read(contents: Contents, slot: number): Value {
    const role = this.roles[slot];
    const held = getSlot(contents, slot) as Value | undefined;
    if (held || role.kind !== "cell") return held ?? nothing(this.g, role.kind === "register" ? role.width : 32);
    return this.backingOf(contents, role.area).at(role.address);
  }

  load(contents: Contents, space: Space, address: Term, width: number): Value {
    const { g } = this;
    const area = this.areaFor(space, address, width);
    if (area.width === width) return this.loadCell(contents, area, address);
    const bytes = Array.from({ length: width / 8 }, (_, i) => this.loadCell(contents, area, offset(g, address, i)));
    const parts = bytes.map(({ bits }, i) =>
      apply(g, { op: "ishl", width }, [apply(g, { op: "u2u", width }, [bits]), g.constant(8 * i, 32)]),
    );
    const defined = bytes.map((byte) => byte.defined);
    return partial(g, apply(g, { op: "ior", width }, parts), all(g, defined));
  }

  store(contents: Contents, space: Space, address: Term, value: Value): Contents {
    const { g } = this;
    const { width } = value.bits;
    const area = this.areaFor(space, address, width);
    if (area.width === width) return this.storeCell(contents, area, address, value);
    let result = contents;
    for (let i = 0; i < width / 8; i++) {
      const shifted = apply(g, { op: "ushr", width }, [value.bits, g.constant(8 * i, 32)]);
      const byte = partial(g, apply(g, { op: "u2u", width: 8 }, [shifted]), value.defined);
      result = this.storeCell(result, area, offset(g, address, i), byte);
    }
    return result;
  }

  loadCell(contents: Contents, area: Area, address: Term): Value {
    const { g } = this;
    const behind = (): Value => this.backingOf(contents, area).at(address);
    if (isConstant(address)) {
      const slot = area.cells.get(address.value as number);
      return slot === undefined ? behind() : this.read(contents, slot);
    }
    let value = behind();
    // In order of address, so that the term does not depend on the order of the stores.
    for (const [at, slot] of [...area.cells].sort(([a], [b]) => a - b)) {
      g.spend();
      const held = getSlot(contents, slot) as Value | undefined;
      if (held) value = either(g, equal(g, address, g.constant(at, 32)), held, value);
    }
    return value;
  }

  /** Replaces all that an area holds. */
  refill(contents: Contents, area: Area, filling: Backing | undefined): Contents {
    let result = withSlot(contents, area.backing, filling);
    this.g.spend(area.cells.size);
    for (const slot of area.cells.values()) if (getSlot(result, slot)) result = withSlot(result, slot, undefined);
    return result;
  }

  /** Equal in two programs only if their outputs hold the same so far. */
  outputTerms(contents: Contents): Term[] {
    const { g } = this;
    return [...this.areas.values()].flatMap((area) => {
      if (area.space.kind !== "output") return [];
      const { bits, defined } = this.loadCell(contents, area, g.unknown(`an address in ${area.space.name}`, 32));
      return defined === g.false ? [] : [bits, defined];
    });
  }

  hasComputedStores(contents: Contents, area: Area): boolean {
    return getSlot(contents, area.backing) !== undefined;
  }

  /** `a` where the condition holds, and `b` elsewhere. */
  merge(condition: Term, a: Contents, b: Contents): Contents {
    const { g } = this;
    let result = a;
    for (const slot of differingSlots(a, b)) {
      g.spend();
      const role = this.roles[slot];
      if (role.kind === "backing") {
        const [x, y] = [this.backingOf(a, role.area), this.backingOf(b, role.area)];
        const both = backing(Math.max(x.depth, y.depth) + 1, (at) => either(g, condition, x.at(at), y.at(at)));
        result = withSlot(result, slot, both);
      } else {
        result = withSlot(result, slot, either(g, condition, this.read(a, slot), this.read(b, slot)));
      }
    }
    return result;
  }

  private storeCell(contents: Contents, area: Area, address: Term, value: Value): Contents {
    const { g } = this;
    if (isConstant(address)) {
      const at = address.value as number;
      if (!area.cells.has(at)) area.cells.set(at, this.roles.push({ kind: "cell", area, address }) - 1);
      return withSlot(contents, area.cells.get(at) as number, value);
    }
    const earlier = this.backingOf(contents, area);
    const overlay = (at: Term, old: Value): Value => either(g, equal(g, address, at), value, old);
    const later = backing(earlier.depth + 1, (at) => overlay(at, earlier.at(at)));
    let result = withSlot(contents, area.backing, later);
    for (const [at, slot] of area.cells) {
      g.spend();
      const held = getSlot(contents, slot) as Value | undefined;
      if (held) result = withSlot(result, slot, overlay(g.constant(at, 32), held));
    }
    return result;
  }

  private backingOf(contents: Contents, area: Area): Backing {
    const held = getSlot(contents, area.backing) as Backing | undefined;
    return held ?? { depth: 0, at: () => nothing(this.g, area.width) };
  }

  private areaFor(space: Space, address: Term, width: number): Area {
    const inWords = space.kind === "output";
    let area = this.areas.get(space.name);
    if (!area) {
      area = { space, width: space.scalars ? width : inWords ? 32 : 8, backing: this.roles.length, cells: new Map() };
      this.roles.push({ kind: "backing", area });
      this.areas.set(space.name, area);
    }
    const fits = space.scalars || inWords ? width === area.width : width % 8 === 0;
    if (!fits || (inWords && lowZeros(address) < 2)) throw new GiveUp(`accesses to ${space.name} may overlap in part`);
    return area;
  }
}
