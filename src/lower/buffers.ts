import { below, masked, plus, range, times } from "../nir/spec/alu/idioms.js";
import { Unsupported, type Claim, type Place, type Reg, type Space } from "../core/program.js";
import {
  claimed,
  hintFor,
  loadScalar,
  noteForm,
  offsetBy,
  scratchSpace,
  spaceFor,
  state,
  storeScalar,
  writtenComponents,
  type Call,
  type Context,
} from "./context.js";
import { resolve } from "./pointer.js";
import { uniformPlace } from "./uniforms.js";

/** No buffer is taken to be larger. Beyond it, passes that fold offsets wrap them in different ways. */
const MAX_BUFFER_BYTES = 2 ** 27;

function byteSpace(context: Context, name: string, kind: Space["kind"], family: Space["family"]): Space {
  return spaceFor(context, name, () => ({
    kind,
    family,
    perLane: false,
    describe: (keys, address) => `${name}${keys.length ? ` ${keys.join(":")}` : ""} at byte ${address}`,
  }));
}

/** The words of an index, a descriptor or a 64-bit handle. */
export function keysOf({ e }: Context, value: Reg[]): Reg[] {
  return value.flatMap((part) =>
    e.bitsOf(part) === 64 ? [e.op("low32", part), e.op("high32", part)] : [e.convert("u2u", part, 32)],
  );
}

function uboPlace(context: Context, index: Reg[], address: Reg): Place {
  const { e } = context;
  const shifted = context.own.hasDefaultBlock && index.length === 1 && e.bitsOf(index[0]) === 32;
  if (shifted && e.known(index[0]) === 0) return uniformPlace(context, address);
  noteForm(context, "constants", "block index");
  const keys = shifted ? [plus(e, index[0], -1)] : keysOf(context, index);
  return { space: byteSpace(context, "ubo", "input", "constants"), keys, address };
}

/** The place that lies `extra` bytes into an access. */
function placeOf(context: Context, call: Call, extra: number): Place {
  const { e } = context;
  const word = (role: string): Reg => (call.has(role) ? e.convert("u2u", call.scalar(role), 32) : e.word(0));
  const start = plus(e, word(call.has("slot") ? "slot" : "offset"), call.index("base"));
  const address = plus(e, start, extra);
  switch (call.op.subject) {
    case "uniform":
      return uniformPlace(context, plus(e, times(e, start, context.reading.uniformUnit), extra));
    case "ubo": {
      const inSlot = call.index("component") * (call.def.bits / 8) + extra;
      return uboPlace(context, call.vector("index"), call.has("slot") ? plus(e, times(e, start, 16), inSlot) : address);
    }
    case "ssbo": {
      const scaled = plus(e, times(e, start, 2 ** call.index("offset_shift")), extra);
      return {
        space: byteSpace(context, "ssbo", "memory", "buffers"),
        keys: keysOf(context, call.vector("index")),
        address: scaled,
      };
    }
    case "shared":
    case "scratch":
      return {
        space: scratchSpace(context, `${call.op.subject} memory`, call.op.subject === "scratch", false),
        keys: [],
        address,
      };
    case "global": {
      const base = call.scalar("address");
      const [low, ...high] = keysOf(context, [e.op("iadd", base, e.convert("u2u", address, e.bitsOf(base)))]);
      return { space: byteSpace(context, "global memory", "memory", "buffers"), keys: high, address: low };
    }
    case "buffer_amd": {
      const keys = [...keysOf(context, call.vector("descriptor")), word("element")];
      return {
        space: byteSpace(context, "buffer", "memory", "buffers"),
        keys,
        address: e.op("iadd", address, word("scalarOffset")),
      };
    }
    default:
      return { space: byteSpace(context, call.op.subject.replace("_", " "), "input", "constants"), keys: [], address };
  }
}

function componentPlace(context: Context, call: Call, component: number, bytes: number): Place {
  if (call.has("addresses")) return { ...placeOf(context, call, 0), address: call.vector("addresses")[component] };
  if (!call.has("pair")) return placeOf(context, call, component * bytes);
  const step = bytes * (/^(1|true)$/.test(call.instr.indices.st64) ? 64 : 1);
  return offsetBy(
    context,
    { ...placeOf(context, call, 0), address: call.scalar("pair") },
    call.index(`offset${component}`) * step,
  );
}

/** Whether the access is inside any buffer and its own declared range. */
function inRange(context: Context, call: Call, place: Place): Reg {
  const { e } = context;
  if (call.op.subject === "global" || call.op.subject === "buffer_amd") return e.int(1, 1);
  const isIndirectUniform =
    call.op.subject === "uniform" && call.index("range") > 0 && e.known(call.scalar("offset")) === undefined;
  if (isIndirectUniform) return below(e, call.scalar("offset"), call.index("range"));
  const slotFits = call.has("slot")
    ? below(e, plus(e, call.scalar("slot"), call.index("base")), MAX_BUFFER_BYTES / 16)
    : e.int(1, 1);
  return e.op("iand", slotFits, below(e, place.address, MAX_BUFFER_BYTES));
}

