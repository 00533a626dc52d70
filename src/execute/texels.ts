import { LOOSE } from "../core/primitives/doubt.js";
import { mix } from "../core/random.js";

/** A number, and how far it may be off. */
export interface Blurred {
  value: number;
  slack: number;
}

/** One level of one layer of a texture. Texels are a hash of their position, and the edges wrap. */
export interface Level {
  hash: number;
  size: number[];
  integer: boolean;
  /** Whether texels may be negative or large, as they are in a float or 32-bit format. */
  isWide: boolean;
  /** For a shadow map: a texel reads as 1 if this is at most its depth, else 0. */
  reference?: Blurred;
}

const WIDE_RANGE = 4;

function wrapped(at: number, size: number): number {
  return at >= 0 && at < size ? at : ((at % size) + size) % size;
}

/** Floats are multiples of 1/16 up to 1, or of 1/4 from -2 to 2, which keeps arithmetic on fetched texels exact. */
export function texel({ hash, size, integer, isWide, reference }: Level, position: number[], channel: number): Blurred {
  let word = mix(hash, channel);
  for (let axis = 0; axis < position.length; axis++) word = mix(word, wrapped(position[axis], size[axis]));
  if (integer) return { value: isWide ? word >> (word & 16) : word & 15, slack: 0 };
  const value = (word % 17) / 16;
  if (!reference) return { value: isWide ? WIDE_RANGE * (value - 0.5) : value, slack: 0 };
  const tooClose = reference.slack > 0 && Math.abs(reference.value - value) <= reference.slack;
  return { value: reference.value <= value ? 1 : 0, slack: tooClose ? 1 : 0 };
}

export const rangeOf = ({ isWide }: Pick<Level, "isWide">): number => (isWide ? WIDE_RANGE : 1);

/** The whole number below, or an unbounded slack if the error leaves that open. */
export function floorOf({ value, slack }: Blurred): Blurred {
  return { value: Math.floor(value), slack: Math.floor(value - slack) === Math.floor(value + slack) ? 0 : LOOSE };
}

const totalSlack = (position: Blurred[]): number => position.reduce((sum, { slack }) => sum + slack, 0);

/** Filters these channels at a position in texels: linearly, or for integers by taking the nearest. */
export function filter(level: Level, position: Blurred[], channels: number[]): Blurred[] {
  if (level.integer) {
    const nearest = position.map(floorOf);
    const at = nearest.map(({ value }) => value);
    return channels.map((channel) => ({ value: texel(level, at, channel).value, slack: totalSlack(nearest) }));
  }
  // Neighbouring texels differ by at most their range, which bounds how far the result moves with the position.
  const moved = rangeOf(level) * totalSlack(position);
  const results = channels.map(() => ({ value: 0, slack: moved }));
  const at = position.map(() => 0);
  for (let corner = 0; corner < 1 << position.length; corner++) {
    let weight = 1;
    for (let axis = 0; axis < position.length; axis++) {
      const { value } = position[axis];
      const below = Math.floor(value - 0.5);
      const isUpper = (corner >> axis) & 1;
      weight *= isUpper ? value - 0.5 - below : below + 1.5 - value;
      at[axis] = wrapped(below + isUpper, level.size[axis]);
    }
    for (let i = 0; i < channels.length; i++) {
      const { value, slack } = texel(level, at, channels[i]);
      results[i].value += weight * value;
      results[i].slack += weight * slack;
    }
  }
  return results;
}
