import { isDeepStrictEqual } from "node:util";
import { recently } from "../nir/tree/recent.js";
import { entryPoint } from "../nir/tree/traverse.js";
import type { Shader } from "../nir/tree/types.js";
import { Unsupported, type Code, type Program } from "../core/program.js";
import type { Context, Reading } from "./context.js";
import { dispatchOf } from "./dispatch.js";
import { vertexCountPlace } from "./effects.js";
import { Emitter } from "./emitter.js";
import { floatRules } from "../nir/decode/float-rules.js";
import { footprintOf } from "./footprint.js";
import { Inlining, pointerTo, type Unit } from "./function.js";
import { inferHints } from "./hints.js";
import { refuseOversized } from "./limits.js";
import { prune } from "./prune.js";
import { Questions, type Sides } from "./sides.js";
import { survey, type Survey } from "./survey.js";
import { coveragePlace } from "./system-values.js";
import { noteTraits } from "./traits.js";
import { initialize } from "./variables.js";
import { keepCoverage } from "./varyings.js";

export type { Reading } from "./context.js";

export const USUAL_READING: Reading = { assume: {}, uniformUnit: 16 };

export interface Pair<Side extends Code = Program> {
  before: Side;
  after: Side;
}

function bothSides<Side extends Code>(before: Shader, after: Shader, lower: (sides: Sides) => Side): Pair<Side> {
  const older = survey(before);
  const newer = survey(after);
  return { before: lower({ own: older, other: newer, older }), after: lower({ own: newer, other: older, older }) };
}

/** Lowers two shaders so that an address means the same in both. Throws `Unsupported`. */
export function lowerPair(before: Shader, after: Shader, reading: Reading = USUAL_READING): Pair {
  return bothSides(before, after, (sides) => lowerProgram(sides, reading));
}

export function lowerAlone(shader: Shader, reading: Reading = USUAL_READING): Program {
  const own = survey(shader);
  return lowerProgram({ own, other: own, older: own }, reading);
}

interface Lowering {
  code: Code;
  context: Context;
}

const latestOf = recently<Survey, { lowering?: Lowering }>(() => ({ lowering: undefined }));

/** The code of `lowerPair` alone. It may come from an earlier pair, so its spaces must not be asked to describe places. */
export function lowerForProof(before: Shader, after: Shader, reading: Reading = USUAL_READING): Pair<Code> {
  return bothSides(before, after, (sides) => {
    const latest = latestOf(sides.own);
    const earlier = latest.lowering?.context;
    const isAlike = earlier && isSameReading(earlier.reading, reading) && earlier.pair.areAnsweredAlike(sides);
    if (!isAlike) latest.lowering = lowerCode(sides, reading);
    return latest.lowering!.code;
  });
}

const isSameReading = (a: Reading, b: Reading): boolean => a === b || isDeepStrictEqual(a, b);

function lowerProgram(sides: Sides, reading: Reading): Program {
  const { code, context } = lowerCode(sides, reading);
  inferHints(code);
  return { ...code, source: { shader: sides.own.shader, reading }, footprint: footprintOf(context, code.body) };
}

function contextFor(sides: Sides, reading: Reading, e: Emitter): Context {
  const { own } = sides;
  const pair = new Questions(sides);
  const caveats = new Set<string>();
  return {
    reading,
    e,
    stage: own.shader.stage,
    own,
    pair,
    namers: sides,
    dispatch: dispatchOf({ own, pair, caveats }, reading),
    traits: { stated: new Map(), implied: new Map(), optionalOutputs: [], declaredOutputs: [] },
    notes: { promises: new Set(), forms: new Map(), layouts: new Map() },
    caveats,
    formats: new Set(),
    spaces: new Map(),
    barycentrics: new Map(),
  };
}

function lowerCode(sides: Sides, reading: Reading): Lowering {
  const { own } = sides;
  const { shader } = own;
  const entry = entryPoint(shader);
  if (!entry) throw new Unsupported("a shader without an entry point");
  const rulesFor = floatRules(shader);
  const e = new Emitter(rulesFor([]));
  const context = contextFor(sides, reading, e);
  const { dispatch, traits, caveats } = context;
  refuseOversized(shader, dispatch);
  const unit: Unit = { context, blocks: new Map(), globals: new Map(), rulesFor, instances: 0 };

  const whole = e.collect(() => {
    if (shader.stage === "fragment") e.store(coveragePlace(context), e.builtin("coverage"));
    if (shader.stage === "geometry") e.store(vertexCountPlace(context), e.word(0));
    if (!own.writesSampleMask && context.pair.ask(({ other }) => other.writesSampleMask)) keepCoverage(context);
    for (const variable of shader.variables) {
      // A uniform's initializer is only its value until the application sets one.
      if (variable.initializer === undefined || variable.mode === "uniform") continue;
      if (variable.mode === "shader_out" || own.used.has(variable.name))
        initialize(context, pointerTo(context, variable, 0), variable.initializer);
    }
    new Inlining(unit).lower(entry);
  });
  if (dispatch.crossLane === "subgroup" && Number(shader.info.api_subgroup_size ?? shader.info.min_subgroup_size) > 64)
    throw new Unsupported("subgroups of more than 64 lanes");
  noteTraits(context);
  const code: Code = {
    stage: shader.stage,
    body: prune(whole, e.widths.length),
    widths: e.widths,
    constants: e.constants,
    blocks: [...unit.blocks.keys()],
    dispatch,
    traits,
    caveats: [...caveats],
  };
  return { code, context };
}
