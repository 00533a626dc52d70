import { lookUp } from "../spec/fates.js";
import { IO_FLAGS } from "../spec/qualifiers.js";
import { memoized } from "../tree/memo.js";
import { slotAt, type Slot } from "./slots.js";

/** The I/O semantics of a lowered input or output. */
export interface IoSemantics {
  readonly slot: Slot;
  readonly slots: number;
  /** The words that make it another part of the slot, such as `dualsrc`, each after a space. */
  readonly part: string;
  readonly isHighDouble: boolean;
  readonly isFetch: boolean;
  readonly isCoherent: boolean;
  readonly isMediump: boolean;
  readonly isInvariant: boolean;
  readonly skipsNextStage: boolean;
  readonly skipsFixedFunction: boolean;
  readonly ignoresZeroSign: boolean;
  /** For each written component, in a geometry shader. */
  readonly streams?: readonly number[];
}

const STREAMS = / gs_streams\(x=([0-3]) y=([0-3]) z=([0-3]) w=([0-3])\)/;
const WITH_VALUES = ["location", "slots", "gs_streams"];
const PARTS = ["dualsrc", "high_16bits", "high_dvec2"];

/** Undefined if it has no location, or a word that has no row. */
export const decodeIo = memoized((text): IoSemantics | undefined => {
  const [, location, slots, rest] = /^location=(\S+)(?: slots=(\d+))?(.*)$/.exec(text.replace(STREAMS, "")) ?? [];
  const slot = location === undefined ? undefined : slotAt(location);
  const words = rest?.split(" ").filter(Boolean) ?? [];
  if (!slot || words.some((word) => !lookUp(IO_FLAGS, word) || WITH_VALUES.includes(word))) return undefined;
  return {
    slot,
    slots: Number(slots ?? 0),
    part: PARTS.map((part) => (words.includes(part) ? ` ${part}` : "")).join(""),
    isHighDouble: words.includes("high_dvec2"),
    isFetch: words.includes("fbfetch"),
    isCoherent: words.includes("coherent"),
    isMediump: words.includes("mediump"),
    isInvariant: words.includes("invariant"),
    skipsNextStage: words.includes("no_varying"),
    skipsFixedFunction: words.includes("no_sysval_output"),
    ignoresZeroSign: words.includes("no_signed_zero"),
    streams: STREAMS.exec(text)?.slice(1).map(Number),
  };
});

/** Where transform feedback writes one component of a slot. */
export interface Capture {
  readonly buffer: number;
  readonly offset: number;
}

const CAPTURE = /^components?=(\d)(?:\.\.(\d))? buffer=(\d+) offset=(\d+)$/;

/** By component. Undefined if the text is not a list of captures. */
export const decodeCaptures = memoized((text): readonly (Capture | undefined)[] | undefined => {
  const captures: Capture[] = [];
  for (const item of text.split(", ").filter(Boolean)) {
    const found = CAPTURE.exec(item);
    if (!found) return undefined;
    const [first, last, buffer, offset] = [found[1], found[2] ?? found[1], found[3], found[4]].map(Number);
    for (let component = first; component <= last; component++)
      captures[component] = { buffer, offset: offset + 4 * (component - first) };
  }
  return captures;
});
