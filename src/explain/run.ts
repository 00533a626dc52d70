import type { Assumptions } from "../core/assumptions.js";
import { FIRM, UNDEFINED } from "../core/primitives/doubt.js";
import { Unsupported, type Dispatch, type Program } from "../core/program.js";
import { USUAL_READING } from "../core/reading.js";
import { signatureOfCall } from "../core/statements.js";
import { guessedCall } from "../execute/journal.js";
import type { Contents } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution } from "../execute/machine.js";
import { emissions, finalCoverage, observedWords, ownerName } from "../execute/observables.js";
import { hex, showValue, type NamedInput } from "../execute/show.js";
import type { Cell } from "../execute/sites.js";
import { poolOf, STYLES } from "../execute/values.js";
import { idOf } from "../execute/world.js";
import { lowerAlone } from "../link/pair.js";
import type { Shader } from "../nir/tree/types.js";
import { GivenWorld, plainest, savedPins, sideOf, type Saved } from "./given.js";
import { HandInputs } from "./hand-inputs.js";
import { Names, pinsOf } from "./inputs.js";
import { Tracer } from "./trace.js";
import { isNoise, pathText, Steps, storedKind, type TraceStep } from "./trace-steps.js";

export interface Effect {
  name: string;
  value: string;
  /** It has the value that it had at the start. */
  unwritten?: true;
}

export interface RunReport {
  status: "ran" | "unknown";
  reason?: string;
  inputs: NamedInput[];
  effects: Effect[];
  /** With a saved input: which side of its pair this shader is. */
  side?: "before" | "after";
  /** The names in `set` that no input answered to. */
  unset?: string[];
  trace?: TracedLane[];
  /** The trace stops before the run did. */
  truncated?: true;
}

export interface TracedLane {
  /** Such as `pixel 1 (helper)`. */
  lane: string;
  path: string;
  steps: TraceStep[];
}

export interface RunSettings {
  seed?: number;
  assume?: Assumptions;
  /** A counterexample to repeat. It fixes the seed, and the inputs that `set` leaves alone. */
  input?: Saved;
  /** Values by name, as in `{ "uniform tint": "1, 0.5, 0, 1" }`. */
  set?: Record<string, string>;
  trace?: boolean;
}

type Answer = (cell: Cell, world: GivenWorld) => number | undefined;

const ATTEMPTS = 60;
const FUEL = 5_000_000;
/** Probes take fuel too. */
const TRACED_FUEL = 4 * FUEL;

interface Telling {
  stage: string;
  dispatch: Dispatch;
  names: Names;
  /** Knows the types of what was stored. */
  tracer?: Tracer;
  /** Says of every fragment that it is kept, in a counterexample's words. */
  alwaysCoverage?: boolean;
}

function effectsOf(execution: Execution, { stage, dispatch, names, tracer, alwaysCoverage }: Telling): Effect[] {
  const wordEffects = (contents: Contents, owner: string): Effect[] =>
    observedWords(contents).map((word) => {
      const value = (word.defined & word.written) === word.written ? word : { ...word, doubt: UNDEFINED };
      return {
        name: names.place(word) + owner,
        value: showValue(value, 32, storedKind(tracer?.writerOf(word), stage)),
      };
    });
  const lanes = execution.lanes.filter((lane) => lane.coverage !== 0);
  const perLane = lanes.flatMap((lane): Effect[] => {
    const owner = ownerName(stage, lane, lanes.length > 1, dispatch.perSample);
    if (stage === "geometry") {
      let vertices = 0;
      return emissions(lane, dispatch.emitsPoints).flatMap(({ outputs, stream, what }) =>
        outputs
          ? wordEffects(outputs, ` of vertex ${vertices++}${stream ? ` in stream ${stream}` : ""}${owner}`)
          : [{ name: `primitive${owner}`, value: what === "cut" ? "ended" : "miscounted" }],
      );
    }
    if (lane.helper) return [{ name: `coverage${owner}`, value: "discarded" }];
    const mask = hex(finalCoverage(lane).mask, 8);
    const value = alwaysCoverage ? `kept, with samples ${mask}` : mask;
    const coverage = alwaysCoverage || dispatch.seesSamples ? [{ name: `coverage${owner}`, value }] : [];
    return [...coverage, ...wordEffects(lane.own, owner)];
  });
  const calls = execution.journal.flatMap((entry): Effect[] => {
    if (entry.kind !== "call" || entry.call.opacity.purity !== "effect" || !lanes.includes(entry.lane)) return [];
    const name = signatureOfCall(entry.call) + ownerName(stage, entry.lane, lanes.length > 1, dispatch.perSample);
    return [{ name, value: entry.operands.map((operand) => showValue(operand, operand.width)).join(", ") || "done" }];
  });
  return [...perLane, ...wordEffects(execution.shared, ""), ...calls];
}

function traceOf({ lanes, program: { stage, dispatch, source } }: Tracer): TracedLane[] {
  const steps = new Steps(source.shader);
  return [...lanes.values()].map(({ lane, path, events }) => ({
    lane: ownerName(stage, lane, true, dispatch.perSample).replace(" of ", "") + (lane.coverage ? "" : " (helper)"),
    path: pathText(path),
    steps: events.filter((event) => !isNoise(event)).map((event) => steps.of(event)),
  }));
}

/** A cell's name, and the words that say whose it is. */
function nameOf(cell: Cell, world: GivenWorld, shader: Shader): [name: string, owner: string] {
  const names = new Names(world, [shader]);
  return [names.input(cell), names.owner(cell)];
}

