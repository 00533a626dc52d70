import type { SlotPlacement } from "../core/wiring.js";
import type { Header, TessDomain } from "../nir/decode/header.js";
import type { Type } from "../nir/tree/types.js";
import type { BoundOutputs } from "./interface/output-plan.js";

/**
 * All that the lowering of one shader knows about the one that it is compared with. `link/bind.ts` makes it. It is
 * plain data, so a lowering serves in any pair that gives an equal one.
 */
export interface Binding {
  /** By variable. An input or output that is absent here is known by its name. */
  readonly slots: ReadonlyMap<string, SlotPlacement>;
  /** By variable: a uniform's driver location, or a texture's or image's unit. One that is absent is known by name. */
  readonly numbers: ReadonlyMap<string, number>;
  /** If the older shader lays its default block out differently: by variable, its driver location there. */
  readonly movedUniforms: ReadonlyMap<string, number> | undefined;
  /** The uniforms that hold a constant array which the other shader lacks, or keeps in another way. */
  readonly constantUniforms: ReadonlySet<string>;
  /** By struct, the members that either shader names. Empty unless a struct is copied or initialised. */
  readonly members: ReadonlyMap<string, readonly [name: string, type: Type][]>;
  /** By width and text: the bits of the one constant of either shader that prints as this initializer does. */
  readonly decimals: ReadonlyMap<string, bigint>;
  /** Whether this is the older shader, and the newer has replaced the initializers whose text is incomplete. */
  readonly losesInitializers: boolean;
  /** Why the two lay something out differently in a way that no proof may pass over. */
  readonly caveats: readonly string[];
  /** The facts of the conventions that apply to this side, by name. */
  readonly conventions: ReadonlyMap<string, unknown>;
  /** Present if either has outputs of a target's own. */
  readonly outputs: BoundOutputs | undefined;

  readonly discardDemotes: boolean;
  readonly hasBaseWorkgroupId: boolean;
  readonly hasBaseGlobalInvocationId: boolean;
  readonly workgroupSize: readonly number[] | undefined;
  /** Of a patch, or for one primitive of a geometry shader. 0 if neither header says. */
  readonly invocations: number;
  /** Whether the two may deal the local ids out to lanes differently, so that only whole workgroups compare. */
  readonly permutesLocalIds: boolean;
  readonly derivativeGroup: Header["derivativeGroup"];
  readonly tessDomain: TessDomain | undefined;
  readonly maxVertices: number;
  readonly emitsPoints: boolean;
  /** Whether both give the hardware their counts of vertices. */
  readonly bothCountVertices: boolean;
  /** Whether a fragment shader's plain loads of inputs are interpolated as their declarations say. */
  readonly interpolatesByDeclaration: boolean;
  /** Whether both name their inputs by I/O semantics. */
  readonly bothLoadInputs: boolean;
  /** Whether the two keep their preambles' values in different places. */
  readonly movesPreamble: boolean;
  /** The system value that picks an input attachment's layer. Absent if the texts leave that open. */
  readonly attachmentLayer: "layer_id" | "view_index" | undefined;
  /** The base names of the image variables that the other shader has as textures. */
  readonly imagesAsTextures: ReadonlySet<string>;
  /** Whether the two differ in how many lookups have an offset. */
  readonly lowersOffsets: boolean;
  /** Set if the other shader asks for the sizes of cube images and this one does not: what they are there. */
  readonly cubeImages: "cubes" | "cube arrays" | "mixed" | undefined;
  /** Whether this one asks for the sizes of images by unit, and the other through their variables. */
  readonly numbersImages: boolean;
  /** Whether one has replaced the sample's position by the fraction of the fragment's, which it then must be. */
  readonly shadesAtSample: boolean;
  readonly runsPerSample: boolean;
  readonly hasIntegerPixelCentre: boolean;
  /** Whether only the other shader writes a sample mask. */
  readonly keepsCoverage: boolean;
  /** How many colour targets `gl_FragColor` is stored to. */
  readonly broadcastTargets: number;
  /** Whether transform feedback is declared, and has yet to be attached to this shader's stores. */
  readonly awaitsCaptures: boolean;
  /** Whether either prints invariance on lowered outputs. */
  readonly printsInvariance: boolean;
  /** Whether either has a 16-bit value. */
  readonly narrows: boolean;
  readonly writesImages: boolean;
  readonly writesMultisampled: boolean;
  /** The name of the target whose compression of multisampled surfaces both are read under. */
  readonly sampleLayout: string;
}
