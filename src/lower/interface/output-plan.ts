/** How a target reads the outputs of a pair. It is plain data. */
export interface OutputPlan<Layout = unknown> {
  /** For the target's own use. */
  readonly layout: Layout;
  /** Present if the newer shader has replaced outputs of the API by the hardware's. */
  readonly handover?: Handover;
}

export interface Handover {
  /** What the plan takes for granted and the text does not say. With any, nothing is proved. */
  readonly assumptions: readonly string[];
  /** What the plan leaves out of the comparison. With this, no verdict passes. */
  readonly unchecked?: string;
}

export interface BoundOutputs extends OutputPlan {
  readonly target: string;
  /** Whether this side's stores are sent to the hardware's places. */
  readonly isRouted: boolean;
}
