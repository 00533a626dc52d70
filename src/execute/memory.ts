import { doubtOfBits, FIRM, isUndefined, UNDEFINED } from "../core/primitives/doubt.js";
import { joinWords } from "../core/primitives/integer.js";
import type { Hint } from "../core/program.js";
import type { Space, Location, Relocate } from "../core/resources.js";
import { keyOf } from "../core/words.js";
import {
  NO_CONTENTS,
  originOf,
  type Access,
  type Contents,
  type Stored,
  type Lane,
  type Environment,
  type Value,
} from "./lane.js";
import type { World } from "./world.js";

/** Lets an earlier stage, rather than the world, give an input its value. */
export type Supply = (location: Location, lane: Lane) => Value | undefined;

const ALL_BYTES = 0xf;

/** What a store puts in a word, or in the bits of it that `mask` has. */
type Written = Pick<Value, "bits"> & { mask?: number };

const isHeld = ({ bits, mask }: Written, stored: Stored): boolean =>
  mask === undefined ? bits === stored.bits : (((bits as number) ^ (stored.bits as number)) & mask) === 0;

const nameOf = ({ space, keys, address }: Location): string => `${space.name} ${keys} ${address}`;

/** The memory of one run, over the world's. */
export class Memory {
  readonly shared: Contents = new Map();
  /** Counts barriers and changes of group: accesses in different epochs are ordered. */
  epoch = 0;
  /** Counts the barriers that all groups have passed. */
  phase = 0;
  /** Whether both shaders run their groups in the same order. If not, only a phase orders accesses. */
  ordersGroups = true;
  /** For a tracer. */
  onTouch: ((stored: Stored) => void) | undefined = undefined;
  /** The cells that lanes raced on in an earlier run. They hold nothing defined. */
  contested: ReadonlySet<string> | undefined = undefined;
  /** Whether an earlier stage gave the latest load its value. */
  wasSupplied = false;
  /** Whether an input may come from elsewhere than its own cell of the world. */
  readonly isRedirected: boolean;

  constructor(
    readonly world: World,
    private readonly around: Environment,
    private readonly relocate?: Relocate,
    private readonly supply?: Supply,
  ) {
    this.isRedirected = relocate !== undefined || supply !== undefined;
  }

  load(lane: Lane, space: Space, keys: number[], address: number, width: number, hint: Hint, access: Access): Value {
    if (space.scalars) {
      const stored = this.touch(lane, space, keys, address, access, undefined);
      const { written, bits, doubt, origin } = stored;
      return written && !this.isContested(stored)
        ? { bits, doubt, origin }
        : { bits: this.around.garbage(width), doubt: UNDEFINED, origin: undefined };
    }
    if (width === 64) {
      const low = this.load(lane, space, keys, address, 32, "long", access);
      const high = this.load(lane, space, keys, address + 4, 32, "long", access);
      const doubt = doubtOfBits(low.doubt, low.bits, 32) + doubtOfBits(high.doubt, high.bits, 32);
      return { bits: joinWords(low.bits, high.bits), doubt, origin: undefined };
    }
    const offset = this.offsetInWord(space, address, width);
    if (offset + width / 8 > 4) return this.loadBytes(lane, space, keys, address, width, hint);
    const bytes = ((1 << (width / 8)) - 1) << offset;
    const word = this.loadWord(lane, space, keys, address - offset, bytes, hint, access);
    if (width === 32) return word;
    const bits = ((word.bits as number) >>> (8 * offset)) & ((1 << width) - 1);
    return { bits, doubt: doubtOfBits(word.doubt, word.bits, 32), origin: undefined };
  }

  store(lane: Lane, space: Space, keys: number[], address: number, width: number, value: Value, access: Access): void {
    const offset = this.offsetInWord(space, address, width);
    if (!space.scalars && offset + width / 8 > 4)
      return this.storeParts(lane, space, keys, address, width, value, access);
    const isWhole = space.scalars || width === 32;
    const [bytes, mask] = [((1 << (width / 8)) - 1) << offset, ((1 << width) - 1) << (8 * offset)];
    const written = isWhole ? value : { bits: (value.bits as number) << (8 * offset), mask };
    const stored = this.touchMoved(lane, space, keys, space.scalars ? address : address - offset, access, written);
    if (isWhole) {
      stored.bits = value.bits;
      stored.doubt = this.isContested(stored) ? UNDEFINED : value.doubt;
      stored.origin = value.origin;
      stored.written = stored.defined = ALL_BYTES;
      return;
    }
    this.fill(lane, stored, "bits");
    if (isUndefined(stored.doubt)) [stored.defined, stored.doubt] = [0, FIRM];
    stored.doubt = doubtOfBits(stored.doubt, stored.bits, 32) + (doubtOfBits(value.doubt, value.bits, width) || FIRM);
    stored.bits = (((stored.bits as number) & ~mask) | ((value.bits as number) << (8 * offset))) >>> 0;
    stored.defined =
      isUndefined(value.doubt) || this.isContested(stored) ? stored.defined & ~bytes : stored.defined | bytes;
    stored.written |= bytes;
    stored.origin = undefined;
  }