/**
 * Whether the access keeps the alignment and the range that it states. Back ends choose instructions by an alignment,
 * up to a vec4; beyond that, released passes leave stale figures behind, to no effect.
 */
function keepsClaims(context: Context, call: Call): Reg {
  const { e } = context;
  const { subject } = call.op;
  let holds = e.int(1, 1);
  if (!call.has("offset") || call.has("address") || call.index("offset_shift")) return holds;
  const claim = (kind: Claim, condition: Reg): void =>
    void (holds = e.op("iand", holds, claimed(context, kind, condition)));
  const offset = plus(e, e.convert("u2u", call.scalar("offset"), 32), call.index("base"));

  const mask = Math.min(call.index("align_mul"), 16) - 1;
  if (mask > 0 && subject !== "push_constant") {
    const isAligned = e.op("ieq", masked(e, offset, mask), e.word(call.index("align_offset") & mask));
    claim(subject === "ubo" || subject === "ssbo" ? "buffer alignment" : "alignment", isAligned);
  }
  const [start, length] = [call.index("range_base"), call.index("range")];
  if (subject === "ubo" && length > 0 && length < MAX_BUFFER_BYTES)
    claim("range", below(e, plus(e, offset, -start), length));
  // Drivers use shared memory of their own in the other stages.
  const size =
    subject === "scratch" || (subject === "shared" && context.stage === "compute")
      ? Number(context.own.shader.info[subject === "shared" ? "shared_size" : "scratch"])
      : 0;
  if (size > 0) claim("memory size", below(e, offset, size));
  return holds;
}

export function lowerLoad(context: Context, call: Call): Reg[] {
  const { e } = context;
  const { components, bits } = call.def;
  const type = call.instr.indices.dest_type;
  const places = range(components).map((i) => componentPlace(context, call, i, bits === 1 ? 4 : bits / 8));
  const [fits, keepsAll] = [inRange(context, call, places[0]), keepsClaims(context, call)];
  return places.map((place) => {
    const value = loadScalar(context, place, bits, type ? hintFor(type, bits) : undefined);
    return e.op("assuming", fits, e.op("defined_if", keepsAll, value));
  });
}

export function lowerStore(context: Context, call: Call): Reg[] {
  const { e } = context;
  const values = call.vector("value");
  const bytes = Math.ceil(e.bitsOf(values[0]) / 8);
  e.require(inRange(context, call, componentPlace(context, call, 0, bytes)));
  e.require(keepsClaims(context, call));
  for (const i of writtenComponents(call, values.length)) {
    storeScalar(context, componentPlace(context, call, i, e.bitsOf(values[i]) === 1 ? 4 : bytes), values[i]);
  }
  return [];
}

const ATOMIC_OPS = /^(iadd|isub|[iuf]min|[iuf]max|iand|ior|ixor|xchg|f?cmpxchg|fadd|inc_wrap|dec_wrap)$/;

function emitAtomic({ e }: Context, place: Place, op: string, data: Reg, compare?: Reg): Reg {
  if (!ATOMIC_OPS.test(op)) throw new Unsupported(`the atomic operation ${op}`);
  const dst = e.fresh(e.bitsOf(data));
  e.emit({ kind: "atomic", dst, place, op, data, compare });
  return dst;
}

export function atomic(context: Context, call: Call, place: Place): Reg {
  const compare = call.has("compare") ? call.scalar("compare") : undefined;
  return emitAtomic(context, place, call.instr.indices.atomic_op, call.scalar("data"), compare);
}

export function lowerAtomic(context: Context, call: Call): Reg[] {
  const place = placeOf(context, call, 0);
  context.e.require(inRange(context, call, place));
  return [atomic(context, call, place)];
}

export function lowerBufferSize(context: Context, call: Call): Reg[] {
  const keys = keysOf(context, call.vector("index"));
  return [state(context, `size of ${call.op.subject}`, { hint: "size", keys, family: "driver" })];
}

const COUNTER_OPS: Record<string, string> = {
  add: "iadd", min: "umin", max: "umax", and: "iand", or: "ior", xor: "ixor", exchange: "xchg", comp_swap: "cmpxchg",
}; // prettier-ignore

function counterPlace(context: Context, call: Call): Place {
  const { e } = context;
  if (call.has("deref")) {
    const { place, inBounds } = resolve(context, call.pointer("deref"));
    e.require(inBounds);
    return place;
  }
  const address = plus(e, call.scalar("offset"), call.index("range_base"));
  return {
    space: byteSpace(context, "counter buffer", "memory", "buffers"),
    keys: [e.word(call.index("base"))],
    address,
  };
}

export function lowerCounter(context: Context, call: Call): Reg[] {
  const { e } = context;
  const place = counterPlace(context, call);
  const { subject } = call.op;
  if (subject === "read") return [e.load(place, 32, "int")];
  if (call.has("data")) {
    const compare = call.has("compare") ? call.scalar("compare") : undefined;
    return [emitAtomic(context, place, COUNTER_OPS[subject], call.scalar("data"), compare)];
  }
  const old = emitAtomic(context, place, "iadd", e.word(subject === "inc" ? 1 : -1));
  return [subject === "pre_dec" ? plus(e, old, -1) : old];
}
