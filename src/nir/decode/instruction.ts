import { aluOp } from "../spec/alu/index.js";
import { PURE, READS_LANES, type IntrinsicOp, type Opacity } from "../spec/intrinsics/op.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import { formatType } from "../tree/glsl-type.js";
import { defOf } from "../tree/traverse.js";
import type { Alu, Deref, Instr, Intrinsic, Tex, ValueId } from "../tree/types.js";
import type { Access } from "./access.js";
import { unreadPartOf } from "./deref.js";
import type { RulesFor } from "./float-rules.js";
import type { NoWrap, Op, OpaqueInstr, TexBinding } from "./form.js";
import { baseTypeIn, decodeIndices } from "./indices.js";
import { dimensionOf } from "./surfaces.js";
import { modeNamed } from "./variable.js";

export interface Decoding {
  readonly vocabulary: Vocabulary;
  readonly rulesFor: RulesFor;
  /** Those that the function has had so far. */
  readonly derefs: Map<ValueId, Deref>;
}

const NO_FLAGS: string[] = [];

const FLOAT_FLAGS = new Set([
  "exact", "no_contract", "no_reassoc", "no_transform", "preserve_sz", "preserve_inf", "preserve_nan",
]); // prettier-ignore

const WRAPPING_OPS: readonly NoWrap["op"][] = ["iadd", "isub", "imul", "ishl"];

/** A lookup may take derivatives, and may read what the shader has written to an image. */
export const TEXTURE_OPACITY: Opacity = READS_LANES;

const opaque = (source: Instr, cause: string, opacity?: Opacity): OpaqueInstr => ({
  kind: "opaque",
  source,
  cause,
  opacity,
});

export function decodeInstr(source: Instr, decoding: Decoding): Op {
  switch (source.kind) {
    case "alu":
      return decodeAlu(source, decoding);
    case "intrinsic":
      return decodeIntrinsic(source, decoding);
    case "tex":
      return decodeTex(source, decoding);
    case "deref":
      return decodeDeref(source, decoding);
    default:
      return { kind: "plain", source };
  }
}

function decodeDeref(source: Deref, { derefs }: Decoding): Op {
  const { step, def, mode } = source;
  const stranger = unreadPartOf(source, "parent" in step ? derefs.get(step.parent) : undefined);
  derefs.set(def.id, source);
  return stranger
    ? opaque(source, `a deref with ${stranger}`, PURE)
    : { kind: "deref", source, mode: modeNamed(mode), isGlobal: mode === "global" };
}

function decodeAlu(source: Alu, { rulesFor }: Decoding): Op {
  const { op: name, flags } = source;
  const op = aluOp(name);
  if (!op) return opaque(source, `opcode ${name}`, PURE);
  const isMove = name === "mov";
  if (flags.length === 0) return { kind: "alu", source, op, isMove, rules: rulesFor(flags), noWrap: undefined };

  const wrapping = WRAPPING_OPS.find((each) => each === name);
  const stranger = flags.find((flag) => !FLOAT_FLAGS.has(flag) && !(wrapping && (flag === "nsw" || flag === "nuw")));
  if (stranger) return opaque(source, `${name} with ${stranger}`, PURE);
  const [signed, unsigned] = [flags.includes("nsw"), flags.includes("nuw")];
  const rules = rulesFor(op.neverExact ? [...flags, "approximate"] : flags);
  const noWrap = wrapping && (signed || unsigned) ? { op: wrapping, signed, unsigned } : undefined;
  return { kind: "alu", source, op: (rules.noTransform && op.strictly) || op, isMove, rules, noWrap };
}

/** Only the lowering of an image load reads the one flag, and only that of an address or offset the other. */
function misplacedAccess({ namesFragment, hasUniformAddress }: Access, { meaning }: IntrinsicOp): string | undefined {
  if (namesFragment && !(meaning.action === "image" && meaning.op === "load")) return "a flag for fragments";
  const isAddressed = meaning.action !== "variable" && meaning.action !== "image";
  return hasUniformAddress && !isAddressed ? "a flag for uniform addresses" : undefined;
}

function decodeIntrinsic(source: Intrinsic, { vocabulary, rulesFor }: Decoding): Op {
  const { name, srcs } = source;
  const op = vocabulary.intrinsics.get(name);
  if (!op?.roles) return opaque(source, `intrinsic ${name}`, op?.opacity);
  if (srcs.length < op.leastSources || srcs.length > op.roles.length)
    return opaque(source, `${name} with ${srcs.length} sources`);
  const indices = decodeIndices(source.indices, op.indices, vocabulary);
  if (typeof indices === "string") return opaque(source, `${name} with ${indices}`, op.opacity);
  const stranger =
    indices.floatFlags?.find((flag) => !FLOAT_FLAGS.has(flag)) ??
    misplacedAccess(indices.access, op) ??
    misplacedAccess(indices.sourceAccess, op);
  if (stranger) return opaque(source, `${name} with ${stranger}`, op.opacity);
  return {
    kind: "intrinsic",
    source,
    op,
    indices,
    rules: rulesFor(indices.floatFlags ? [...indices.floatFlags, "approximate"] : NO_FLAGS),
  };
}