  private offsetInWord(space: Space, address: number, width: number): number {
    return width < 32 && this.relocate?.splitsWords?.(space) ? 0 : address & 3;
  }

  private isContested(stored: Stored): boolean {
    return this.contested !== undefined && this.contested.has(nameOf(stored));
  }

  private touchMoved(
    lane: Lane,
    space: Space,
    keys: number[],
    address: number,
    access: Access,
    value?: Written,
  ): Stored {
    if (!this.relocate || space.kind === "scratch" || space.scalars)
      return this.touch(lane, space, keys, address, access, value);
    const to = this.relocate({ space, keys, address });
    return this.touch(lane, to.space, to.keys, to.address, access, value);
  }

  /** A whole word, which is undefined unless all of `bytes` are defined. */
  private loadWord(
    lane: Lane,
    space: Space,
    keys: number[],
    address: number,
    bytes: number,
    hint: Hint,
    access: Access,
  ): Value {
    if (this.isRedirected) {
      const supplied = this.supply?.({ space, keys, address }, lane);
      this.wasSupplied = supplied !== undefined;
      if (supplied) return { bits: supplied.bits, doubt: supplied.doubt, origin: supplied.origin };
      if (this.relocate && space.kind !== "scratch")
        ({ space, keys, address } = this.relocate({ space, keys, address }));
    }
    if (space.kind === "input") {
      const cell = this.world.read(space, keys, address, lane.element, hint);
      return { bits: cell.bits, doubt: FIRM, origin: originOf(cell) };
    }
    const stored = this.touch(lane, space, keys, address, access, undefined);
    this.fill(lane, stored, hint);
    const { bits, doubt, origin, defined } = stored;
    return { bits, doubt: (defined & bytes) === bytes && !this.isContested(stored) ? doubt : UNDEFINED, origin };
  }

  /** Gives a word that nothing has written its first value. */
  private fill(lane: Lane, stored: Stored, hint: Hint): void {
    if (stored.written || stored.defined) return;
    if (stored.space.kind !== "memory") return void (stored.bits = this.around.garbage(32));
    const cell = this.world.read(stored.space, stored.keys, stored.address, lane.element, hint);
    stored.bits = cell.bits;
    stored.origin = originOf(cell);
    stored.defined = ALL_BYTES;
  }

  private loadBytes(lane: Lane, space: Space, keys: number[], address: number, width: number, hint: Hint): Value {
    const value = { bits: 0, doubt: FIRM, origin: undefined };
    for (let i = 0; i < width / 8; i++) {
      const byte = this.load(lane, space, keys, (address + i) >>> 0, 8, hint, "read");
      value.bits += (byte.bits as number) * 256 ** i;
      value.doubt += byte.doubt;
    }
    return value;
  }

  private storeParts(
    lane: Lane,
    space: Space,
    keys: number[],
    address: number,
    width: number,
    value: Value,
    access: Access,
  ): void {
    const [part, doubt] = [width === 64 ? 32 : 8, doubtOfBits(value.doubt, value.bits, width)];
    for (let bit = 0; bit < width; bit += part) {
      const bits = Number(BigInt.asUintN(part, BigInt(value.bits) >> BigInt(bit)));
      this.store(lane, space, keys, (address + bit / 8) >>> 0, part, { bits, doubt, origin: undefined }, access);
    }
  }

  private touch(
    lane: Lane,
    space: Space,
    keys: number[],
    address: number,
    access: Access,
    value: Written | undefined,
  ): Stored {
    if (space.perLane && lane.own === NO_CONTENTS) lane.own = new Map();
    const contents = space.perLane ? lane.own : this.shared;
    let cells = contents.get(space.name);
    if (!cells) contents.set(space.name, (cells = new Map()));
    const key = keys.length ? keyOf(keys, address) : address;
    let stored = cells.get(key);
    if (!stored) {
      stored = {
        space,
        keys,
        address,
        bits: 0,
        doubt: FIRM,
        origin: undefined,
        written: 0,
        defined: 0,
        toucher: undefined,
        epoch: -1,
        writer: undefined,
        phase: -1,
        access,
      };
      cells.set(key, stored);
    }
    this.onTouch?.(stored);
    if (space.perLane) return stored;

    if (value && value.mask === undefined && access === "write") {
      if (stored.phase === this.phase && stored.writer !== lane && value.bits !== stored.bits)
        this.around.findings.noteHazard("has invocations that race to write one location");
      stored.phase = this.phase;
      stored.writer = lane;
    }
    const epoch = this.ordersGroups ? this.epoch : this.phase;
    if (stored.epoch !== epoch) {
      stored.epoch = epoch;
      stored.toucher = lane;
      stored.access = access;
    } else if (stored.toucher === lane) {
      if (access !== stored.access) stored.access = "write";
    } else {
      const harmless =
        access === stored.access &&
        access !== "atomic" &&
        (access !== "write" || (value !== undefined && isHeld(value, stored)));
      if (!harmless) {
        this.around.findings.racy = true;
        (this.around.findings.races ??= new Set()).add(nameOf(stored));
      }
      stored.toucher = undefined;
    }
    return stored;
  }
}
