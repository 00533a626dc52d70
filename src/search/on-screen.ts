/**
 * A product of random matrices puts all of a batch's vertices on one spot or behind the eye, where the tests of a shader
 * that culls decide nothing. These inputs put them about the screen and its edges.
 */
import { floatBits } from "../core/primitives/float-format.js";
import type { Random } from "../core/random.js";
import type { Cell } from "../execute/sites.js";
import type { Changes } from "./steer.js";

const MATRIX_BYTES = 64;
const DIAGONAL_STEP = 20;

/** Takes the uniforms among `cells` for matrices near the identity, and the other floats for parts of positions. */
export function onScreen(cells: readonly Cell[], random: Random): Changes {
  const start = random.oneIn(4) ? 16 * random.below(4) : 0;
  const spread = random.pick([0.25, 0.25, 1, 2]);
  const centre = [0, 0, 0, 1];
  if (spread < 1) centre[random.below(2)] = random.pick([-1, 1]);
  const jitter = (size: number): number => size * (2 * random.fraction() - 1);
  return cells.flatMap(({ hint, space, address, site }): Changes => {
    if (hint !== "float") return [];
    const component = (address >> 2) & 3;
    const value =
      space.family === "constants"
        ? Number(((address + start) % MATRIX_BYTES) % DIAGONAL_STEP === 0) + jitter(1 / 64)
        : centre[component] + jitter(component === 3 ? spread ** 2 / 2 : spread);
    return [[site.id, Number(floatBits(value, 32))]];
  });
}
