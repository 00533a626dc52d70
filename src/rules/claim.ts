/** What a rule claims at one choice of sizes, as terms. */
import type { FloatRules } from "../nir/decode/float-rules.js";
import { floatLike, masked, range } from "../nir/spec/alu/idioms.js";
import type { Scalar } from "../nir/spec/alu/op.js";
import { SMALL_FLOAT_OPS } from "../nir/spec/alu/small-floats.js";
import { wrapBits } from "../core/primitives/integer.js";
import { Unsupported } from "../core/program.js";
import { Graph, isConstant, type Term } from "../prove/terms/graph.js";
import { equal } from "../prove/terms/integer.js";
import { all, and, implies, not, or } from "../prove/terms/logic.js";
import { BLINDNESS, type Blindness } from "./conditions.js";
import type { Assignment } from "./evaluate.js";
import { Meaning, MOVES, type Input, type Marks } from "./meaning.js";
import { operationsOf, signatureOf, type Pattern, type Rule, type Tree } from "./rule.js";
import { FIRST, TermScalars, type Value } from "./scalars.js";
import type { Sizes } from "./sizes.js";

export interface Instance {
  rule: Rule;
  tree: Tree;
  sizes: Sizes;
  mode: FloatRules;
  /** Cases to leave out, such as those that an earlier rule takes. */
  excluded?: Exclusion[];
  /** Also leaves out the cases in which the replacement breaks an operation's precondition. */
  grantsPreconditions?: boolean;
}

export type Exclusion = (s: TermScalars, meaning: Meaning) => Scalar;

/** `bits` takes floats as IEEE does, with the latitude of the marks. `reals` leaves the marks out, for a prover that knows no NaN. */
export type Arithmetic = "bits" | "reals";

export interface Claim {
  g: Graph;
  inputs: Input[];
  /** An input of the device's: whether a conversion to 16 bits rounds toward zero. */
  truncatesHalves: Term;
  premises: Term[];
  /** The components that users see. */
  search: Value[];
  replace: Value[];
  isFloat: boolean;
  /** A float in a format that NIR holds in an integer, so that rounding moves it by one. */
  isPackedFloat: boolean;
  /** Whether the replacement gives one of the results that the search may. */
  holds: Term;
}

/** The same operands for another claim of the rule, which has terms of its own. */
export const carriedOver = (input: Assignment, from: Claim, to: Claim): Assignment =>
  new Map(to.inputs.map(({ term }, i) => [term, input.get(from.inputs[i].term) ?? wrapBits(0, term.width)]));

const MAX_WORK = 300_000;
const MAX_CHOICES = 6;
const FLOAT_MARKS = ["nsz", "nnan", "ninf"];

function givesFloat(pattern: Pattern, tree: Tree): boolean {
  if (pattern.kind !== "operation") return pattern.kind === "constant" && pattern.type === "float";
  if (MOVES.test(pattern.opcode)) return pattern.args.some((arg) => givesFloat(arg, tree));
  return signatureOf(tree, pattern.opcode)!.dest.type === "float";
}

function marksOf({ rule, tree }: Instance, arithmetic: Arithmetic): Marks {
  const shared = tree.hasControlsPerInstruction ? [] : operationsOf(rule.search).flatMap((part) => part.conditions);
  return ({ conditions }) => [
    ...conditions.filter((name) => !FLOAT_MARKS.includes(name)),
    ...FLOAT_MARKS.filter((mark) => arithmetic === "bits" && [...conditions, ...shared].includes(mark)),
  ];
}

function blindnessOf({ rule: { search }, tree }: Instance): Blindness {
  const unseen: Blindness = Object.assign({}, ...search.conditions.map((name) => BLINDNESS.get(name)));
  if (givesFloat(search, tree)) unseen.nanBits = true;
  if (!tree.hasControlsPerInstruction && search.conditions.includes("nsz")) unseen.zeroSign = true;
  return unseen;
}

const FIELD_OPS = new Set<Term["op"]>(["u2u", "ushr", "low32", "high32"]);

/** The parts of inputs that reach a float operand as they are. */
function inputFieldsIn(term: Term): Term[] {
  if (term.op === "cases") return term.args.filter((_, i) => i % 2 === 1).flatMap(inputFieldsIn);
  const isField = ({ op, args: [whole, ...rest] }: Term): boolean =>
    op === "unknown" || (FIELD_OPS.has(op) && isField(whole) && rest.every(isConstant));
  return isField(term) ? [term] : [];
}

