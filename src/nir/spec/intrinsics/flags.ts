/**
 * How freely Mesa may move an operation:
 *
 * - `reorderable` (`CAN_ELIMINATE` and `CAN_REORDER`): its result is a function of its operands and indices.
 * - `eliminable` (`CAN_ELIMINATE` alone): it reads state that effects may change.
 * - `effect`: anything else.
 */
export type Purity = "reorderable" | "eliminable" | "effect";

/** By an intrinsic's name, as a checkout's `nir_intrinsics.py` declares it. */
export type IntrinsicFlags = Readonly<Record<string, Purity>>;
