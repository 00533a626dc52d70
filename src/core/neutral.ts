export const IGNORABLE = [
  "colours out of range",
  "discarded fragments",
  "lost colour targets",
  "lost depth",
  "lost varyings",
  "pixel centre",
] as const;
export type Ignorable = (typeof IGNORABLE)[number];

/** The API's state at a value under which a pass that bakes it in should change nothing. */
export interface NeutralState {
  /** By the name of a uniform or a system value, its words. */
  given: Readonly<Record<string, readonly number[]>>;
  /** What the pass may change even then. */
  ignoring: readonly Ignorable[];
}
