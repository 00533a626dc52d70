/** The C expression under which a rule is tried. Options may have any value; float controls set the mode to check in. */
import { NO_FLOAT_FLAGS, type FloatRules } from "../nir/decode/float-rules.js";

type Formula = { kind: "atom"; text: string } | { kind: "not"; of: Formula } | { kind: "and" | "or"; of: Formula[] };

const CONTROL = /^nir_is_(denorm_preserve|denorm_flush_to_zero|rounding_mode_rtz|rounding_mode_rtne)\(.*, *(\d+)\)$/;
const MODES = {
  denorm_preserve: ["denormals", "preserve"],
  denorm_flush_to_zero: ["denormals", "flush"],
  rounding_mode_rtz: ["rounding", "rtz"],
  rounding_mode_rtne: ["rounding", "rte"],
} as const;
const MAX_ATOMS = 14;

function splitOutsideBrackets(text: string, operator: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of text.split(/(&&|\|\||[()])/)) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth === 0 && token === operator) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** Whether it is a name, a call or a bracket, and so the whole operand of a `!` before it. */
function isPrimary(text: string): boolean {
  let flat = text;
  while (/\([^()]*\)/.test(flat)) flat = flat.replace(/\([^()]*\)/g, "_");
  return /^[! ]*(\w|->|\.)+$/.test(flat);
}

function parse(source: string): Formula {
  const text = source.trim();
  for (const [kind, operator] of [["or", "||"] as const, ["and", "&&"] as const]) {
    const parts = splitOutsideBrackets(text, operator);
    if (parts.length > 1) return { kind, of: parts.map(parse) };
  }
  if (text.startsWith("!") && isPrimary(text)) return { kind: "not", of: parse(text.slice(1)) };
  return /^\(.*\)$/.test(text) && isPrimary(text) ? parse(text.slice(1, -1)) : { kind: "atom", text };
}

function atomsOf(formula: Formula): string[] {
  if (formula.kind !== "atom") return [formula.of].flat().flatMap(atomsOf);
  return /^(true|false)$/.test(formula.text) ? [] : [formula.text];
}

function holds(formula: Formula, set: string[]): boolean {
  switch (formula.kind) {
    case "atom":
      return formula.text === "true" || set.includes(formula.text);
    case "not":
      return !holds(formula.of, set);
    case "and":
      return formula.of.every((part) => holds(part, set));
    case "or":
      return formula.of.some((part) => holds(part, set));
  }
}

/** Every choice of which atoms are true. Undefined if there are too many. */
function settingsOf(formulas: Formula[]): string[][] | undefined {
  const atoms = [...new Set(formulas.flatMap(atomsOf))];
  if (atoms.length > MAX_ATOMS) return undefined;
  return atoms.reduce<string[][]>((sets, atom) => sets.flatMap((set) => [set, [...set, atom]]), [[]]);
}

function modeOf(set: string[]): FloatRules {
  const mode = { denormals: {}, rounding: {} };
  for (const [, control, width] of set.map((atom) => CONTROL.exec(atom)).filter((match) => match !== null)) {
    const [kind, value] = MODES[control as keyof typeof MODES];
    Object.assign(mode[kind], { [width]: value });
  }
  return { ...NO_FLOAT_FLAGS, ...mode };
}

/** The sets of float controls with which it can hold, and from which none can be left out. */
function leastControls(formula: Formula, settings: string[][]): string[][] {
  const sufficient = settings
    .filter((set) => holds(formula, set))
    .map((set) => set.filter((atom) => CONTROL.test(atom)))
    .sort((a, b) => a.length - b.length);
  const least: string[][] = [];
  for (const set of sufficient) if (!least.some((kept) => kept.every((atom) => set.includes(atom)))) least.push(set);
  return least;
}

export interface Guard {
  /** Each least choice of float controls under which it can hold. Empty if it never does. */
  modes: FloatRules[];
  /** Whether a driver asks for the rule because it lacks what is searched for. */
  isLowering: boolean;
  /** The functions and float controls in it that have no meaning here. */
  unknown: string[];
}

/** An option such as `lower_fdiv`, or the absence of one such as `has_bfe`. */
function asksForLowering(formula: Formula, isNegated = false): boolean {
  if (formula.kind === "not") return asksForLowering(formula.of, !isNegated);
  if (formula.kind !== "atom") return formula.of.some((part) => asksForLowering(part, isNegated));
  if (CONTROL.test(formula.text) || /^(true$|info->)/.test(formula.text)) return false;
  // `!a & b` is one atom, and negates a.
  return /lower_/.test(formula.text)
    ? isNegated === formula.text.startsWith("!")
    : !/has_|support_/.test(formula.text) || isNegated;
}

export function readGuard(text: string): Guard {
  const formula = parse(text);
  const settings = settingsOf([formula]);
  const least = settings ? leastControls(formula, settings) : [[]];
  const unknown = atomsOf(formula)
    .filter((atom) => !CONTROL.test(atom))
    .flatMap((atom) => /\w+(?=\()|\w*float_controls\w*/.exec(atom)?.[0] ?? (settings ? [] : atom));
  return { modes: least.map(modeOf), isLowering: asksForLowering(formula), unknown };
}

/** Whether `other` holds wherever `guard` does. */
export function guardImplies(guard: string, other: string): boolean {
  const [premise, conclusion] = [parse(guard), parse(other)];
  return settingsOf([premise, conclusion])?.every((set) => !holds(premise, set) || holds(conclusion, set)) ?? false;
}

/** Whether it can hold in a shader that flushes the denormals of this size. */
export function guardAllowsFlushing(text: string, width: number): boolean {
  const formula = parse(text);
  const controls = atomsOf(formula).filter((atom) => atom.includes("denorm") && CONTROL.exec(atom)?.[2] === `${width}`);
  const flushes = (set: string[]): boolean => controls.every((atom) => set.includes(atom) === atom.includes("flush"));
  return settingsOf([formula])?.some((set) => flushes(set) && holds(formula, set)) ?? false;
}
