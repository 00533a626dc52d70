/** Reasons that concern guarantees and promises. */
import { instrsOf, usesOf } from "../../../src/nir/tree/traverse.js";
import type { Intrinsic } from "../../../src/nir/tree/types.js";
import { VOCABULARY } from "../../../src/targets/index.js";
import type { Change, InstrChange } from "../changes.js";
import type { Setting } from "../setting.js";

const GUARANTEE =
  /:(?:exact|no_(?:contract|reassoc|transform)|preserve_\w+|volatile|atomic|keep-scalar|invariant|(?:\w+ )?non-uniform|(?:cp-ge-)?coherent(?:-amd)?|fused-eu-disable-intel)$/;
const PROMISE =
  /:(?:nsw|nuw|readonly|writeonly|reorderable|restrict|speculatable|in-bounds|smem-amd|mediump|lowp|skip.helpers|no_signed_zero)$|^step.inBounds$/;
const WRITES_MEMORY = /^(?:store|copy)_deref (?:ssbo|global)|^store_(?:ssbo|global|buffer)|atomic|image.*_store/;
const READS_MEMORY =
  /^load_deref (?:ssbo|global)|^copy_deref \w+ ssbo|^load_(?:ssbo|global|buffer)|atomic|image.*_load/;
const wordOf = ({ field }: Change): string => field.split(":")[1];

export const addsGuarantee = ({ field, was }: Change): boolean => was === undefined && GUARANTEE.test(field);

const numberOf = ({ indices }: Intrinsic, index: string): number => Number(indices[index] ?? 0) >>> 0;

/** Both sides of a change to an intrinsic. */
function intrinsicsOf(change: Change): [Intrinsic, Intrinsic] | undefined {
  if (change.of !== "instruction") return undefined;
  return change.instr.kind === "intrinsic" && change.mutated.kind === "intrinsic"
    ? [change.instr, change.mutated]
    : undefined;
}

/** Only alignments up to 16 bytes choose an instruction. */
function weakensAlignment([was, is]: [Intrinsic, Intrinsic]): boolean {
  const [older, newer] = [was, is].map((each) => Math.min(numberOf(each, "align_mul") || 1, 16));
  const isValid =
    Number.isInteger(Math.log2(numberOf(is, "align_mul") || 1)) &&
    numberOf(is, "align_offset") < (numberOf(is, "align_mul") || 1);
  return isValid && newer <= older && numberOf(was, "align_offset") % newer === numberOf(is, "align_offset") % newer;
}

function rangeOf(instr: Intrinsic): [start: number, end: number] {
  const slots = /slots=(\d+)/.exec(instr.indices.io ?? "")?.[1];
  const [start, length] =
    "io" in instr.indices ? [0, Number(slots ?? 0)] : [numberOf(instr, "range_base"), numberOf(instr, "range")];
  return length === 0 || length === 0xffffffff ? [0, Infinity] : [start, start + length];
}

const BOUNDS = /^(?:range|range_base|io:slots)$/;

export function dropsPromise(change: Change): boolean {
  if (PROMISE.test(change.field)) return change.is === undefined;
  if (change.field === "hints")
    return change.is!.split(";").every((hint, i) => hint === "" || hint === change.was!.split(";")[i]);
  const both = intrinsicsOf(change);
  if (!both) return false;
  if (change.field.startsWith("align_")) return weakensAlignment(both);
  const [was, is] = both.map(rangeOf);
  return BOUNDS.test(change.field) && /load_|_output/.test(both[0].name) && is[0] <= was[0] && is[1] >= was[1];
}

function constantOffset({ twin }: InstrChange, instr: Intrinsic, setting: Setting): number {
  const at = VOCABULARY.intrinsics.get(instr.name)?.roles?.indexOf("offset") ?? -1;
  return Number(setting.contentOf(twin, instr.srcs[at]));
}

/** The mode of a variable, or the name of the operation, that an access flag is about. */
function storageOf(change: Change, setting: Setting): string {
  if (change.of === "variable") return change.variable.mode;
  return change.of === "instruction" ? setting.nameOf(change.twin, change.mutated) : "";
}

export const isWritableMemory = (change: Change, setting: Setting): boolean =>
  /ssbo|global(?!_constant)|image|shared|buffer/.test(storageOf(change, setting));

export function isGrounded(change: Change, setting: Setting): boolean {
  const is = intrinsicsOf(change)?.[1];
  if (is && BOUNDS.test(change.field)) {
    const [offset, [start, end]] = [constantOffset(change as InstrChange, is, setting), rangeOf(is)];
    return offset >= start && offset < end;
  }
  if (change.was !== undefined || !PROMISE.test(change.field)) return false;
  switch (wordOf(change)) {
    case "readonly":
    case "reorderable":
    case "restrict":
      return !isWritableMemory(change, setting) || !setting.does(WRITES_MEMORY);
    case "writeonly":
      return change.of === "variable"
        ? setting.accessesTo(change.variable).every(({ def }) => !def)
        : !setting.does(READS_MEMORY);
    case "speculatable":
      return (
        change.of !== "instruction" ||
        change.twin.impl!.body.some((node) => node.kind === "block" && node.instrs.includes(change.mutated))
      );
    case "smem-amd":
      return is !== undefined && is.srcs.every((value) => setting.isConstant((change as InstrChange).twin, value));
    case "skip-helpers":
    case "skip_helpers":
      return (
        setting.after.stage !== "fragment" ||
        (is !== undefined && !instrsOf(setting.after).some((it) => usesOf(it).includes(is.def?.id ?? -1)))
      );
    default:
      return false;
  }
}

/** A variable and the accesses to it both carry access flags and an image's format, and `exact` implies the rest. */
export function isRepeated(change: Change, setting: Setting): boolean {
  const { field, was, is } = change;
  const states = ({ indices }: Intrinsic, word: string): boolean =>
    indices.format === word || (indices.access ?? "").split("|").includes(word);
  const word = field === "format" ? (is === undefined || is === "none" ? was! : is) : wordOf(change);
  if (change.of === "variable") {
    if (field === "components") return (was ?? "x")[0] === (is ?? "x")[0];
    const accesses = setting.accessesTo(change.variable);
    return (
      (field === "format" || field.startsWith("qualifiers:")) &&
      accesses.length > 0 &&
      accesses.every((each) => states(each, word))
    );
  }
  if (field === "first_ubo_is_default_ubo") return setting.after.variables.some(({ name }) => name === "uniform_0");
  if (change.of !== "instruction") return false;
  const { mutated, twin } = change;
  // Before Mesa 26.1 only the sampler's type tells.
  if (field === "dim") return is === undefined || was === undefined;
  if (mutated.kind === "alu") return field.startsWith("flags:no_") && mutated.flags.includes("exact");
  if (mutated.kind !== "intrinsic" || !/^format$|access:/.test(field)) return false;
  const variable = setting.variableOf(twin, mutated.srcs[field.startsWith("src_") ? 1 : 0]);
  return variable !== undefined && (variable.format === word || variable.qualifiers.includes(word));
}
