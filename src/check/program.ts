import { Unsupported } from "../core/program.js";
import { isByName, type Family } from "../core/resources.js";
import { InputError } from "../nir/tree/input-error.js";
import type { Shader } from "../nir/tree/types.js";
import { Tester } from "../search/tester.js";
import { conclude, differs, unknown } from "./conclude.js";
import { Inquiry } from "./inquiry.js";
import type { CheckOptions, Outcome } from "./outcome.js";

const isVarying = (family: Family): boolean => family === "inputs" || family === "outputs";

/** Runs a whole program's stages one into the next, if nothing but their varyings is in doubt. */
function testWhole(stages: Inquiry[], seed: number): Tester | undefined {
  if (!/^vertex(,geometry)?,fragment$/.test(stages.map(({ pair }) => pair.before.stage).join())) return undefined;
  const { changes } = stages[stages.length - 1];
  const isClear = stages.every(
    ({ changes: { doubts }, pair }) =>
      [...doubts.keys()].every(
        (family) => isVarying(family) && (family !== "inputs" || pair.before.stage !== "vertex"),
      ) &&
      [pair.before, pair.after].every(({ footprint }) =>
        [...footprint.spaces.values()].every(
          ({ space, live }) => !(live.size && isByName(space) && isVarying(space.family)),
        ),
      ),
  );
  // A uniform of two stages has two cells here, so linking's moving a read of it would look like a change.
  const uniforms = stages.flatMap(({ shaders }) => [
    ...new Set(
      shaders.flatMap(({ variables }) => variables.flatMap(({ mode, name }) => (mode === "uniform" ? [name] : []))),
    ),
  ]);
  if (!isClear) return undefined;
  const doubts = new Map(
    new Set(uniforms).size < uniforms.length ? [["constants", "two stages share a uniform"] as const] : [],
  );
  return new Tester(
    stages.map(({ pair }) => pair),
    { ...changes, doubts },
    stages[stages.length - 1].changedBlocks(),
    seed,
  ).explore();
}

/**
 * Two builds may link a program differently, so that its stages compare only together. Takes the verdict on one stage
 * alone, and returns a better one if the whole program gives it.
 */
export function inProgram(alone: Outcome, shader: Shader, options: CheckOptions): Outcome {
  if (!options.program || (alone.verdict !== "differs" && alone.obstacle !== "interface-changed")) return alone;
  let stages: Inquiry[];
  try {
    stages = options.program().map((shaders) => new Inquiry(shaders, options));
  } catch (error) {
    if (error instanceof Unsupported || error instanceof InputError) return alone;
    throw error;
  }
  const own = stages.findIndex(({ pair }) => pair.before.stage === shader.stage);
  const isLast = own === stages.length - 1;

  if (alone.verdict === "differs") {
    const neighbours = [stages[own - 1], stages[own + 1]].filter(Boolean);
    const onVaryings = isLast || stages[own].test().witness?.difference.isLinkable;
    const isCompensated =
      onVaryings && neighbours.some((stage) => !stage.test().agrees) && testWhole(stages, options.seed ?? 0)?.agrees;
    return isCompensated
      ? unknown("interface-changed", "linking divided the work between the stages differently; together they agree")
      : alone;
  }
  // An earlier stage is to blame for what the fragment shader does only if that shader itself is as it was.
  const mayDecide = !stages[own].unmodelled && (isLast || stages.slice(own + 1).every((stage) => stage.test().agrees));
  const whole = mayDecide ? testWhole(stages, options.seed ?? 0) : undefined;
  if (whole?.witness) {
    const outcome = differs(whole.witness);
    return { ...outcome, reason: `with the program's stages run together, the fragment shader's ${outcome.reason}` };
  }
  return isLast && whole?.agrees ? conclude(whole, stages[own].pair, ", fed by the stages before it") : alone;
}
