import type { Shader } from "../ir/types.js";
import type { Assumptions } from "./assumptions.js";
import { Machine, type Execution } from "./execute/machine.js";
import type { Contents } from "./execute/memory.js";
import { Names } from "./inputs.js";
import { lowerAlone, USUAL_READING } from "./lower/index.js";
import { emissions, finalCoverage, observedWords, ownerName } from "./observables.js";
import { Unsupported, type Program } from "./program.js";
import { hex, showValue, type NamedInput } from "./show.js";
import { poolOf, STYLES } from "./values.js";
import { World } from "./world.js";

export interface Effect {
  name: string;
  value: string;
}

export interface RunReport {
  status: "ran" | "unknown";
  reason?: string;
  inputs: NamedInput[];
  effects: Effect[];
}

export interface RunSettings {
  seed?: number;
  assume?: Assumptions;
}

const ATTEMPTS = 60;
const FUEL = 5_000_000;

function wordEffects(contents: Contents, owner: string): Effect[] {
  return [...observedWords(contents)].map((word) => ({
    name: word.space.describe(word.keys, word.address) + owner,
    value: showValue((word.defined & word.written) === word.written ? word : { ...word, doubt: NaN }),
  }));
}

export function effectsOf({ stage, dispatch }: Program, execution: Execution): Effect[] {
  const lanes = execution.lanes.filter((lane) => lane.coverage !== 0);
  const perLane = lanes.flatMap((lane): Effect[] => {
    const owner = ownerName(stage, lane, lanes.length > 1, dispatch.perSample);
    if (stage === "geometry") {
      let vertices = 0;
      return emissions(lane, dispatch.emitsPoints).flatMap(({ outputs, stream }) =>
        outputs
          ? wordEffects(outputs, ` of vertex ${vertices++}${stream ? ` in stream ${stream}` : ""}${owner}`)
          : [{ name: `primitive${owner}`, value: "ended" }],
      );
    }
    if (lane.helper) return [{ name: `coverage${owner}`, value: "discarded" }];
    const coverage = dispatch.seesSamples
      ? [{ name: `coverage${owner}`, value: hex(finalCoverage(lane).mask, 8) }]
      : [];
    return [...coverage, ...wordEffects(lane.own, owner)];
  });
  return [...perLane, ...wordEffects(execution.shared, "")];
}

/** Executes a shader once, on the first seeded input for which it ends and does something defined. */
export function run(shader: Shader, { seed = 0, assume = {} }: RunSettings = {}): RunReport {
  const unknown = (reason: string): RunReport => ({ status: "unknown", reason, inputs: [], effects: [] });
  let [program, machine]: [Program?, Machine?] = [];
  try {
    program = lowerAlone(shader, { ...USUAL_READING, assume });
    machine = new Machine(program, program.dispatch);
  } catch (error) {
    if (error instanceof Unsupported) return unknown(`unsupported: ${error.message}`);
    throw error;
  }

  const pool = poolOf([program]);
  let best: RunReport | undefined;
  let budget = 4 * FUEL;
  for (let attempt = 0; attempt < ATTEMPTS && budget > 0; attempt++) {
    const world = new World(((seed % 2 ** 20) * ATTEMPTS * STYLES.length + attempt) >>> 0, pool);
    const execution = machine.run(world, { fuel: FUEL, role: "before" });
    budget -= execution.cost;
    if (!execution.finished || execution.findings.undefinedBehaviour) continue;
    const effects = effectsOf(program, execution);
    const report: RunReport = { status: "ran", inputs: new Names(world, [shader]).inputs(), effects };
    if (!execution.findings.strayed && effects.some(({ value }) => value !== "discarded" && value !== "undefined"))
      return report;
    best ??= report;
  }
  return (
    best ??
    unknown(budget > 0 ? "its behaviour was undefined on every input tried" : "it did not finish within the budget")
  );
}
