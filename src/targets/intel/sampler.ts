/** What Intel's back end makes of texture instructions. */
import { Unsupported, type Reg } from "../../core/program.js";
import { withSource } from "../../lower/call.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import type { LowerTexture } from "../../lower/target.js";
import { levelsOf, surfaceState } from "../../lower/textures/surfaces.js";
import { textureResults, wordSource } from "../../lower/textures/texture.js";
import { below, range, shift } from "../../nir/spec/alu/idioms.js";
import { listingOf } from "../common/listing.js";
import { isIntel } from "./marks.js";

interface Message {
  ops: string[];
  compares?: true;
  /** It has no room for a level of detail. */
  atLevelZero?: true;
}

/** By `backend_flags`, as Mesa 26.1 numbers them. Xe2's packed messages have no row. */
const MESSAGES = new Map<number, Message>([
  [0x00, { ops: ["txl", "tex"], atLevelZero: true }],
  [0x01, { ops: ["tex"] }],
  [0x02, { ops: ["txb"] }],
  [0x05, { ops: ["txl", "tex"], compares: true, atLevelZero: true }],
  [0x06, { ops: ["tex"], compares: true }],
  [0x07, { ops: ["txd"] }],
  [0x09, { ops: ["txd"], compares: true }],
  [0x0b, { ops: ["txl"] }],
  [0x0e, { ops: ["txb"], compares: true }],
  [0x10, { ops: ["txl"], compares: true }],
  [0x1a, { ops: ["txf"], atLevelZero: true }],
  [0x1b, { ops: ["txf"] }],
  [0x1c, { ops: ["lod"] }],
  [0x1d, { ops: ["resinfo_intel", "txs", "query_levels"] }],
  [0x1e, { ops: ["texture_samples"] }],
  [0x1f, { ops: ["tg4"] }],
  [0x21, { ops: ["tg4"], compares: true }],
  [0x26, { ops: ["tg4"] }],
  [0x29, { ops: ["tg4"], compares: true }],
  [0x2f, { ops: ["txf_ms"] }],
  [0x30, { ops: ["txf_ms"] }],
  [0x31, { ops: ["txf_ms_mcs_intel"] }],
]);

const hasMessages = (survey: Survey): boolean =>
  listingOf(survey).lookups.some(({ flags }) => flags.some((flag) => flag.startsWith("backend_flags=")));

export const SAMPLER_MESSAGES: Convention<true> = {
  name: "sampler messages",

  recognise(before, after) {
    if (!hasMessages(before) && !hasMessages(after)) return undefined;
    return isIntel(before) || isIntel(after) ? { before: hasMessages(before) || undefined, after: true } : undefined;
  },

  texture({ e, stage }, _, tex, values, next) {
    const message = MESSAGES.get(tex.backendFlags);
    const { op } = tex.source;
    const suits = message?.ops.includes(op) && Boolean(message.compares) === tex.sources.has("comparator");
    if (!suits || (message!.atLevelZero && op === "tex" && stage === "fragment"))
      throw new Unsupported(`${op} with sampler message ${tex.backendFlags}`);
    const plain = { ...tex, backendFlags: 0 };
    const lod = tex.sources.get("lod");
    if (!message!.atLevelZero || lod === undefined) return next(plain, values);
    return next(...withSource(plain, values, "lod", [e.int(0, e.bitsOf(values.vector(lod)[0]))]));
  },
};

/** The size, and in w the count of levels. */
export const lowerResourceInfo: LowerTexture = (context, lookup, layout) => {
  const { surface, tex } = lookup;
  const size = textureResults(context, { ...lookup, tex: { ...tex, op: { ...tex.op, action: "size" } } }, layout);
  const keys = [surface.handle, wordSource(context, lookup, "lod")];
  const unused = (component: number): Reg => surfaceState(context, "spare size of surface", keys, { component });
  return [...range(3).map((i) => size[i] ?? unused(i)), levelsOf(context, surface)];
};

function hasNarrowFetches(survey: Survey): boolean {
  const listing = listingOf(survey);
  const isNarrow = ({ role, value }: { role: string; value: number }): boolean =>
    role === "coord" && listing.resultTypeOf(value)?.bits === 16;
  return listing.lookups.some(({ op, srcs }) => op === "txf_ms_mcs_intel" && srcs.some(isNarrow));
}

/** From DG2 on, the operands of a fetch from a multisampled texture have 16 bits, which hold any texel's position. */
export const NARROW_FETCHES: Convention<true> = {
  name: "narrow fetches",

  recognise: (before, after) =>
    after.operations.has("txf_ms_mcs_intel") && hasNarrowFetches(after) && !hasNarrowFetches(before)
      ? { before: true }
      : undefined,

  texture({ e }, _, tex, values, next) {
    const coord = tex.sources.get("coord");
    if (tex.op.action !== "fetch sample" || coord === undefined) return next(tex, values);
    const fitting = values.vector(coord).map((value) => e.op("assuming", below(e, value, 2 ** 14), value));
    return next(...withSource(tex, values, "coord", fitting));
  },
};

const offsetsOf = (survey: Survey, role: string): number =>
  listingOf(survey).lookups.filter(({ srcs }) => srcs.some((source) => source.role === role)).length;

/** Four signed bits for each axis, u highest. */
function unpackedOffset({ e }: Context, packed: Reg, count: number): Reg[] {
  return range(count).map((axis) => shift(e, "ishr", shift(e, "ishl", packed, 20 + 4 * axis), 28));
}

/** An offset that is not a constant goes in the message's header. The API allows none that does not fit. */
export const HEADER_OFFSETS: Convention<"api" | "packed"> = {
  name: "header offsets",

  recognise(before, after) {
    if (!after.operations.has("backend2") || after.operations.has("backend1") || !isIntel(after)) return undefined;
    return { before: offsetsOf(before, "backend2") ? "packed" : "api", after: "packed" };
  },

  texture(context, form, tex, values, next) {
    const { e } = context;
    const [offset, packed] = [tex.sources.get("offset"), tex.sources.get("backend2")];
    if (form === "api" && offset !== undefined && tex.op.action !== "gather") {
      const fits = (value: Reg): Reg => below(e, e.op("iadd", e.convert("i2i", value, 32), e.word(8)), 16);
      return next(
        ...withSource(
          tex,
          values,
          "offset",
          values.vector(offset).map((it) => e.op("assuming", fits(it), it)),
        ),
      );
    }
    if (packed === undefined || offset !== undefined || !tex.dimension) return next(tex, values);
    const sources = new Map([...tex.sources].filter(([role]) => role !== "backend2"));
    const axes = tex.dimension === "1D" ? 1 : tex.dimension === "3D" ? 3 : 2;
    return next(
      ...withSource({ ...tex, sources }, values, "offset", unpackedOffset(context, values.vector(packed)[0], axes)),
    );
  },
};
