/** Plans how a fragment shader's colours, depth, stencil and sample mask are exported. */
import { groupBy } from "../../../core/group-by.js";
import type { SlotRole } from "../../../nir/decode/slots.js";
import type { BaseType } from "../../../nir/tree/types.js";
import { nameOfExport } from "./exports.js";
import { FLAG, isColour, nextOption, TARGET, type Conversion, type Draft, type Route } from "./layout.js";
import type { Export, OutputWord } from "./listing.js";

/** How a colour is laid out in an export. The format of the attachment and the blend state decide it. */
interface Format {
  name: string;
  /** For each component, its channel. One that is absent is not exported. */
  channels: readonly (number | undefined)[];
  /** The opcode that packs it, if it has 16 bits for a channel. */
  packedBy?: string;
  convert?(component: number): Conversion;
}

const ALL = [0, 1, 2, 3];

const WIDE: Format[] = [
  { name: "32-bit RGBA", channels: ALL },
  { name: "32-bit RG", channels: [0, 1] },
  { name: "32-bit RA", channels: [0, undefined, undefined, 3] },
  { name: "32-bit RA", channels: [0, undefined, undefined, 1] },
  { name: "32-bit R", channels: [0] },
];

const floats = (name: string, kind: "half" | "unorm" | "snorm", packedBy: string): Format => ({
  name: `16-bit ${name}`,
  channels: ALL,
  packedBy,
  convert: () => ({ kind }),
});

const integers = (isSigned: boolean): Format[] =>
  [16, 8, 10].map((bits) => ({
    name: `${bits}-bit ${isSigned ? "signed" : "unsigned"} integers`,
    channels: ALL,
    packedBy: isSigned ? "pack_sint_2x16" : "pack_uint_2x16",
    convert: (component) => ({ kind: "clamp", isSigned, bits: bits === 10 && component === 3 ? 2 : bits }),
  }));

const HALVES = floats("floats", "half", "pack_half_2x16_rtz_split");
const PACKED_FLOATS = [
  HALVES,
  floats("unorm", "unorm", "pack_unorm_2x16"),
  floats("snorm", "snorm", "pack_snorm_2x16"),
];
const [UNSIGNED, SIGNED] = [integers(false), integers(true)];
const PACKED = [...PACKED_FLOATS, ...UNSIGNED, ...SIGNED];

const HALF_OPCODES = new Set(["pack_half_2x16_rtz_split", "pack_half_2x16_split", "f2f16_rtz", "f2f16", "f2f16_rtne"]);

export const hasHalves = ({ target, flags, packedBy }: Export): boolean =>
  isColour(target) && (flags & FLAG.compressed) !== 0 && packedBy.some((opcode) => HALF_OPCODES.has(opcode));

/** The likeliest first. */
function formatsOf({ channels, flags, packedBy }: Export, type: BaseType): Format[] {
  const named = PACKED.filter((format) => packedBy.includes(format.packedBy!));
  const packed = named.length ? named : type === "float" ? PACKED_FLOATS : type === "int" ? SIGNED : UNSIGNED;
  if (flags & FLAG.compressed) return packed;
  const wide = WIDE.filter((format) => ALL.every((i) => !((channels >> i) & 1) || format.channels.includes(i)));
  return channels > 3 ? wide : named.length ? [...packed, ...wide] : [...wide, ...packed];
}

/** What the pipeline's state may ask for besides the format. */
interface Adjustment {
  name: string;
  convert(component: number): Conversion[];
}

const UNADJUSTED: Adjustment = { name: "", convert: () => [] };
const ADJUSTMENTS: Adjustment[] = [
  { name: ", with alpha-to-one", convert: (component) => (component === 3 ? [{ kind: "one" }] : []) },
  { name: ", with zero for NaN", convert: () => [{ kind: "zero for NaN" }] },
];

/** The second source of a blend stands in the place of the second target. */
function colourIndexOf({ io, index }: OutputWord): number | undefined {
  if (io.part.includes("dualsrc") || io.slot.run === "FRAG_RESULT_DUAL_SRC_BLEND") return 1;
  return io.slot.role === "colour target" ? index : undefined;
}

