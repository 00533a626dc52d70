/** What the runs of a pair have shown so far. */
export class Evidence {
  runs = 0;
  /** The runs in which something defined was compared. */
  informative = 0;
  /** Of the runs on unsteered, finite inputs: how many were informative, and how many had a gross gap excused. */
  plain = 0;
  plainGross = 0;
  inexact = false;
  beforeUnfinished = 0;
  /** Runs that disagreed while lanes raced, and informative runs without a race. */
  racyDisagreements = 0;
  orderly = 0;
  /** The informative runs that broke no precondition. The others may leave the changed result undefined. */
  inBounds = 0;
  /** The blocks of *after* that have run where *before* defined no result. */
  readonly enteredInVain = new Set<number>();
  /** Something that differed on an input on which the shaders' common source leaves it undefined. */
  leftFree: string | undefined = undefined;
  dropped: string | undefined = undefined;
  /** Something that only *after* does, which makes its behaviour undefined without any value being seen to differ. */
  hazard: string | undefined = undefined;
  /** A change to operations without a model, or a difference that depends on what they give. */
  unmodelled: string | undefined = undefined;
}
