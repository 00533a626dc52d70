import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import type { Assumptions } from "./assumptions.js";
import type { NeutralState } from "./neutral.js";
import type { Wiring } from "./wiring.js";

/** A wrong `buffer alignment` is a fault. The others may rest on facts that the text does not show. */
export type Claim = "buffer alignment" | "alignment" | "range" | "memory size" | "absence of overflow";

/** How to read what the text leaves open. */
export interface Reading {
  assume: Assumptions;
  /** The bytes in one step of a `load_uniform` offset, which is the driver's choice. */
  uniformUnit: 16 | 4 | 1;
  intrinsics?: IntrinsicFlags;
  /** Claims that the shaders may break, to find out whether that is all that is wrong. */
  overlooks?: Claim[];
  /** The spaces in which the shaders disagreed under earlier plans for the hardware's outputs. */
  rejectedOutputs?: readonly string[];
  wiring?: Wiring;
  /** Keeps the values of an input apart by their interpolation, and those of an output by their stream. */
  executesQualifiers?: boolean;
  /** By the name of a space, the words that tests give it. No proof assumes them. */
  given?: NeutralState["given"];
  /** Gives *after* the other of the two conventions for a pixel's centre. */
  movesPixelCentre?: boolean;
  /** Adds a probe for each instruction. */
  trace?: boolean;
}

export const USUAL_READING: Reading = { assume: {}, uniformUnit: 16 };