/** A side of the pair gets exactly what it had. Any other dump gets what has the same name, or else the same address. */
function savedAnswer(saved: Saved, shader: Shader, side?: "before" | "after"): Answer {
  const pins = savedPins(saved);
  const { replay, inputs } = saved;
  const aliases = new Map(
    (side ? [side] : (["before", "after"] as const)).flatMap((it) => Object.entries(replay?.[it].aliases ?? {})),
  );
  const byName = new Map(inputs.map((input) => [input.name, [...pinsOf([input]).values()]]));
  return (cell, world) => {
    const [name, owner] = side ? [] : nameOf(cell, world, shader);
    const named = name === undefined ? undefined : (byName.get(name + owner) ?? byName.get(name));
    const id = idOf(cell);
    const bits =
      named?.[named.length > 1 && cell.address & 4 ? 1 : 0] ??
      pins.get(aliases.get(id) ?? id) ??
      pins.get(cell.site.laneless);
    return bits ?? (world.isChoice(cell) ? undefined : plainest(cell));
  };
}

/** A counterexample's observable is worth showing even on the side that does not write it. */
function leftAlone(saved: Saved, side: "before" | "after", effects: Effect[]): Effect[] {
  const unwritten = saved.replay?.[side].unwritten;
  if (!unwritten || effects.some(({ name }) => name === unwritten.name)) return [];
  const bits = savedPins(saved).get(unwritten.cell);
  const value = showValue({ bits: bits ?? 0, doubt: bits === undefined ? UNDEFINED : FIRM });
  return [{ name: unwritten.name, value, unwritten: true }];
}

/** The first seed of a few on which the shader ends and does something defined, or why there is none. */
function findSeed(program: Program, start: number, worldFor: (seed: number) => GivenWorld): number | string {
  const machine = new Machine(program, program.dispatch);
  let best: number | undefined;
  let budget = 4 * FUEL;
  for (let attempt = 0; attempt < ATTEMPTS && budget > 0; attempt++) {
    const world = worldFor(((start % 2 ** 20) * ATTEMPTS * STYLES.length + attempt) >>> 0);
    const execution = machine.run(world, { fuel: FUEL, role: "before", keepsJournal: true });
    budget -= execution.cost;
    if (!execution.finished || execution.findings.undefinedBehaviour) continue;
    const effects = effectsOf(execution, { ...program, names: new Names(world, [program.source.shader]) });
    if (!execution.findings.strayed && effects.some(({ value }) => value !== "discarded" && value !== "undefined"))
      return world.seed;
    best ??= world.seed;
  }
  return (
    best ?? (budget > 0 ? "its behaviour was undefined on every input tried" : "it did not finish within the budget")
  );
}

function execute(shader: Shader, { seed = 0, assume, input, set = {}, trace }: RunSettings): RunReport {
  const replay = input?.replay;
  const reading = { uniformUnit: (replay ?? USUAL_READING).uniformUnit, assume: { ...replay?.assume, ...assume } };
  const program = lowerAlone(shader, { ...reading, trace: true });
  const side = replay && sideOf(replay, shader);
  const dispatch = commonDispatch([program, ...(replay ? [{ ...program, dispatch: replay.dispatch }] : [])]);

  const [hand, saved] = [new HandInputs(set, dispatch, shader.variables), input && savedAnswer(input, shader, side)];
  const isSet = Object.keys(set).length > 0;
  const answer: Answer = (cell, world) =>
    (isSet && cell.hint !== "handle"
      ? hand.valueOf(cell, ...nameOf(cell, world, shader), world.isChoice(cell))
      : undefined) ?? saved?.(cell, world);
  const pool = poolOf([program]);
  const worldFor = (each: number): GivenWorld => new GivenWorld(each, answer, pool);
  const found = input?.seed ?? findSeed(lowerAlone(shader, reading), seed, worldFor);
  if (typeof found === "string") return { status: "unknown", reason: found, inputs: [], effects: [] };

  hand.used.clear();
  const world = worldFor(found);
  const tracer = new Tracer(program, world);
  const execution = new Machine(program, dispatch, tracer.instrument).run(world, {
    fuel: TRACED_FUEL,
    keepsJournal: true,
    role: side ?? "before",
  });
  const names = new Names(world, [shader]);
  const unset = Object.keys(set).filter((name) => !hand.used.has(name));
  const report = {
    inputs: names.inputs(),
    ...(side && { side }),
    ...(unset.length > 0 && { unset }),
    ...(trace && { trace: traceOf(tracer), truncated: tracer.truncated || undefined }),
  };
  // What after does once it has branched on something undefined is still what the counterexample shows.
  const isUndefined = execution.findings.undefinedBehaviour && side !== "after";
  // A counterexample comes with the results that it needs.
  const guessed = input ? undefined : guessedCall(execution.journal);
  if (guessed) return { status: "unknown", reason: `unsupported: ${guessed.cause}`, ...report, effects: [] };
  if (execution.finished && !isUndefined) {
    const alwaysCoverage = input?.observable?.startsWith("coverage");
    const effects = effectsOf(execution, { stage: shader.stage, dispatch, names, tracer, alwaysCoverage });
    return {
      status: "ran",
      ...report,
      effects: [...(input && side ? leftAlone(input, side, effects) : []), ...effects],
    };
  }
  const reason = isUndefined ? "its behaviour is undefined on this input" : "it did not finish within the budget";
  return { status: "unknown", reason, ...report, effects: [] };
}

/**
 * Executes a shader once: on a saved input, or on the first seeded one for which it ends and does something defined.
 * A value in `set` that does not suit its input is an `InputError`.
 */
export function run(shader: Shader, settings: RunSettings = {}): RunReport {
  try {
    return execute(shader, settings);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return { status: "unknown", reason: `unsupported: ${error.message}`, inputs: [], effects: [] };
  }
}
