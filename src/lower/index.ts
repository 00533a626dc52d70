import { Emitter } from "../core/emitter.js";
import { Unsupported, type Code, type Program } from "../core/program.js";
import type { Reading } from "../core/reading.js";
import { forEachStmt } from "../core/statements.js";
import type { DecodedFunction } from "../nir/decode/form.js";
import type { Binding } from "./binding.js";
import type { Context, Exposure } from "./context.js";
import { dispatchOf, isOneSubgroup, lanesInteract } from "./dispatch.js";
import { vertexCountPlace } from "./effects.js";
import { footprintOf } from "./footprint.js";
import { declare } from "./frame.js";
import { Inlining, type Unit } from "./function.js";
import { inferHints } from "./hints.js";
import { launchNothing } from "./interface/mesh.js";
import { sampleMaskPlace } from "./interface/slots.js";
import { refuseOversized } from "./limits.js";
import { Operations } from "./operations.js";
import { prune } from "./prune.js";
import { clearStreamCounts } from "./stream-counts.js";
import type { Survey } from "./survey.js";
import { coveragePlace } from "./system-values.js";
import type { Target } from "./target.js";

/** One shader, and all that its lowering depends on. */
export interface Job {
  own: Survey;
  binding: Binding;
  reading: Reading;
  targets: readonly Target[];
  /** The shaders that places take their names from, the older first. */
  namers: readonly Survey[];
}

/** What a proof needs. Throws `Unsupported` only where even opaque operations cannot stand for the shader. */
export function lowerCode(job: Job): Code {
  return lowerWhole(job).code;
}

/** What testing needs. */
export function lowerProgram(job: Job): Program {
  const { code, context } = lowerWhole(job);
  inferHints(code);
  const source = { shader: job.own.shader.source, reading: job.reading };
  const footprint = footprintOf(context, code.body);
  for (const target of job.targets) target.prepareTests?.(context, footprint);
  return { ...code, source, footprint };
}

interface Lowering {
  code: Code;
  context: Context;
}

/** What an opaque operation reaches is known only afterwards, and changes how earlier accesses to it are lowered. */
function lowerWhole(job: Job): Lowering {
  const exposure: Exposure = { variables: new Set(), memory: false };
  for (;;) {
    const [variables, memory] = [exposure.variables.size, exposure.memory];
    const lowering = lowerOnce(job, exposure);
    const exposesScratch = exposure.memory && !memory && job.own.usesScratch;
    if (exposure.variables.size === variables && !exposesScratch) return lowering;
  }
}

function contextFor({ own, binding, reading, namers, targets }: Job, exposure: Exposure): Context {
  const caveats = new Set(binding.caveats);
  return {
    reading,
    e: new Emitter(own.shader.rules),
    stage: own.shader.stage,
    own,
    binding,
    namers,
    dispatch: dispatchOf({ own, binding, reading, caveats }),
    notes: { promises: new Set(), forms: new Map(), layouts: new Map() },
    caveats,
    exposure,
    router: targets.find(({ name }) => binding.outputs?.isRouted && name === binding.outputs.target)?.outputs,
    spaces: new Map(),
    overwritten: new Map(),
    uniformPhis: new Set(),
    bufferNames: [],
    barycentrics: new Map(),
  };
}

/** What happens before the entry point runs. */
function lowerPrologue({ context, globals }: Unit): void {
  const { e, stage, own, binding } = context;
  if (stage === "fragment") e.store(coveragePlace(context), e.builtin("coverage"));
  if (stage === "geometry") e.store(vertexCountPlace(context), e.word(0));
  if (stage === "geometry" && own.hasVertexCounters && !binding.bothCountVertices) clearStreamCounts(context);
  if (stage === "task") launchNothing(context);
  if (binding.keepsCoverage) e.store(sampleMaskPlace(context), e.builtin("coverage"));
  context.router?.begin?.(context, binding.outputs!.layout);
  let initializesShared = false;
  for (const variable of own.shader.variables) {
    const { name, mode, initializer } = variable;
    // An initializer is seen without a deref in an output, and in memory that is then reached by offset.
    const isReadByOffset = mode === "shared" || (binding.constantUniforms.has(name) && own.numbered.has("uniform"));
    const isSeenAnyway = initializer !== undefined && (mode === "shader_out" || isReadByOffset);
    if (!own.used.has(name) && !isSeenAnyway) continue;
    const declared = declare(context, variable, 0);
    globals.set(name, declared);
    if (isSeenAnyway && declared.pointer instanceof Unsupported) throw declared.pointer;
    initializesShared ||= isSeenAnyway && mode === "shared";
  }
  if (!initializesShared) return;
  if (own.usesSharedOffsets) context.caveats.add("shared memory has an initializer, and the text does not say where");
  context.dispatch.cooperates = true;
  e.emit({ kind: "barrier", waits: true, executionScope: "NONE", memoryScope: "NONE", semantics: [], modes: [] });
}

/** Running it in each lane would repeat its effects. */
function lowerPreamble(unit: Unit, { impl }: DecodedFunction): void {
  const { e } = unit.context;
  const body = e.collect(() => new Inlining(unit).lower(impl!));
  forEachStmt(body, (stmt) => {
    const isWrite = (stmt.kind === "store" || stmt.kind === "atomic") && stmt.place.space.kind !== "scratch";
    if (isWrite || stmt.kind === "demote") throw new Unsupported("a preamble that writes outside its storage");
  });
  e.emit({ kind: "scope", body });
}

function lowerOnce(job: Job, exposure: Exposure): Lowering {
  const { shader } = job.own;
  const impl = shader.entry?.impl;
  if (!impl) throw new Unsupported("a shader without an entry point");
  const context = contextFor(job, exposure);
  const { e, dispatch, caveats } = context;
  refuseOversized(shader, dispatch);
  const operations = new Operations(context, job.targets);
  const unit: Unit = { context, operations, blocks: new Map(), globals: new Map(), instances: 0 };
  const whole = e.collect(() => {
    operations.begin();
    lowerPrologue(unit);
    if (shader.preamble) lowerPreamble(unit, shader.preamble);
    operations.wrap(() => new Inlining(unit).lower(impl));
  });
  const { fixed, least } = shader.header.subgroupSizes;
  if (dispatch.crossLane === "subgroup" && (fixed || least) > 64)
    throw new Unsupported("subgroups of more than 64 lanes");
  if (isOneSubgroup(context, dispatch.groupSize) && !dispatch.cooperates && !lanesInteract(whole))
    dispatch.mayRunApart = true;
  const code: Code = {
    stage: shader.stage,
    body: prune(whole, e.widths.length, exposure.memory),
    widths: e.widths,
    constants: e.constants,
    blocks: [...unit.blocks.keys()],
    dispatch,
    caveats: [...caveats],
  };
  return { code, context };
}
