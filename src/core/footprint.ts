import type { Random } from "./random.js";
import type { Claim } from "./reading.js";
import type { Family, Location, Space } from "./resources.js";

/** What a shader touches or declares, dead code included: the evidence for an interface having changed. */
export interface Footprint {
  /** By `Space.name`. */
  spaces: Map<string, SpaceUse>;
  /** The names of its variables. */
  declared: Set<string>;
  /** The kinds of claim that it makes about values, and that only running it can check. */
  promises: Set<Claim>;
  /** A vertex shader's attributes with their locations, unless some take two slots. */
  attributes?: string;
  /** Its uniform arrays that have an initializer, and that the application may or may not be able to set. */
  initialized: Set<string>;
  /** Whether its varyings are lowered and scalar, which is the form in which linking moves code between stages. */
  scalarVaryings: boolean;
  /** Whether the header says that the next stage is the fragment shader. */
  feedsRasteriser: boolean;
  /** The header's counts of clip and cull distances. */
  clipDistances: string;
  /** How a family is addressed, such as `variable` or `unit`. */
  forms: Map<Family, Set<string>>;
  /** Where the two sides differ in this, equal addresses in the family may not be the same thing. */
  layouts: Map<Family, Arrangement>;
  /** The name of a memory whose final contents nothing reads. */
  unobserved?: string;
  scenario?: Scenario;
}

/**
 * Draws inputs that fit together as a driver's would. It shapes some of the tests and carries no meaning.
 * `isRepeat` says that the rest of the world has been chosen with care, and is worth a longer run.
 */
export type Scenario = (
  random: Random,
  isRepeat: boolean,
) => {
  /** How many of the first lanes are active. */
  lanes: number;
  subgroupSize: number;
  /** A word of the driver's that has no keys may be given the number of a subgroup as one, and then holds only there. */
  words: { location: Location; lane?: number; bits: number }[];
};

export interface Arrangement {
  /** Equal on both sides if the family is laid out alike. */
  key: string;
  /** Whether addresses are in doubt even if the other side has no arrangement to compare. */
  isUncertain?: boolean;
}

export interface SpaceUse {
  space: Space;
  /** `keys@address`, with `*` for what is not constant. `present` has the dead and the merely declared too. */
  present: Set<string>;
  live: Set<string>;
  /** Those of `live` that are `Place.isLone`. */
  lone: Set<string>;
}
