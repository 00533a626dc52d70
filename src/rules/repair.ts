/** A mark or a condition that makes a refuted rule hold. */
import { Unsupported } from "../core/program.js";
import { GiveUp } from "../prove/terms/graph.js";
import { claimOf, type Instance } from "./claim.js";
import { decide, type Effort, type Latitude } from "./decide.js";
import type { Input } from "./meaning.js";
import { testBits, testReals } from "./refute.js";
import { hasFloats, variablesOf, type Operation, type Pattern } from "./rule.js";
import { samplesOf } from "./samples.js";

interface Repair {
  advice: string;
  /** The conditions to add to a part of the search. */
  adds(part: Pattern): string[];
  latitude?: Latitude;
}

const SAMPLES = 500;
const MARKS = [["nsz"], ["nnan"], ["ninf"], ["nnan", "nsz"], ["nnan", "ninf"], ["nnan", "ninf", "nsz"]];
const FOR_FLOATS = ["is_a_number", "is_finite", "is_not_negative", "is_not_positive", "is_not_zero", "is_integral"];
/** These take only constants. */
const FOR_INTEGERS = [
  "is_not_const_zero",
  "is_ult_32",
  "is_5lsb_not_zero",
  "is_upper_half_zero",
  "is_pos_power_of_two",
];

function repairsFor({ rule, tree }: Instance, inputs: Input[]): Repair[] {
  const constants = new Set(variablesOf(rule.search).flatMap(({ name, isConstant }) => (isConstant ? [name] : [])));
  const variables = inputs.filter(({ component, term }) => component === 0 && term.width > 1);
  const conditions = variables.flatMap(({ variable, types }) =>
    (types.has("float") ? FOR_FLOATS : constants.has(variable) ? FOR_INTEGERS : []).map((condition): Repair => ({
      advice: `add the condition ${variable}(${condition})`,
      adds: (part) => (part.kind === "variable" && part.name === variable ? [condition] : []),
    })),
  );
  if (!hasFloats(rule, tree)) return conditions;
  const marks = MARKS.map((names): Repair => ({
    advice: `mark every float operation of the search (${names.join(",")})`,
    adds: (part) => (part.kind === "operation" ? names : []),
  }));
  const inexact: Repair = {
    advice: "mark it inexact with ~",
    adds: () => [],
    latitude: "marked",
  };
  return tree.hasControlsPerInstruction ? [...marks, inexact, ...conditions] : [inexact, ...conditions];
}

function repaired(instance: Instance, { adds }: Repair): Instance {
  const sizes = new Map(instance.sizes);
  function rebuilt(part: Pattern): Pattern {
    if (part.kind === "constant") return part;
    const args = part.kind === "operation" ? { args: part.args.map(rebuilt) } : {};
    const copy = { ...part, ...args, conditions: [...part.conditions, ...adds(part)] };
    sizes.set(copy, sizes.get(part)!);
    return copy;
  }
  return { ...instance, sizes, rule: { ...instance.rule, search: rebuilt(instance.rule.search) as Operation } };
}

function passesTests(instance: Instance, latitude: Latitude, seed: number): boolean {
  try {
    const claim = claimOf(instance, latitude === "none" ? "bits" : "reals");
    const { failure, compared } = (latitude === "none" ? testBits : testReals)(claim, samplesOf(claim, SAMPLES, seed));
    return !failure && compared > 0;
  } catch (error) {
    if (error instanceof Unsupported || error instanceof GiveUp) return false;
    throw error;
  }
}

/** The first simple change under which the rule still matches something, and is no longer refuted. */
export async function suggestRepair(instance: Instance, own: Latitude, effort: Effort): Promise<string | undefined> {
  for (const repair of repairsFor(instance, claimOf(instance, "reals").inputs)) {
    const [changed, latitude] = [repaired(instance, repair), repair.latitude ?? own];
    if (!passesTests(changed, latitude, effort.seed)) continue;
    const { verdict } = await decide(changed, latitude, effort);
    if (verdict === "proved" || verdict === "tested") return `${repair.advice}; this case is then ${verdict}`;
  }
  return undefined;
}
