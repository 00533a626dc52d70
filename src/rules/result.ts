import type { Obstacle } from "../check/outcome.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Bits } from "../core/program.js";
import { groupBy } from "../core/group-by.js";
import { cone } from "../prove/terms/graph.js";
import type { Instance } from "./claim.js";

import { evaluatorFor, type Failure } from "./refute.js";
import { variablesOf } from "./rule.js";
import type { Value } from "./scalars.js";

export interface RuleCounterexample {
  /** Such as `a@32, b@32`. */
  sizes: string;
  /** By variable. A value is its bits in hexadecimal and then what they mean. */
  operands: Record<string, string>;
  search: string;
  replacement: string;
  /** What it takes of the device or the shader. */
  given?: string;
}

/** Plain JSON: `--json` prints it as it is. */
export interface RuleResult {
  rule: string;
  file: string;
  line: number;
  pass: string;
  verdict: "proved" | "tested" | "inexact" | "differs" | "unknown";
  reason: string;
  /** A refutation is `as-declared` if Mesa expects it, or an earlier rule takes every failing case. */
  status: "preserved" | "as-declared" | "unexpected" | "undecided";
  obstacle?: Obstacle;
  /** Set when a proof takes floats for real numbers, and so says nothing of their bits. */
  overReals?: true;
  counterexample?: RuleCounterexample;
  suggestion?: string;
  expectedToFail?: true;
  shadowedBy?: { rule: string; line: number };
}

export function describeSizes({ rule, sizes }: Instance): string {
  const variables = new Set(variablesOf(rule.search).map((variable) => `${variable.name}@${sizes.get(variable)}`));
  return [...variables, `result@${sizes.get(rule.search)}`].join(", ");
}

function show(bits: Bits, width: number, isFloat: boolean): string {
  if (width === 1) return String(bits === 1);
  const hex = `0x${bits.toString(16).padStart(width / 4, "0")}`;
  const value = isFloat && FORMATS[width] ? FORMATS[width].decode(bits) : BigInt.asIntN(width, BigInt(bits));
  const isWholeFloat = typeof value === "number" && Number.isInteger(value) && Math.abs(value) < 1e21;
  return `${hex} (${Object.is(value, -0) ? "-0" : value}${isWholeFloat ? ".0" : ""})`;
}

const vector = (components: string[]): string => (components.length > 1 ? `[${components.join(", ")}]` : components[0]);

export function counterexampleOf(instance: Instance, { claim, input, flushes }: Failure): RuleCounterexample {
  const run = evaluatorFor(claim).run(input);
  const result = (values: Value[]): string =>
    vector(
      values.map(({ bits, defined }) =>
        run.valueOf(defined) ? show(run.valueOf(bits), bits.width, claim.isFloat) : "undefined",
      ),
    );
  const operands = [...groupBy(claim.inputs, ({ variable }) => variable)].map(([name, components]) => {
    const shown = components
      .toSorted((a, b) => a.component - b.component)
      .map(({ term, types }) =>
        show(input.get(term) ?? 0, term.width, types.has("float") || (claim.isFloat && types.has("moved"))),
      );
    return [name, vector(shown)];
  });
  const truncates = input.get(claim.truncatesHalves) && cone([claim.holds]).includes(claim.truncatesHalves);
  return {
    sizes: describeSizes(instance),
    operands: Object.fromEntries(operands),
    search: result(claim.search),
    replacement: result(claim.replace),
    given: flushes
      ? "the shader flushes denormals"
      : truncates
        ? "conversions to 16 bits round toward zero"
        : undefined,
  };
}
