import type { TessDomain } from "../nir/decode/header.js";
import type { Slot } from "../nir/decode/slots.js";
import type { Stage } from "../nir/tree/types.js";

/** Where an input or output variable is, if it has an address. */
export interface SlotPlacement {
  readonly slot: Slot;
  readonly component: number;
  readonly isCompact: boolean;
}

/**
 * How a shader is joined to its neighbours in a pipeline. Its varyings then mean what they mean to those, and no longer
 * what they mean to the shader that it is compared with.
 */
export interface Wiring {
  /** Whether an earlier stage supplies its inputs. */
  readonly isFed: boolean;
  /** The stage that takes its outputs. */
  readonly consumer: Stage | undefined;
  /** What the tessellator makes of a patch, if this stage feeds it and a header says. */
  readonly tessDomain: TessDomain | undefined;
  /** Whether its outputs are the `varyings` that the consumer gets, or the `effects` that the rest of the API sees. */
  readonly keeps: "varyings" | "effects";
  /** For each side, by variable, the varyings that face another stage. One that is absent holds a struct. */
  readonly slots: Readonly<Record<"before" | "after", ReadonlyMap<string, SlotPlacement>>>;
}

/** Whether a variable of this mode faces another stage of the pipeline. */
export function isWired(wiring: Wiring | undefined, mode: string): boolean {
  return mode === "shader_in" ? Boolean(wiring?.isFed) : mode === "shader_out" && wiring?.consumer !== undefined;
}
