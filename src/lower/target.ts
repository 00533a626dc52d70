import type { Footprint } from "../core/footprint.js";
import { Unsupported, type Reg } from "../core/program.js";
import type { Fates } from "../nir/spec/fates.js";
import { row, type IntrinsicOp, type Opacity } from "../nir/spec/intrinsics/op.js";
import type { TextureOp } from "../nir/spec/textures.js";
import type { Terms } from "../nir/spec/vocabulary.js";
import type { Call } from "./call.js";
import type { Context } from "./context.js";
import type { Convention } from "./convention.js";
import type { OutputModel } from "./interface/handover.js";
import type { Placer } from "./placer.js";
import type { Lookup } from "./textures/lookup.js";
import type { SampleLayout } from "./textures/multisample.js";

/** Gives the components of the result. It throws `Unsupported` to leave an instruction opaque. */
export type LowerIntrinsic = (context: Context, call: Call, layout: SampleLayout) => Reg[];

/** Gives 32-bit results, which are then fitted to the instruction's own size. */
export type LowerTexture = (context: Context, lookup: Lookup, layout: SampleLayout) => Reg[];

/** A family of drivers: the rows that it adds to the tables, and what they mean. */
export interface Target extends Terms {
  readonly name: string;
  /** Whether its intrinsics reach resources through layouts that the driver chooses for each shader. */
  readonly choosesLayouts?: boolean;
  readonly intrinsics?: Readonly<Record<string, IntrinsicOp & { lower?: LowerIntrinsic }>>;
  readonly textureOps?: Readonly<Record<string, TextureOp & { lower: LowerTexture }>>;
  readonly conventions?: readonly Convention[];
  readonly sampleLayout?: SampleLayout;
  readonly outputs?: OutputModel;
  readonly placer?: Placer;
  /** Adds what it knows about testing a shader, once that is lowered. */
  prepareTests?(context: Context, footprint: Footprint): void;
  /** Turns the target's own `textureSources` back into NIR's, or leaves them for its sample layout, or throws. */
  unpackSources?(lookup: Lookup, layout: SampleLayout): void;
  /** Turns coordinates that a driver has put in the form of its hardware back into NIR's. */
  restoreCoordinates?(context: Context, lookup: Lookup): void;
}

/** The row of an intrinsic that a target lowers itself. See `row` for the arguments. */
export function lowered(
  signature: string,
  opacity: Opacity,
  indices: string | Fates,
  lower: LowerIntrinsic,
): IntrinsicOp & { lower: LowerIntrinsic } {
  return { ...row(signature, { action: "target" }, opacity, indices), lower };
}

/** The row of an intrinsic that is opaque unless one of the target's conventions lowers it. */
export function byConvention(signature: string, opacity: Opacity, indices: string | Fates): IntrinsicOp {
  return lowered(signature, opacity, indices, (_, call) => {
    throw new Unsupported(`intrinsic ${call.name}`);
  });
}
