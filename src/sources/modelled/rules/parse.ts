import { ALU_OPS } from "../../../nir/spec/alu/index.js";
import { InputError } from "../../../nir/tree/input-error.js";
import { unknownName } from "../suggest.js";
import { parseCondition, type Condition } from "./condition.js";

export type Pattern = Operation | Placeholder | Literal;

export interface Operation {
  kind: "operation";
  op: string;
  /** `~`: does not match exact instructions. */
  inexact: boolean;
  /** `!`: the replacement is exact. */
  exact: boolean;
  bits?: number;
  operands: Pattern[];
}

export interface Placeholder {
  kind: "placeholder";
  name: string;
  /** `#`: matches only constants. */
  constant: boolean;
  bits?: number;
}

/** A `number` was written as a float, a `bigint` as an integer or a boolean. */
export interface Literal {
  kind: "literal";
  value: number | bigint;
}

export interface Rule {
  search: Operation;
  replace: Pattern;
  condition?: Condition;
}

/** It bounds the nesting too, of patterns and of conditions. */
const MAX_LENGTH = 2000;

/** Python's syntax: a tuple, or a word with any quotes still on it. */
type Term = string | Term[];

/** Reads `(search, replacement)` or `(search, replacement, condition)`, as nir_opt_algebraic spells them. */
export function parseRule(text: string): Rule {
  if (text.length > MAX_LENGTH) throw new InputError(`a rule is longer than the limit of ${MAX_LENGTH} characters`);
  const term = parseTerm(text);
  if (!Array.isArray(term) || term.length < 2 || term.length > 3) {
    throw new InputError("a rule is (search, replacement) or (search, replacement, 'condition')");
  }
  const [search, replace] = term.slice(0, 2).map(toPattern);
  if (search.kind !== "operation") throw new InputError("a rule searches for an operation, such as ('iadd', a, 0)");
  const bound = placeholdersOf(search);
  const unbound = placeholdersOf(replace).find((name) => !bound.includes(name));
  if (unbound) throw new InputError(`the replacement uses ${unbound}, which the search does not bind`);

  const condition = term.at(2);
  if (Array.isArray(condition)) throw new InputError("a rule's condition is a string, such as 'options->lower_fsub'");
  return { search, replace, condition: condition === undefined ? undefined : parseCondition(unquote(condition)) };
}

function parseTerm(text: string): Term {
  const open: Term[][] = [[]];
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|[^\s(),'"]+|[^\s,]/g)) {
    if (token === "'" || token === '"') throw new InputError("the rule has an unclosed quote");
    if (token === ")" && open.length === 1) throw new InputError('the rule has a ")" too many');
    if (token === "(") open.push([]);
    else {
      const term = token === ")" ? open.pop()! : token;
      open.at(-1)!.push(term);
    }
  }
  if (open.length > 1) throw new InputError('the rule lacks a ")"');
  return open[0].length === 1 ? open[0][0] : open[0];
}

function toPattern(term: Term): Pattern {
  if (Array.isArray(term)) return toOperation(term);
  if (term === "True" || term === "False") return { kind: "literal", value: term === "True" ? -1n : 0n };
  const integer = /^(-?)(0x[\da-f]+|\d+)$/i.exec(term);
  if (integer) return { kind: "literal", value: BigInt(integer[2]) * (integer[1] ? -1n : 1n) };
  if (!Number.isNaN(Number(term))) return { kind: "literal", value: Number(term) };

  const parts = /^(#?)([a-z]\w*)(?:@(1|8|16|32|64))?$/i.exec(unquote(term));
  if (!parts) throw new InputError(`cannot read ${term}: an operand is a number or a name such as a, '#a' or 'a@32'`);
  return { kind: "placeholder", name: parts[2], constant: parts[1] === "#", bits: Number(parts[3]) || undefined };
}

function toOperation([head, ...operands]: Term[]): Operation {
  const parts = typeof head === "string" && /^([~!]?)(\w+)(?:@(1|8|16|32|64))?$/.exec(unquote(head));
  if (!parts) throw new InputError(`expected an opcode such as 'fadd', '~fadd' or 'fadd@32', not ${head ?? "()"}`);
  const [, mark, op, bits] = parts;
  const signature = ALU_OPS.get(op);
  if (!signature) throw new InputError(unknownName("opcode", op, ALU_OPS.keys()));
  if (operands.length !== signature.srcs.length) {
    throw new InputError(`${op} takes ${signature.srcs.length} operands, not ${operands.length}`);
  }
  const flags = { inexact: mark === "~", exact: mark === "!" };
  return { kind: "operation", op, ...flags, bits: Number(bits) || undefined, operands: operands.map(toPattern) };
}

function placeholdersOf(pattern: Pattern): string[] {
  if (pattern.kind === "operation") return pattern.operands.flatMap(placeholdersOf);
  return pattern.kind === "placeholder" ? [pattern.name] : [];
}

function unquote(word: string): string {
  return /^['"]/.test(word) ? word.slice(1, -1) : word;
}
