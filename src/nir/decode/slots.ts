import { eachOf, lookUp } from "../spec/fates.js";
import { memoized } from "../tree/memo.js";

/** What the slots of a run are for. */
export type SlotRole =
  | "varying" | "colour" | "position" | "point size" | "edge" | "clip vertex" | "clip distance" | "cull distance"
  | "layer" | "viewport" | "shading rate" | "primitive id" | "face" | "point coord"
  | "outer level" | "inner level" | "bounding box" | "primitives"
  | "colour target" | "depth" | "stencil" | "sample mask" | "other"; // prettier-ignore

/** `VARYING_SLOT_VAR3` is slot 3 of the run `VARYING_SLOT_VAR`. An array stays within its run. */
export interface Slot {
  readonly run: string;
  readonly index: number;
  readonly role: SlotRole;
  /** Whether a slot's printed name ends in its index. */
  readonly isNumbered: boolean;
  /** `gl_FragColor`, which stands at colour target 0 and goes to all of them. */
  readonly isBroadcast: boolean;
}

const ROLES: Record<string, SlotRole> = {
  ...eachOf<SlotRole>("VARYING_SLOT_VAR VARYING_SLOT_PATCH VARYING_SLOT_TEX VARYING_SLOT_FOGC", "varying"),
  ...eachOf<SlotRole>("VARYING_SLOT_COL VARYING_SLOT_BFC", "colour"),
  VARYING_SLOT_POS: "position",
  VARYING_SLOT_PSIZ: "point size",
  VARYING_SLOT_EDGE: "edge",
  VARYING_SLOT_CLIP_VERTEX: "clip vertex",
  VARYING_SLOT_CLIP_DIST: "clip distance",
  VARYING_SLOT_CULL_DIST: "cull distance",
  VARYING_SLOT_LAYER: "layer",
  VARYING_SLOT_VIEWPORT: "viewport",
  VARYING_SLOT_VIEWPORT_MASK: "viewport",
  VARYING_SLOT_PRIMITIVE_SHADING_RATE: "shading rate",
  VARYING_SLOT_PRIMITIVE_ID: "primitive id",
  VARYING_SLOT_FACE: "face",
  VARYING_SLOT_PNTC: "point coord",
  VARYING_SLOT_TESS_LEVEL_OUTER: "outer level",
  VARYING_SLOT_TESS_LEVEL_INNER: "inner level",
  VARYING_SLOT_BOUNDING_BOX: "bounding box",
  ...eachOf<SlotRole>(
    "VARYING_SLOT_PRIMITIVE_INDICES VARYING_SLOT_PRIMITIVE_COUNT VARYING_SLOT_CULL_PRIMITIVE",
    "primitives",
  ),
  FRAG_RESULT_DATA: "colour target",
  FRAG_RESULT_DEPTH: "depth",
  FRAG_RESULT_STENCIL: "stencil",
  FRAG_RESULT_SAMPLE_MASK: "sample mask",
};

const UNASSIGNED = new Set(["UNKNOWN", "~0", "-1", "4294967295"]);

/** Undefined for a location that is not assigned yet. */
export const slotAt = memoized((location): Slot | undefined => {
  if (UNASSIGNED.has(location)) return undefined;
  const isBroadcast = location === "FRAG_RESULT_COLOR";
  const [, run, digits] = /^(.*?)(\d*)$/s.exec(isBroadcast ? "FRAG_RESULT_DATA0" : location)!;
  const role = lookUp(ROLES, run) ?? (run.endsWith("_16BIT") ? "varying" : "other");
  return { run, index: Number(digits), role, isNumbered: digits !== "", isBroadcast };
});

export const SAMPLE_MASK_SLOT = slotAt("FRAG_RESULT_SAMPLE_MASK")!;
