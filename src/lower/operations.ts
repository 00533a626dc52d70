/** Sends each intrinsic and texture operation to the code that lowers it. */
import { Unsupported, type Reg } from "../core/program.js";
import type { TexInstr } from "../nir/decode/form.js";
import type { Meaning } from "../nir/spec/intrinsics/op.js";
import { recently } from "../nir/tree/recent.js";
import type { Call, Values } from "./call.js";
import { expectUniform, type Context } from "./context.js";
import type { Convention } from "./convention.js";
import { derivative, lowerBallot, lowerLaneMove, lowerLaneQuery, lowerScan } from "./cross-lane.js";
import { driverState } from "./driver-state.js";
import { lowerBarrier, lowerEmit, lowerFinalCounts, lowerKill } from "./effects.js";
import type { OutputModel } from "./interface/handover.js";
import { lowerBarycentric } from "./interface/inputs.js";
import { lowerInputLoad, lowerOutputLoad, lowerOutputStore } from "./interface/lowered.js";
import { lowerLaunch } from "./interface/mesh.js";
import { unlessSkipped } from "./memory/access.js";
import { locator, lowerBufferSize, lowerLoad, storeElements, updateElement } from "./memory/buffers.js";
import { lowerCounter } from "./memory/counters.js";
import { lowerInterpolation, lowerVariableAccess } from "./memory/variables.js";
import { samplePosition, systemValue } from "./system-values.js";
import type { LowerIntrinsic, LowerTexture, Target } from "./target.js";
import { lowerImageAccess } from "./textures/image.js";
import { lookupOf } from "./textures/lookup.js";
import type { SampleLayout } from "./textures/multisample.js";
import { fitted } from "./textures/surfaces.js";
import { textureResults } from "./textures/texture.js";

/** Those whose operands or results are not plain values, and which the function's own lowering handles. */
type OfTheFunction = "alias" | "parameter" | "declare register" | "load register" | "store register";

type OwnMeaning = Exclude<Meaning, { action: OfTheFunction }>;

const conventionsOf = recently((targets: readonly Target[]) => targets.flatMap(({ conventions = [] }) => conventions));

export class Operations {
  private readonly layout: SampleLayout;
  private readonly outputs: OutputModel | undefined;
  private readonly conventions: readonly Convention[];

  constructor(
    private readonly context: Context,
    private readonly targets: readonly Target[],
  ) {
    this.layout = targets.find(({ name }) => name === context.binding.sampleLayout)!.sampleLayout!;
    this.outputs = targets.find(({ name }) => name === context.binding.outputs?.target)?.outputs;
    this.conventions = conventionsOf(targets).filter(({ name }) => context.binding.conventions.has(name));
  }

  private factsOf({ name }: Convention): unknown {
    return this.context.binding.conventions.get(name);
  }

  begin(): void {
    for (const convention of this.conventions) convention.begin?.(this.context, this.factsOf(convention));
  }

  wrap(body: () => void): void {
    const { context, outputs } = this;
    if (outputs?.wrap) outputs.wrap(context, context.binding.outputs!.layout, body);
    else body();
  }

  intrinsic(call: Call, meaning: OwnMeaning, depth = 0): Reg[] | void {
    const convention = this.conventions.at(depth);
    if (!convention) return this.plainIntrinsic(call, meaning);
    const next = (other: Call): Reg[] => this.intrinsic(other, other.instr.op.meaning as OwnMeaning, depth + 1) ?? [];
    return convention.intrinsic?.(this.context, this.factsOf(convention), call, next) ?? next(call);
  }

  texture(tex: TexInstr, values: Values, depth = 0): Reg[] {
    const convention = this.conventions.at(depth);
    if (!convention) return this.plainTexture(tex, values);
    const next = (other: TexInstr, operands: Values): Reg[] => this.texture(other, operands, depth + 1);
    return convention.texture?.(this.context, this.factsOf(convention), tex, values, next) ?? next(tex, values);
  }

  private plainIntrinsic(call: Call, meaning: OwnMeaning): Reg[] | void {
    const { context, layout } = this;
    const intercepted = this.outputs?.intercept?.(context, context.binding.outputs!.layout, call);
    if (intercepted) return intercepted;
    switch (meaning.action) {
      case "variable":
        return lowerVariableAccess(context, call, meaning.op);
      case "interpolate":
        return lowerInterpolation(context, call, meaning.at);
      case "barycentric":
        return lowerBarycentric(context, call, meaning.at);
      case "load":
        return lowerLoad(context, call, meaning.memory);
      case "store":
        return storeElements(context, call, locator(context, call, meaning.memory));
      case "atomic":
        return updateElement(context, call, locator(context, call, meaning.memory));
      case "buffer size":
        return lowerBufferSize(context, call, meaning.memory);
      case "counter":
        return [lowerCounter(context, call, meaning.op)];
      case "image":
        return lowerImageAccess(context, call, layout, meaning.op);
      case "load input":
        return lowerInputLoad(context, call, meaning.isPerPrimitive);
      case "load output":
        return lowerOutputLoad(context, call);
      case "store output":
        return lowerOutputStore(context, call, meaning.isPerPrimitive);
      case "system value":
        return systemValue(context, meaning.name, call.def.components, call.def.bits);
      case "sample position":
        return samplePosition(context, call.scalar("sample"));
      case "driver state":
        return driverState(context, call, Object.keys(call.instr.op.indices));
      case "derivative":
        return call.vector("value").map((value) => derivative(context, meaning.axis, meaning.grain, value));
      case "move between lanes":
        return lowerLaneMove(context, call, meaning.op);
      case "query lanes":
        return lowerLaneQuery(context, call, meaning.op);
      case "scan":
        return lowerScan(context, call, meaning.span);
      case "ballot":
        return lowerBallot(context, call);
      case "as uniform":
        return call.vector("value").map((value) => expectUniform(context, value, "the operand of as_uniform"));
      case "kill":
        return lowerKill(context, call, meaning.how);
      case "emit":
        return lowerEmit(context, call, meaning.what);
      case "final counts":
        return lowerFinalCounts(context, call);
      case "launch mesh":
        return lowerLaunch(context, call);
      case "barrier":
        return lowerBarrier(context, call);
      case "nothing":
        return;
      case "target":
        return (call.instr.op as unknown as { lower: LowerIntrinsic }).lower(context, call, layout);
      case "opaque":
        throw new Unsupported(`intrinsic ${call.instr.source.name}`);
    }
  }

  private plainTexture(tex: TexInstr, values: Values): Reg[] {
    const { context, layout } = this;
    if (tex.backendFlags) throw new Unsupported(`${tex.source.op} with backend_flags=${tex.backendFlags}`);
    const lookup = lookupOf(context, tex, values);
    for (const target of this.targets) target.unpackSources?.(lookup, layout);
    for (const target of this.targets) target.restoreCoordinates?.(context, lookup);
    const lower = (tex.op as { lower?: LowerTexture }).lower ?? textureResults;
    const { components, bits } = tex.source.def;
    const results = fitted(
      context,
      lower(context, lookup, layout),
      components,
      bits,
      tex.type === "float" ? "f2f" : "u2u",
    );
    return results.map((value) => unlessSkipped(context, tex.skipsHelpers, value));
  }
}
