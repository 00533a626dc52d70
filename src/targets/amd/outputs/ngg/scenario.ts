/** Inputs for testing an NGG shader that fit together as the hardware's do. */
import type { Scenario } from "../../../../core/footprint.js";
import { floatBits } from "../../../../core/primitives/float-format.js";
import type { Random } from "../../../../core/random.js";
import type { Location } from "../../../../core/resources.js";
import { range } from "../../../../nir/spec/alu/idioms.js";

/** What a word of the driver's is for. */
export type Role =
  | "wave" | "workgroup" | "vertices" | "primitives" | "pair" | "packed" | "id" | "base" | "flags"
  | "culls" | "culls small" | "culls face" | "scale" | "precision" | "half width"; // prettier-ignore

export interface Shape {
  subgroupSize: number;
  isOneWave: boolean;
  /** Of a geometry shader: the most vertices that an invocation emits. */
  emitted?: number;
  /** Of a mesh shader. */
  lanes?: number;
  /** How far apart the indices of a packed primitive are. */
  stride: number;
}

/** Most make a triangle about as large as a pixel. */
const SCALES = [[1 / 16, 0.25], [0.25, 0.5], [1, 2], [2, 4], [4, 64]]; // prettier-ignore

/** RADV culls only in a workgroup that is said to have so many primitives. */
const LEAST_CULLED = 16;

const BESIDE_COUNTS = 0x80200fff;

type Word = ReturnType<Scenario>["words"][number];

/** A wave is long and slow, so few runs have a second. Culling compacts the vertices to the first lanes of the first. */
function drawCounts(
  random: Random,
  isRepeat: boolean,
  { subgroupSize, isOneWave, emitted }: Shape,
): [vertices: number, primitives: number] {
  const most = !isRepeat
    ? 16
    : random.oneIn(8) && !isOneWave
      ? subgroupSize * random.pick([1, 1, 1, 2]) + 8
      : random.pick([8, 16, 16]);
  if (emitted !== undefined) {
    const invocations = Math.max(Math.floor(most / Math.max(emitted, 1)), 1);
    return [invocations * emitted, invocations];
  }
  const near = (): number => most - random.below(Math.min(most - 2, 6));
  return [near(), random.oneIn(8) ? 1 + random.below(2) : near()];
}

/** A wave runs all its lanes, and the attribute ring is written eight lanes at a time. A few idle ones stand for the rest. */
export function withIdleLanes(random: Random, busy: number, subgroupSize: number): number {
  const hasRoom = busy % subgroupSize !== 0 && random.oneIn(3);
  return 8 * Math.ceil((busy + Number(hasRoom)) / 8);
}

function cornersOf(random: Random, vertices: number): number[] {
  const first = random.below(vertices);
  const [near, far] = [1 + random.below(vertices - 2), vertices - 1];
  return (random.oneIn(2) ? [0, near, far] : [0, far, near]).map((step) => (first + step) % vertices);
}

/** `words` has those of a role in the order of their numbers. */
export function nggScenario(words: [Location, Role][], shape: Shape): Scenario {
  const { subgroupSize, stride } = shape;
  const having = (wanted: Role): Location[] => words.flatMap(([location, role]) => (role === wanted ? [location] : []));
  return (random, isRepeat) => {
    const [vertices, primitives] = drawCounts(random, isRepeat, shape);
    const lanes = shape.lanes ?? withIdleLanes(random, Math.max(vertices, primitives), subgroupSize);
    const stated = random.oneIn(8) ? primitives : Math.max(primitives, LEAST_CULLED);
    const waves = Math.ceil(lanes / subgroupSize);
    const inWave = (count: number, wave: number): number =>
      Math.min(Math.max(count - wave * subgroupSize, 0), subgroupSize);
    const corners = range(lanes).map(() => cornersOf(random, vertices));
    const uniform = (role: Role, draw: () => number): Word[] =>
      having(role).map((location) => ({ location, bits: draw() }));
    const floats = (role: Role, choices: number[]): Word[] =>
      uniform(role, () => Number(floatBits(random.pick(choices), 32)));
    const perLane = (role: Role, draw: (lane: number, i: number) => number): Word[] =>
      having(role).flatMap((location, i) => range(lanes).map((lane) => ({ location, lane, bits: draw(lane, i) })));
    const edges = (): number => range(3).reduce((all, i) => all | (random.below(2) << (stride * (i + 1) - 1)), 0);
    // Ids index arrays. Those of the vertices count up, and that of the instance is the same for all.
    const counting = isRepeat || random.oneIn(2) ? 0 : random.below(having("id").length);
    const ids = [...uniform("base", () => 0), ...perLane("id", (lane, i) => (i === counting ? lane : 0))];
    return {
      lanes,
      subgroupSize,
      words: [
        ...(random.oneIn(12) ? [] : ids),
        // RADV keeps the exponent of the precision in the top byte of its flags.
        ...uniform("flags", () => (random.oneIn(4) ? random.word() : (random.word() >>> 8) | (-random.below(9) << 24))),
        ...uniform("culls", () => (random.oneIn(isRepeat ? 8 : 2) ? 0 : -1)),
        ...uniform("culls small", () => (random.oneIn(2) ? 0 : -1)),
        ...uniform("culls face", () => (isRepeat && random.oneIn(5) ? -1 : 0)),
        ...floats("scale", random.pick(SCALES)),
        ...floats("precision", [2 ** -8, 2 ** -4, 2 ** -2]),
        ...floats("half width", [2 ** -8, 2 ** -2, 1]),
        ...uniform("vertices", () => vertices),
        ...uniform("primitives", () => primitives),
        ...uniform("workgroup", () => (vertices << 12) | (stated << 22) | (random.word() & BESIDE_COUNTS)),
        ...perLane("pair", (lane, i) => corners[lane][(2 * i) % 3] | (corners[lane][(2 * i + 1) % 3] << 16)),
        ...perLane("packed", (lane) => corners[lane].reduce((all, index, i) => all | (index << (stride * i)), edges())),
        ...having("wave").flatMap((location) =>
          range(waves).map((wave) => ({
            location: { ...location, keys: wave > 0 ? [wave] : [] },
            bits: inWave(vertices, wave) | (inWave(primitives, wave) << 8) | (wave << 24) | (waves << 28),
          })),
        ),
      ],
    };
  };
}
