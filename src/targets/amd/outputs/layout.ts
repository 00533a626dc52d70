/** What is planned for the outputs of a pair. All of it is plain data. */
import type { Context } from "../../../lower/context.js";

/** The numbers that `export_amd` gives its targets. */
export const TARGET = { colour: 0, depth: 8, null: 9, position: 12, primitive: 20, parameter: 32 } as const;
export const FLAG = { compressed: 1, done: 2, validMask: 4 } as const;

export const MESSAGE = { levels: 2, geometry: 2, geometryDone: 3, allocate: 9 } as const;

export const isColour = (target: number): boolean => target < TARGET.depth;
export const isPosition = (target: number): boolean => target >= TARGET.position && target < TARGET.position + 5;
export const isParameter = (target: number): boolean => target >= TARGET.parameter;

/** One thing that is done to a word on its way to an export. */
export type Conversion =
  | { kind: "half" | "unorm" | "snorm" | "one" | "zero for NaN" | "saturate if asked" }
  | { kind: "clamp"; isSigned: boolean; bits: number }
  | { kind: "at most one" }
  | { kind: "shift"; bits: number };

export interface Route {
  readonly target: number;
  readonly channel: number;
  readonly conversions: readonly Conversion[];
  /** Whether the channel has fields of several outputs, which are joined by `or`. */
  readonly isShared?: boolean;
}

/** By `wordKey`. A word with an empty list goes nowhere, and one that is absent stays in the API's slot. */
export type Routes = Map<string, Route[]>;

export const wordKey = (run: string, part: string, address: number): string => `${run}${part}@${address}`;

/** An NGG shader draws its workgroup's primitives itself. */
export interface NggPlan {
  readonly kind: "ngg";
  readonly routes: Routes;
  readonly corners: number;
  /** Whether a primitive's indices are 9 bits apart, as on GFX12, and not 10. */
  readonly isNarrow: boolean;
  /** If not, the hardware does. */
  readonly allocates: boolean;
  readonly isOneWave: boolean;
  /** The parameters that belong to a primitive. */
  readonly perPrimitive: readonly number[];
  /** A mask of the distances that are not exported, so that the shader must cull by them. */
  readonly culledByShader: number;
  /** How many lanes run a mesh shader's workgroup. */
  readonly lanes: number;
}

/** Each index has its edge flag above it. */
export const indexBits = ({ isNarrow }: NggPlan): number => (isNarrow ? 8 : 9);

export const edgeFlagsOf = (plan: NggPlan): number =>
  [0, 1, 2].reduce((mask, i) => mask | (1 << (i * (indexBits(plan) + 1) + indexBits(plan))), 0);

/** A geometry shader without NGG writes its vertices to the GSVS ring. */
export interface GeometryPlan {
  readonly kind: "geometry";
  /** By stream, the `wordKey` of each row of the ring. */
  readonly rows: readonly (readonly string[])[];
}

/** A control shader writes its outputs to the off-chip ring, and its levels to the tessellator's. */
export interface ControlPlan {
  readonly kind: "control";
  /** By `slotKey`, the number in the off-chip ring. */
  readonly slots: ReadonlyMap<string, number>;
  /** Whether the ring of factors starts with a control word, as up to GFX8. */
  readonly hasControlWord: boolean;
  /** Whether a message may stand for the factors of all patches, as from GFX11. */
  readonly hasMessage: boolean;
}

/** A handover in which the hardware's outputs are compared as a whole workgroup, or wave, leaves them. */
export type WorkgroupPlan = (NggPlan | GeometryPlan | ControlPlan) & {
  /** AMD's intrinsics in the newer shader. */
  readonly uses: readonly string[];
  /** The sizes that a wave may have. */
  readonly waves: readonly number[];
};

export type Ring = "control inputs" | "off-chip" | "geometry inputs in LDS" | "written ESGS" | "read ESGS";

/** An access of the older shader goes by its number among that shader's intrinsics. */
export interface RingPlan {
  readonly ring: Ring;
  readonly isWritten: boolean;
  /** By access: its slot in the ring, less its slot in the API's run. */
  readonly shifts: ReadonlyMap<number, number>;
  /** The stores that the newer shader no longer makes to the API's slots. */
  readonly dropped: readonly number[];
  /** Where the text has it as a constant. */
  readonly vertexBytes: number;
  /** Of a geometry shader's input primitive. */
  readonly vertices: number;
  /** Whether a word has three indices of vertices, as on GFX12, and not two. */
  readonly hasNarrowIndices: boolean;
}

export interface OutputLayout {
  /** The colour exports that have two 16-bit floats in each word. */
  readonly halves: readonly number[];
  /** The colour exports that have two channels in each word without a flag that says so, as from GFX11. */
  readonly packed: readonly number[];
  /** The targets that either shader may export twice. */
  readonly repeated: readonly number[];
  /** Whether both shaders export, and neither alone passes vertices between lanes. */
  readonly areAlike?: boolean;
  /** Present if only the newer shader has exports. */
  readonly routes?: Routes;
  /** The parameter that the driver adds for the primitive's id. */
  readonly primitiveId?: number;
  readonly workgroup?: WorkgroupPlan;
  /** Present if only the newer shader writes the buffers of transform feedback: the bytes of a vertex in each. */
  readonly strides?: readonly number[];
  /** Present if only the newer shader has its varyings in memory. */
  readonly ring?: RingPlan;
}

/** A part of a handover, before the parts are put together. */
export interface Draft {
  routes: Routes;
  halves: number[];
  packed: number[];
  assumptions: string[];
  unchecked?: string;
  primitiveId?: number;
}

export const newDraft = (): Draft => ({ routes: new Map(), halves: [], packed: [], assumptions: [] });

export function layoutOf({ binding: { outputs } }: Context): OutputLayout | undefined {
  return outputs?.target === "amd" ? (outputs.layout as OutputLayout) : undefined;
}

export const isOlder = ({ binding }: Context): boolean => binding.outputs?.isRouted === true;

/** The option that is left after the earlier ones were rejected for this space. */
export function nextOption<Option>(options: readonly Option[], space: string, rejected: readonly string[]): Option {
  return options[Math.min(rejected.filter((each) => each === space).length, options.length - 1)];
}
