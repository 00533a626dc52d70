/** Reasons that concern operations and their operands. */
import { usesOf } from "../../../src/nir/tree/traverse.js";
import type { Func, Instr } from "../../../src/nir/tree/types.js";
import { VOCABULARY } from "../../../src/targets/index.js";
import type { Change, InstrChange } from "../changes.js";
import { isRead, maskOf } from "../liveness.js";
import type { Setting } from "../setting.js";

const liveMask = ({ func, twin, instr, mutated }: InstrChange, { older, newer }: Setting): number =>
  older.components(func, instr) | newer.components(twin, mutated);

export function isDead(change: Change, setting: Setting): boolean {
  if (change.of === "header" || change.of === "variable") return false;
  if (change.of !== "instruction") return !setting.older.runs(change.func) && !setting.newer.runs(change.twin);
  const { instr, mutated, field } = change;
  const mask = liveMask(change, setting);
  if (instr.kind === "const" && mutated.kind === "const" && field === "values")
    return instr.values.every((value, i) => value === mutated.values[i] || !(mask & (1 << i)));
  // Components that are added go unused, and one that is taken away and used makes the shader invalid.
  return (
    mask === 0 ||
    (field === "components" && (instr.kind === "tex" || instr.kind === "intrinsic" || instr.kind === "undef"))
  );
}

/** For each operand, the contents of the components that matter. */
function operandsOf(func: Func, instr: Instr, mask: number, setting: Setting): string[][] {
  if (instr.kind === "alu")
    return instr.srcs.map(({ value, swizzle }, i) =>
      swizzle.flatMap((component, at) =>
        isRead(instr.op, i, at, mask) ? setting.contentOf(func, value, component) : [],
      ),
    );
  const roles = rolesOf(instr);
  const written = instr.kind === "intrinsic" ? maskOf(instr.indices.wrmask) : 0;
  const isUsed = (role: string, at: number): boolean =>
    role === "value" ? (written & (1 << at)) !== 0 : role !== "coord" || at < coordinatesOf(instr);
  return usesOf(instr).map((value, i) => setting.wholeOf(func, value).filter((_, at) => isUsed(roles[i], at)));
}

/** An image operation always takes four, of which its dimension needs only some. */
function coordinatesOf(instr: Instr): number {
  if (instr.kind !== "intrinsic" || !instr.indices.image_dim) return Infinity;
  const { image_dim: dimension, image_array: isArray } = instr.indices;
  return (/^(?:1D|Buf)/.test(dimension) ? 1 : /^(?:3D|Cube)/.test(dimension) ? 3 : 2) + Number(isArray === "true");
}

function rolesOf(instr: Instr): readonly string[] {
  // A deref means the same through `deref_texture_src`.
  if (instr.kind === "tex") return instr.srcs.map(({ role }) => role.replace(/_intrinsic$/, ""));
  if (instr.kind === "phi") return instr.srcs.map(({ block }) => `${block}`);
  return instr.kind === "intrinsic" ? (VOCABULARY.intrinsics.get(instr.name)?.roles ?? []) : [];
}

/** The roles of the operands whose contents differ. Anything may stand for what was undefined. */
function changedOperands(change: InstrChange, setting: Setting): string[] {
  const { func, twin, instr, mutated } = change;
  const mask = liveMask(change, setting);
  const [was, is] = [operandsOf(func, instr, mask, setting), operandsOf(twin, mutated, mask, setting)].map(
    (operands, side) => new Map(operands.map((each, i) => [rolesOf(side ? mutated : instr)[i] ?? `${i}`, each])),
  );
  const isKept = (role: string): boolean =>
    is.has(role) &&
    was.has(role) &&
    was.get(role)!.every((each, at) => each === "undefined" || each === is.get(role)![at]);
  return [...new Set([...was.keys(), ...is.keys()])].filter((role) => !isKept(role));
}

export function hasSameValue(change: Change, setting: Setting): boolean {
  if (change.of !== "instruction" || !/^(?:srcs|args|step.parent)$/.test(change.field)) return false;
  return changedOperands(change, setting).length === 0;
}

const FILTERS = /^(?:tex|txb|txl|txd|tg4|lod)$/;

export function isUnreadOperand(change: Change, setting: Setting): boolean {
  if (change.of !== "instruction") return false;
  const { instr, field } = change;
  if (instr.kind === "tex" && /^(?:texture|sampler)$/.test(field))
    return (
      instr.srcs.some(({ role }) => role === `${field}_deref` || role === `${field}_handle`) ||
      (field === "sampler" && !FILTERS.test(instr.op))
    );
  if (field !== "srcs") return false;
  const isUnread = (role: string): boolean => {
    if (instr.kind === "tex")
      return (
        (role.startsWith("sampler_") && !FILTERS.test(instr.op)) || (role === "lod" && instr.op === "query_levels")
      );
    if (instr.kind !== "intrinsic" || !instr.name.includes("image")) return false;
    return role === (/MS/.test(instr.indices.image_dim) ? "lod" : "sample");
  };
  return changedOperands(change, setting).every(isUnread);
}

/** Where the lowering folds the change away, it must be arithmetic, which has an oracle of its own in Mesa's evaluator. */
export function isOtherCode(change: Change, setting: Setting): boolean {
  if (change.of === "control flow") return change.field !== "hints" && setting.isExecuted();
  if (change.of !== "instruction") return false;
  const { mutated, twin } = change;
  const isFolded = mutated.kind === "alu" && usesOf(mutated).every((value) => setting.isConstant(twin, value));
  return isFolded || setting.isExecuted();
}

export function isPruned(change: Change, setting: Setting): boolean {
  const { before, after } = setting;
  return (
    change.of === "instruction" && setting.isPruned(before, change.instr) && setting.isPruned(after, change.mutated)
  );
}

/** `discard` is either of the two, as the driver chooses. */
export function choosesDiscard({ of, field, was, is }: Change): boolean {
  const isKill = (name = ""): boolean => /^(?:discard|demote|terminate)(?:_if)?$/.test(name);
  return of === "instruction" && field === "name" && isKill(was) && isKill(is) && `${was}${is}`.includes("discard");
}
