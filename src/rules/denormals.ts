/** In a shader that flushes denormals no float operation gives one, so no replacement for it may. */
import { floatBits, FORMATS, isDenormal } from "../core/primitives/float-format.js";
import { NO_FLOAT_FLAGS } from "../nir/decode/float-rules.js";
import { carriedOver, claimOf, type Instance } from "./claim.js";
import { Evaluator, type Assignment } from "./evaluate.js";
import { guardAllowsFlushing } from "./guard.js";
import { evaluatorFor, type Failure } from "./refute.js";
import { partsOf, signatureOf, type Pattern } from "./rule.js";
import { samplesOf } from "./samples.js";

const SAMPLES = 24;
/** Under these, the value was flushed where it was made, or will be where it is used. */
const FLUSHED_ELSEWHERE = /is_created_as_float|is_only_used_as_float|is_only_used_by_fadd/;

/** An input on which the replacement hands on a denormal operand. Only a Mesa with `fcanonicalize` promises that none does. */
export function findUnflushed(instance: Instance, seed: number): Failure | undefined {
  const { rule, tree, sizes } = instance;
  const width = sizes.get(rule.search)!;
  const isFloatOperation = (part: Pattern): boolean =>
    part.kind === "operation" && signatureOf(tree, part.opcode)!.dest.type === "float";
  if (!tree.signatures.has("fcanonicalize") || !isFloatOperation(rule.search) || isFloatOperation(rule.replace))
    return undefined;
  const names = partsOf(rule.search).flatMap((part) => (part.kind === "constant" ? [] : part.conditions));
  if (names.some((name) => FLUSHED_ELSEWHERE.test(name)) || !guardAllowsFlushing(rule.guard, width)) return undefined;

  const format = FORMATS[width];
  const claim = claimOf({ ...instance, mode: { ...NO_FLOAT_FLAGS, denormals: { [width]: "flush" } } }, "bits");
  const run = evaluatorFor(claim);
  // Conditions look at a value as it is, before any flush.
  const unflushed = claimOf(instance, "bits");
  const conditions = new Evaluator(unflushed.premises);
  const meetsConditions = (input: Assignment): boolean =>
    conditions.run(carriedOver(input, claim, unflushed)).allHold(unflushed.premises);
  for (const sample of samplesOf(claim, SAMPLES, seed)) {
    for (const { term } of claim.inputs.filter(({ term }) => term.width === width)) {
      const input = new Map(sample).set(term, floatBits(format.smallestNormal / 2, width));
      if (!meetsConditions(input) || !run.run(input).allHold([...claim.premises, claim.search[0].defined])) continue;
      const [before, after] = [claim.search, claim.replace].map(([{ bits }]) => format.decode(run.valueOf(bits)));
      if (before === 0 && isDenormal(after, format)) return { claim, input, flushes: true };
    }
  }
  return undefined;
}
