import { NO_FLOAT_FLAGS, type FloatRules } from "../../nir/decode/float-rules.js";
import { isFloatPrimitive } from "../../core/primitives/signatures.js";
import { headFor, type Head, type Op } from "./graph.js";

export const isFloatOp = (op: Op): boolean => isFloatPrimitive(op) || op === "f2i_fits" || op === "f2u_fits";

const PRESERVATIONS = ["preserveSignedZero", "preserveInf", "preserveNan"] as const;
const RESTRICTIONS = ["noContract", "noReassoc", "noTransform", ...PRESERVATIONS] as const;

const names = new WeakMap<FloatRules, string>();
const exactOperationRules = new Map<string, FloatRules>();

function modesOf({ denormals, rounding }: FloatRules): string[] {
  return [denormals, rounding].flatMap((modes) => Object.entries(modes).map(([width, mode]) => `${mode}${width}`));
}

const haveSameModes = (a: FloatRules, b: FloatRules): boolean =>
  (a.denormals === b.denormals && a.rounding === b.rounding) || modesOf(a).join() === modesOf(b).join();

function nameOf(rules: FloatRules): string {
  if (rules === NO_FLOAT_FLAGS) return "";
  let name = names.get(rules);
  if (name !== undefined) return name;
  name = [...[...RESTRICTIONS, "approximate" as const].filter((flag) => rules[flag]), ...modesOf(rules)].join(" ");
  names.set(rules, name);
  return name;
}

/** Operations under different rules are different functions. */
export function floatHead(op: Op, width: number, rules: FloatRules = NO_FLOAT_FLAGS): Head {
  return op === "fneg" || op === "fabs" ? unroundedHead(op, width, rules) : headFor(op, width, nameOf(rules), rules);
}

/** For an operation that never rounds, to which only the preserve flags and the denormal mode matter. */
export function unroundedHead(op: Op, width: number, rules: FloatRules = NO_FLOAT_FLAGS): Head {
  const name = nameOf(rules);
  if (name === "") return headFor(op, width);
  let own = exactOperationRules.get(name);
  if (!own) {
    const { preserveSignedZero, preserveInf, preserveNan, denormals } = rules;
    own = { ...NO_FLOAT_FLAGS, preserveSignedZero, preserveInf, preserveNan, denormals };
    exactOperationRules.set(name, own);
  }
  return nameOf(own) === "" ? headFor(op, width) : headFor(op, width, nameOf(own), own);
}

/** Whether `strict` allows nothing that `lax` does not. */
export function isAsStrict(strict: FloatRules, lax: FloatRules): boolean {
  return (
    RESTRICTIONS.every((flag) => strict[flag] || !lax[flag]) &&
    (!strict.approximate || lax.approximate || !lax.noTransform) &&
    haveSameModes(strict, lax)
  );
}

/** Whether `a` preserves each of NaN, infinity and the sign of zero that `b` does. */
export function preservesAsMuch({ rules: a }: Head, { rules: b }: Head): boolean {
  return a === b || PRESERVATIONS.every((flag) => a?.[flag] || !b?.[flag]);
}

/** Whether a float operation has no flag, and no denormal or rounding mode. */
export const isUnrestricted = ({ name }: Head): boolean => !name;

export const hasModes = ({ rules }: Head): boolean => rules !== undefined && !haveSameModes(rules, NO_FLOAT_FLAGS);

/** Whether nothing but infinities and NaNs limits how it may be fused, reassociated or distributed. */
export const mayRegroup = (head: Head): boolean =>
  isUnrestricted(head) || !(head.rules!.noTransform || head.rules!.preserveSignedZero || hasModes(head));

export const flushes = ({ rules }: Head, width: number): boolean => rules?.denormals[width] === "flush";
