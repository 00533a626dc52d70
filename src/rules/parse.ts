/** From what `assets/load-rules.py` prints to rules. */
import { isCommutative } from "../core/primitives/signatures.js";
import { ALU_OPS } from "../nir/spec/alu/index.js";
import type { Operand } from "../nir/spec/alu/op.js";
import { InputError } from "../nir/tree/input-error.js";
import type { BaseType } from "../nir/tree/types.js";
import { signatureOf, variablesOf, type Constant, type Pattern, type Rule, type RuleFile, type Tree } from "./rule.js";

type PythonValue =
  | { op: unknown; args: PythonValue[] }
  | { variable: string }
  | { type: "bool" | "int" | "float"; text: string }
  | { stray: string };

interface PythonRule extends Pick<Rule, "pass" | "line" | "expectedToFail"> {
  search: PythonValue;
  replace: PythonValue;
  condition: string;
}

export interface Loaded {
  rules: PythonRule[];
  hasControlsPerInstruction: boolean;
  /** The result comes last in both lists. */
  opcodes: Record<string, { types: string[]; sizes: number[]; commutative: boolean }>;
}

const OPERATION = /^(~)?!?(\w+)(?:@(\d+))?(?:\(([^)]+)\))?(?:\.([a-pw-z]))?$/;
const VARIABLE = /^(#)?([a-z]+)(?:@(int|uint|bool|float)?(\d+)?)?(?:\(([^)]+)\))?(?:\.([a-pw-z]+))?$/i;
const SPECIAL_FLOATS: Record<string, number> = { inf: Infinity, "-inf": -Infinity };

const componentOf = (letter: string): number => ("xyzw".includes(letter) ? "xyzw" : "abcdefghijklmnop").indexOf(letter);
const numberOf = (digits?: string): number | undefined => (digits === undefined ? undefined : Number(digits));
const listOf = (text?: string): string[] => text?.split(",").map((name) => name.trim()) ?? [];

function textOf(value: PythonValue): string {
  if ("op" in value) return `(${[`'${String(value.op)}'`, ...value.args.map(textOf)].join(", ")})`;
  return "variable" in value ? `'${value.variable}'` : "text" in value ? value.text : value.stray;
}

function constantOf(type: Constant["type"], text: string): Constant {
  if (type === "float") return { kind: "constant", type, value: SPECIAL_FLOATS[text] ?? Number(text) };
  return { kind: "constant", type, value: BigInt(type === "bool" ? text === "True" : text) };
}

function patternOf(value: PythonValue, tree: Tree, fail: (problem: string) => never): Pattern {
  if ("stray" in value) fail(`${value.stray} is not an expression, a variable or a number`);
  if ("text" in value) return constantOf(value.type, value.text);
  if ("variable" in value) {
    const [, hash, name, type, bits, conditions, swizzle] =
      VARIABLE.exec(value.variable) ?? fail(`'${value.variable}' is not a well-formed variable`);
    return {
      kind: "variable",
      name,
      isConstant: hash !== undefined,
      bits: numberOf(bits),
      conditions: [...listOf(type && `@${type}`), ...listOf(conditions)],
      swizzle: swizzle === undefined ? undefined : [...swizzle].map(componentOf),
    };
  }
  const [, tilde, opcode, bits, conditions, component] =
    OPERATION.exec(String(value.op)) ?? fail(`'${String(value.op)}' is not a well-formed opcode`);
  const { srcs } = signatureOf(tree, opcode) ?? fail(`this Mesa has no opcode ${opcode}`);
  if (srcs.length !== value.args.length) fail(`${opcode} takes ${srcs.length} sources, not ${value.args.length}`);
  return {
    kind: "operation",
    opcode,
    bits: numberOf(bits),
    isInexact: tilde !== undefined,
    conditions: listOf(conditions),
    component: component === undefined ? undefined : componentOf(component),
    args: value.args.map((arg) => patternOf(arg, tree, fail)),
  };
}

function ruleOf({ condition, ...rule }: PythonRule, tree: Tree, file: string): Rule {
  function fail(problem: string): never {
    throw new InputError(problem, file, rule.line);
  }
  const [search, replace] = [patternOf(rule.search, tree, fail), patternOf(rule.replace, tree, fail)];
  if (search.kind !== "operation") fail("a rule must search for an expression");
  const bound = new Set(variablesOf(search).map(({ name }) => name));
  const free = variablesOf(replace).find(({ name }) => !bound.has(name));
  if (free) fail(`the replacement uses ${free.name}, which the search does not bind`);
  const parts = [textOf(rule.search), textOf(rule.replace), ...(condition === "true" ? [] : [`'${condition}'`])];
  return { ...rule, search, replace, guard: condition, text: `(${parts.join(", ")})` };
}

/** A file outside any tree has the opcodes that are modelled here. */
function treeOf({ opcodes, hasControlsPerInstruction }: Loaded): Tree {
  const signatures: Tree["signatures"] = new Map();
  for (const [name, { types, sizes, commutative }] of Object.entries(opcodes)) {
    const operands = types.map((type, i): Operand => {
      const [base, bits = 0] = type.split(/(\d+)/);
      return { type: base as BaseType, bits: Number(bits), components: sizes[i] };
    });
    signatures.set(name, { srcs: operands.slice(0, -1), dest: operands.at(-1)!, isCommutative: commutative });
  }
  if (signatures.size === 0)
    for (const [name, { srcs, dest }] of ALU_OPS)
      signatures.set(name, { srcs, dest, isCommutative: isCommutative(name) });
  return { signatures, hasControlsPerInstruction };
}

export function parseRules(loaded: Loaded, name: string): RuleFile {
  const tree = treeOf(loaded);
  return { name, tree, rules: loaded.rules.map((rule) => ruleOf(rule, tree, name)) };
}