function planColours(draft: Draft, words: OutputWord[], exports: Export[], rejected: readonly string[]): void {
  const colours = words.filter((word) => colourIndexOf(word) !== undefined);
  const written = [...groupBy(colours, (word) => colourIndexOf(word)!)].sort(([a], [b]) => a - b);
  const isBroadcast = written.length === 1 && colours[0].io.slot.isBroadcast;
  const unused = new Set(written.map(([index]) => index));
  let previous = -1;
  for (const [i, exported] of exports.entries()) {
    const { target, flags } = exported;
    // Targets without an attachment are left out, and those after them move down.
    const spare = Math.max(written.length - exports.length, 0);
    const sources = isBroadcast ? written : written.slice(i, i + spare + 1).filter(([index]) => index > previous);
    if (sources.length === 0) return void (draft.unchecked ??= `${nameOfExport(target)} stands for no output`);
    const options = [UNADJUSTED, ...ADJUSTMENTS].flatMap((adjustment) =>
      sources.flatMap(([index, own]) =>
        formatsOf(exported, own[0].type).map((format) => ({ index, own, format, adjustment })),
      ),
    );
    const { index, own, format, adjustment } = nextOption(options, nameOfExport(target), rejected);
    if (!isBroadcast && index < target) draft.unchecked ??= `colour ${index} is exported to ${nameOfExport(target)}`;
    for (const { key, component } of own) {
      const channel = format.channels[component];
      const conversions = [...adjustment.convert(component), ...(format.convert ? [format.convert(component)] : [])];
      if (channel !== undefined) draft.routes.get(key)!.push({ target, channel, conversions });
    }
    if (format === HALVES) draft.halves.push(target);
    if (format.packedBy && !(flags & FLAG.compressed)) draft.packed.push(target);
    const source = index === target || isBroadcast ? "" : `colour ${index} in `;
    draft.assumptions.push(`${nameOfExport(target)} takes ${source}${format.name}${adjustment.name}`);
    unused.delete((previous = index));
  }
  for (const index of unused) draft.assumptions.push(`colour ${index} has no attachment`);
}

function planDepth(draft: Draft, words: OutputWord[], { channels, flags }: Export): void {
  const find = (role: SlotRole): OutputWord | undefined => words.find(({ io }) => io.slot.role === role);
  const [depth, stencil, mask] = [find("depth"), find("stencil"), find("sample mask")];
  const send = (word: OutputWord | undefined, channel: number, conversions: Route["conversions"] = []): void =>
    void (word && draft.routes.get(word.key)?.push({ target: TARGET.depth, channel, conversions }));
  const isCompressed = (flags & FLAG.compressed) !== 0;
  if (isCompressed || (mask && !depth && channels <= 3)) {
    send(stencil, 0, [{ kind: "shift", bits: 16 }]);
    return send(mask, 1);
  }
  [depth, stencil, mask].forEach((word, channel) => send(word, channel));
  const alphaChannel = channels & 8 ? 3 : channels & 2 && !stencil && !mask ? 1 : undefined;
  if (alphaChannel === undefined) return;
  const alpha = words.find((word) => colourIndexOf(word) === 0 && word.component === 3);
  if (alpha) send(alpha, alphaChannel);
  else draft.unchecked ??= "the depth export has an alpha that is also left to an epilog";
  draft.assumptions.push("alpha-to-coverage takes its alpha from the depth export");
}

/** `words` are those that the newer shader no longer stores. */
export function planPixel(draft: Draft, words: OutputWord[], exports: Export[], rejected: readonly string[]): void {
  for (const { key } of words) draft.routes.set(key, []);
  const used = exports.filter(({ channels }) => channels !== 0);
  const colours = used.filter(({ target }) => isColour(target)).sort((a, b) => a.target - b.target);
  planColours(draft, words, colours, rejected);
  const depth = used.find(({ target }) => target === TARGET.depth);
  // Without the export its outputs are missed, and the tester says which.
  planDepth(draft, words, depth ?? { ...exports[0], channels: 0, flags: 0 });

  const stray = used.find(({ target }) => !isColour(target) && target !== TARGET.depth);
  if (stray) draft.unchecked ??= `${nameOfExport(stray.target)} in a fragment shader`;
  const known = new Set<SlotRole>(["depth", "stencil", "sample mask"]);
  const isMissing = (channel: number): boolean =>
    ![...draft.routes.values()].flat().some((route) => route.target === TARGET.depth && route.channel === channel);
  if (depth && !(depth.flags & FLAG.compressed) && ALL.some((i) => (depth.channels >> i) & 1 && isMissing(i)))
    draft.unchecked ??= "the depth export has a channel that stands for no output";
  const lost = words.find((word) => colourIndexOf(word) === undefined && !known.has(word.io.slot.role));
  if (lost) draft.unchecked ??= `the export of ${lost.io.slot.run}`;
}