const TEXTURE_FLAGS = new Set(["texture non-uniform", "sampler non-uniform", "skip_helpers", "implicit lod"]);

const BACKEND_FLAGS = /^backend_flags=0x[\da-f]{1,8}$/i;

/** Takes its sources out of `sources`. Beside a deref or a handle, the printed unit is stale and inert. */
function takeBinding(tex: Tex, of: "texture" | "sampler", sources: Map<string, ValueId>): TexBinding {
  const isNonUniform = tex.flags.includes(`${of} non-uniform`);
  const take = (role: string): ValueId | undefined => {
    const value = sources.get(role);
    sources.delete(role);
    return value;
  };
  const deref = take(`${of}_deref`) ?? take(`${of}_deref_intrinsic`);
  if (deref !== undefined) return { by: "deref", value: deref, isNonUniform };
  const handle = take(`${of}_handle`);
  if (handle !== undefined) return { by: "handle", value: handle, isNonUniform };
  return { by: "unit", unit: tex[of] ?? 0, offset: take(`${of}_offset`), isNonUniform };
}

const hasGatherFields = ({ gatherComponent, gatherOffsets, flags }: Tex): boolean =>
  (gatherComponent ?? gatherOffsets) !== undefined || flags.includes("implicit lod");

function decodeTex(source: Tex, { vocabulary: { textureOps, textureSources } }: Decoding): Op {
  const op = textureOps.get(source.op);
  if (!op) return opaque(source, `texture operation ${source.op}`, TEXTURE_OPACITY);
  const sources = new Map(source.srcs.map(({ role, value }) => [textureSources.get(role) ?? role, value]));
  const [texture, sampler] = [takeBinding(source, "texture", sources), takeBinding(source, "sampler", sources)];
  const type = baseTypeIn(source.destType);
  const dimension = source.dim === undefined ? undefined : dimensionOf(source.dim);
  const isGather = op.action === "gather";
  const stranger =
    source.srcs.find(({ role }) => sources.has(role) && !op.sources.includes(role) && !textureSources.has(role))
      ?.role ??
    source.flags.find((flag) => !TEXTURE_FLAGS.has(flag) && !BACKEND_FLAGS.test(flag)) ??
    (dimension ? undefined : source.dim) ??
    (!isGather && hasGatherFields(source) ? "a gather's fields" : undefined);
  if (stranger !== undefined || !type)
    return opaque(source, `${source.op} with ${stranger ?? source.destType}`, TEXTURE_OPACITY);
  const isImplicit = op.isImplicit || source.flags.includes("implicit lod");
  const skipsHelpers = source.flags.includes("skip_helpers");
  const backendFlags = Number(source.flags.find((flag) => BACKEND_FLAGS.test(flag))?.split("=")[1] ?? 0);
  return {
    kind: "tex",
    source,
    op,
    type,
    dimension,
    texture,
    sampler,
    sources,
    isImplicit,
    skipsHelpers,
    backendFlags,
  };
}

/** All of an instruction but its operands. Two opaque instructions are the same operation only if this is equal. */
export function signatureOf(instr: Instr): string {
  const def = defOf(instr);
  const words = fieldsOf(instr).filter(Boolean).join(" ");
  return def ? `${words} (${def.bits}x${def.components})` : words;
}

function fieldsOf(instr: Instr): (string | undefined)[] {
  const field = (name: string, value: unknown): string => (value === undefined ? "" : `${name}=${value}`);
  switch (instr.kind) {
    case "alu":
      return [instr.op, ...instr.flags];
    case "intrinsic":
      return [instr.name, ...Object.entries(instr.indices).map(([name, value]) => field(name, value))];
    case "tex": {
      const { op, destType, srcs, flags, dim, texture, sampler, gatherComponent, gatherOffsets } = instr;
      const numbers = Object.entries({ texture, sampler, gatherComponent, gatherOffsets });
      return [op, destType, dim, ...srcs.map(({ role }) => role), ...flags, ...numbers.map((each) => field(...each))];
    }
    case "deref": {
      const { step, mode, type } = instr;
      const layout =
        step.kind === "cast"
          ? `${step.stride},${step.alignMul},${step.alignOffset}${step.variant ? `#${step.variant}` : ""}`
          : undefined;
      const member = step.kind === "struct" ? step.field : undefined;
      return [`deref_${step.kind}`, member, mode, formatType(type), layout, "inBounds" in step ? "in bounds" : ""];
    }
    default:
      return [instr.kind];
  }
}

/** Whether it runs code that is not in line with it, so that it cannot be treated as an opaque operation. */
export function transfersControl(instr: Instr): boolean {
  return instr.kind === "intrinsic" && (instr.name === "goto" || "callee" in instr.indices);
}
