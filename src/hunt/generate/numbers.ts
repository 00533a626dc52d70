import type { Random } from "../../core/random.js";
import { SCALARS, type Scalar } from "../program/types.js";
import { fit, ONE } from "../program/values.js";
import { weighted } from "./profile.js";

/** The least and the greatest signed integer of a width, and their neighbours at 0. */
export function drawEdge(random: Random, bits: number): bigint {
  const least = -1n << BigInt(bits - 1);
  return random.pick([least, least, least + 1n, ~least, -1n, 0n]);
}

/** Mostly small, and otherwise where integer rules tend to break. */
export function drawNumber(random: Random, scalar: Scalar): bigint {
  if (scalar === "bool") return BigInt(random.below(2));
  if (scalar === "float") return (BigInt(random.below(17) - 6) * ONE) / random.pick([1n, 2n, 4n]);
  const { bits } = SCALARS[scalar];
  const power = 1n << BigInt(random.pick([random.below(bits), 8 * random.below(bits / 8)]));
  const values = {
    small: BigInt(random.below(11) - 2),
    power: random.pick([power, power - 1n, -power, 255n * power]),
    edge: drawEdge(random, bits),
    any: (BigInt(random.word()) << 32n) | BigInt(random.word()),
  };
  return fit(values[weighted(random, { small: 6, power: 2, edge: 1, any: 1 })], scalar);
}
