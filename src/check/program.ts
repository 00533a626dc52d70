/** Two builds may link a program differently, so that its stages compare only together. */
import { Unsupported } from "../core/program.js";
import { usesHardwareInterface } from "../link/hardware-interface.js";
import { survey } from "../link/pair.js";
import { learnPlacement } from "../link/placement/index.js";
import { dropsBufferVariables, movesVariable, varyingsOf } from "../link/varyings.js";
import { InputError } from "../nir/tree/input-error.js";
import type { Shader } from "../nir/tree/types.js";
import { unknown } from "./conclude.js";
import { worstOf } from "./entry-points.js";
import { Inquiry } from "./inquiry.js";
import { passes, passesPlainly, type CheckOptions, type Outcome } from "./outcome.js";
import { judgePipeline, type Stages } from "./pipeline.js";
import { underPlacement } from "./placed.js";

/** Whether the verdict on a stage alone may turn on what linking did to its neighbours. */
export function mayBeLinking(alone: Outcome, shaders: Stages[number], { linked }: CheckOptions): boolean {
  if (!concernsVaryings(alone, shaders) || usesHardwareInterface(shaders[0])) return false;
  if (!usesHardwareInterface(shaders[1])) return true;
  // A stage's first dump after linking may be one in which the driver has placed its resources, but not its varyings.
  const [before, after] = shaders.map(survey);
  const staysLowered = (mode: "shader_in" | "shader_out"): boolean =>
    before.numbered.has(mode) === after.numbered.has(mode);
  return (
    Boolean(linked) &&
    staysLowered("shader_in") &&
    staysLowered("shader_out") &&
    varyingsOf(before) !== varyingsOf(after)
  );
}

function concernsVaryings(alone: Outcome, shaders: Stages[number]): boolean {
  const [before, after] = shaders.map(survey);
  if (movesVariable(before, after)) return true;
  if (alone.verdict === "proved") return false;
  if (alone.verdict === "differs") return true;
  if (alone.obstacle === "interface-changed" && !dropsBufferVariables(before, after)) return true;
  return !passesPlainly(alone) && varyingsOf(before) !== varyingsOf(after);
}

export function wholeOutcome(stages: Stages, options: CheckOptions): Outcome {
  const placements = stages.map(([before, after]) => (before === after ? undefined : learnPlacement(before, after)));
  const placed = placements.map((placement) => (placement && "shaders" in placement ? placement : undefined));
  const isPlacing = stages.some(([, after]) => usesHardwareInterface(after));
  const [first, ...others] = judgePipeline(
    stages.map((shaders, i) => placed[i]?.shaders ?? shaders),
    isPlacing && options.together === "fully" ? { ...options, together: "quickly" } : options,
  );
  const whole = worstOf(first, others);
  if (whole.verdict === "differs" && (isPlacing || placed.some(Boolean)))
    return unknown("interface-changed", `${whole.reason}, but the driver chose a layout in the same step`);
  return placed.reduce(
    (outcome, placement) => (placement ? underPlacement(outcome, placement.assumption) : outcome),
    whole,
  );
}

function inWhole(alone: Outcome, own: number, stages: Stages, options: CheckOptions): Outcome {
  const testAlone = (stage: number): ReturnType<Inquiry["test"]> | undefined =>
    stages[stage] && new Inquiry(stages[stage], options).test();
  const isDisturbed = (stage: number): boolean => testAlone(stage)?.agrees === false;
  // A change that no neighbour makes up for is a fault, even in a varying that nothing reads.
  if (alone.verdict === "differs" && !isDisturbed(own - 1) && !isDisturbed(own + 1)) return alone;

  if (stages.flat().some(usesHardwareInterface)) return alone;

  const outcomes = judgePipeline(stages, options);
  const whole = worstOf(outcomes[0], outcomes);
  if (passes(whole)) return alone.verdict === "proved" ? alone : whole;
  if (whole.verdict === "unknown" || alone.verdict === "differs") return alone;
  const isToBlame = own < outcomes.length && !stages.some((_, stage) => stage !== own && testAlone(stage)?.witness);
  return isToBlame ? whole : alone;
}

/** Takes the verdict on one stage alone, and returns a better one if the whole program gives it. */
export function inProgram(
  alone: Outcome,
  shaders: Stages[number],
  options: CheckOptions,
  isValid: (shader: Shader) => boolean,
): Outcome {
  if (!options.program || !mayBeLinking(alone, shaders, options)) return alone;
  try {
    const stages = options.program();
    const own = stages.findIndex(([{ stage }]) => stage === shaders[0].stage);
    return stages.flat().every(isValid) ? inWhole(alone, own, stages, options) : alone;
  } catch (error) {
    if (error instanceof Unsupported || error instanceof InputError) return alone;
    throw error;
  }
}