/** The search under every choice among the results that its operations may give, the usual one first. */
function* variantsOf(s: TermScalars, evaluate: () => Scalar[]): Generator<Scalar[]> {
  const pending: boolean[][] = [[]];
  for (const given of pending) {
    const made = new Map<string, boolean>();
    s.choose = (key) => made.get(key) ?? made.set(key, given[made.size] ?? false).get(key)!;
    const result = evaluate();
    s.choose = FIRST;
    yield result;
    if (pending.length > 2 ** MAX_CHOICES) throw new Unsupported("so many results with a choice of rounding or sign");
    const choices = [...made.values()];
    for (let i = given.length; i < choices.length; i++) pending.push([...choices.slice(0, i), true]);
  }
}

/** Throws `Unsupported` for an opcode without a model, and `GiveUp` for a rule that is too large. */
export function claimOf(instance: Instance, arithmetic: Arithmetic): Claim {
  const { rule, tree, sizes, mode, excluded = [] } = instance;
  const g = new Graph();
  g.limit = MAX_WORK;
  const s = new TermScalars(g, mode);
  const truncatesHalves = g.unknown("truncates halves", 1);
  // Integers are only modelled as rounding to nearest, so a device that converts one to a half does so too.
  const convertsInteger = operationsOf(rule.search).some((it) => /^[iu]2f/.test(it.opcode) && sizes.get(it) === 16);
  if (arithmetic === "bits" && !convertsInteger) s.truncatesHalves = truncatesHalves;
  s.keepsToMediump = arithmetic === "reals";
  const meaning = new Meaning(s, tree, sizes);
  const bit = (scalar: Scalar): Term => s.valueOf(scalar).bits;

  const unseen = blindnessOf(instance);
  const isFloat = unseen.nanBits === true && sizes.get(rule.search)! >= 16;
  const isPackedFloat = Object.hasOwn(SMALL_FLOAT_OPS, rule.search.opcode);
  const count = (rule.search.component === undefined && signatureOf(tree, rule.search.opcode)!.dest.components) || 1;
  const seen = (components: Scalar[]): Scalar[] =>
    range(count)
      .filter((i) => !unseen.components?.includes(i))
      .map((i) => (unseen.above ? masked(s, components[i], 2 ** unseen.above - 1) : components[i]));
  const marks = marksOf(instance, arithmetic);
  const searched = (): Scalar[] => seen(meaning.of(rule.search, count, marks));

  const search = searched();
  // NIR keeps no NaN's bits, so one NaN stands for all.
  const fields = arithmetic === "bits" ? [...s.floats].flatMap(inputFieldsIn).map((term) => s.of(term)) : [];
  const usualNans = fields.map((a) => or(g, bit(s.op("feq", a, a)), equal(g, bit(a), bit(floatLike(s, a, NaN)))));
  s.assumptions.length = 0;
  const replace = seen(meaning.of(rule.replace, count));
  const granted = instance.grantsPreconditions ? [...s.assumptions] : [];

  function agree(a: Scalar, b: Scalar): Term {
    const [x, y] = [s.valueOf(a), s.valueOf(b)];
    let same = equal(g, x.bits, y.bits);
    if (isFloat && same !== g.true) {
      same = or(g, same, and(g, not(g, bit(s.op("feq", a, a))), not(g, bit(s.op("feq", b, b)))));
      if (unseen.zeroSign) same = or(g, same, bit(s.op("feq", a, b)));
    }
    return implies(g, x.defined, and(g, y.defined, same));
  }

  let holds = g.false;
  for (const variant of arithmetic === "bits" ? variantsOf(s, searched) : [search]) {
    holds = or(
      g,
      holds,
      all(
        g,
        variant.map((a, i) => agree(a, replace[i])),
      ),
    );
    if (holds === g.true) break;
  }
  const premises = [
    ...meaning.premises,
    ...usualNans,
    ...granted,
    ...excluded.map((it) => not(g, bit(it(s, meaning)))),
  ];
  const values = (scalars: Scalar[]): Value[] => scalars.map((scalar) => s.valueOf(scalar));
  const inputs = [...meaning.inputs.values()];
  return {
    g,
    inputs,
    truncatesHalves,
    premises,
    search: values(search),
    replace: values(replace),
    isFloat,
    isPackedFloat,
    holds,
  };
}
