/**
 * What a workgroup hands to the rasteriser, where two shaders may number their vertices and primitives differently.
 * Both write it to spaces whose id is `drawn`, keyed by the number of the vertex or primitive. They are then compared
 * primitive by primitive, and not word by word.
 */
export type DrawnPart = "vertex" | "primitive" | "workgroup";

/** A space of a draw, with the names of its words. Any other of a vertex or primitive is one of its attributes. */
export interface DrawSpace<Word extends string = string> {
  readonly of: DrawnPart;
  readonly name: string;
  readonly words: readonly Word[];
}

const space = <const Word extends string>(of: DrawnPart, name: string, ...words: Word[]): DrawSpace<Word> => ({
  of,
  name,
  words,
});

export const COUNTS = space("workgroup", "allocation", "vertices", "primitives");

/** A primitive that is `null` is not drawn. */
export const CORNERS = space("primitive", "corners", "first", "second", "third", "null");

export const POSITION = space("vertex", "position", "x", "y", "z", "w");

/** The clip distances and then the cull distances. Only the older shader writes these. */
export const DISTANCES = space("vertex", "distances");

/**
 * What the rasteriser will do, which only the older shader writes. Scales and offsets are in pixels, and the half width
 * of a line is in clip space. `culledByShader` is a mask of the distances that the rasteriser is not given.
 */
export const RASTERISER = space(
  "workgroup", "rasteriser",
  "corners", "cullsFront", "cullsBack", "frontIsCounterclockwise", "samplesCentres", "culledByShader",
  "scaleX", "scaleY", "offsetX", "offsetY", "precision", "halfWidthX", "halfWidthY",
); // prettier-ignore

export type Rasteriser = Record<(typeof RASTERISER.words)[number], number>;

/** A shader writes one of these words when it does what would hang the hardware. */
export const FAULTS = space(
  "workgroup",
  "faults",
  "asks for room twice",
  "asks for room in a wave other than the first",
  "exports before it has asked for room",
  "exports to one target twice",
);
