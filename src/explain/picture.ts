import { isUndefined } from "../core/primitives/doubt.js";
import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { Unsupported } from "../core/program.js";
import { USUAL_READING } from "../core/reading.js";
import { guessedCall } from "../execute/journal.js";
import type { Lane, Value } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution } from "../execute/machine.js";
import { SAMPLE_MASK, finalCoverage, observedWords } from "../execute/observables.js";
import type { Cell } from "../execute/sites.js";
import { poolOf } from "../execute/values.js";
import { idOf, World } from "../execute/world.js";
import { lowerPair } from "../link/pair.js";
import type { Shader } from "../nir/tree/types.js";
import { plainWorld, savedPins, type Saved } from "./given.js";

/** Two fragment shaders, drawn over a square of inputs whose centre is one given input. */
export interface Pictures {
  size: number;
  /** The output that is drawn, such as `output color`. */
  output?: string;
  /** The inputs that vary along each axis. */
  across: string[];
  down: string[];
  /** The values drawn as black and as white. */
  range: [number, number];
  /** RGBA rows. A pixel without a defined colour is transparent. */
  before: Uint8Array;
  after: Uint8Array;
  /** Opaque where a colour or the coverage differs, and brighter the more it does. */
  difference: Uint8Array;
  differing: number;
}

/** Colour outputs by their address, since the two sides may name one differently. */
type Colours = Map<string, { name: string; channels: (Value | undefined)[] }>;

/** Undefined when the run has no defined behaviour. */
type Fragment = { mask: number; colours: Colours } | undefined;

const SIZES = [48, 32, 16, 8];
/** Operations for all the pixels of a pair. A costly shader gets a smaller grid. */
const BUDGET = 1_000_000;
const FUEL = 2_000_000;
const asFloat = (bits: Value["bits"]): number => FORMATS[32].decode(bits);

/** Undefined if the shaders cannot be run, or run too long to draw. */
export function drawPair(before: Shader, after: Shader, saved: Saved): Pictures | undefined {
  const { seed, replay } = saved;
  let machines: Machine[];
  try {
    const pair = lowerPair(
      before,
      after,
      replay ? { assume: replay.assume, uniformUnit: replay.uniformUnit } : USUAL_READING,
    );
    const dispatch = commonDispatch([pair.before, pair.after]);
    machines = [pair.before, pair.after].map((program) => new Machine(program, dispatch));
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
  const runBoth = (world: World, fuel: number, keepsJournal = false): Execution[] =>
    machines.map((machine, side) => machine.run(world, { fuel, keepsJournal, role: side ? "after" : "before" }));

  const centre = plainWorld(seed, savedPins(saved));
  const runs = runBoth(centre, FUEL, true);
  if (runs.some(({ journal }) => guessedCall(journal))) return undefined;
  const cost = runs[0].cost + runs[1].cost;
  const size = SIZES.find((side) => side * side * cost <= BUDGET);
  if (!size) return undefined;

  const lanes = runs[0].lanes.filter(({ coverage }) => coverage !== 0);
  const lane = lanes.find((each) => gapOf(runs.map((run) => fragmentOf(run, each))) > 0) ?? lanes[0];
  const axes = axesOf(centre.cells.filter((cell) => !centre.isChoice(cell)));
  // What the centre did not read, such as a neighbouring texel, comes from the seed.
  const pins = new Map(centre.cells.map((cell) => [idOf(cell), cell.bits]));
  const around = new World(seed, poolOf(machines.map(({ program }) => program)), pins);
  const pixels = Array.from({ length: size * size }, (_, i) => {
    const offsets = [i % size, Math.floor(i / size)].map((position) => position - size / 2);
    const moves = axes.flatMap((cells, axis) => cells.map((cell) => moved(cell, offsets[axis], size)));
    return runBoth(around.with(moves), 8 * cost + 1000).map((run) => fragmentOf(run, lane));
  });

  const names = (cells: Cell[]): string[] => [...new Set(cells.map((c) => c.space.describe(c.keys, c.address)))];
  return { size, across: names(axes[0]), down: names(axes[1]), ...paint(pixels) };
}

/** What varies over a surface: position and varyings. Where those do not fill both axes, uniforms join them. */
function axesOf(cells: Cell[]): Cell[][] {
  // Every lane of the quad moves alike, which keeps derivatives as they were.
  const nameOf = (cell: Cell): string => idOf({ ...cell, element: undefined });
  const numbers = cells.filter(({ hint }) => hint === "float" || hint === "int" || hint === "pixel");
  const varying = numbers.filter(
    ({ space, hint }) => hint === "pixel" || (space.family === "inputs" && space.id.kind !== "slope"),
  );
  const uniforms =
    new Set(varying.map(nameOf)).size < 2 ? numbers.filter(({ space }) => space.family === "constants") : [];
  const order = [...new Set([...varying, ...uniforms].map(nameOf))];
  return [0, 1].map((axis) => numbers.filter((cell) => order.indexOf(nameOf(cell)) % 2 === axis));
}

function moved(cell: Cell, offset: number, size: number): [string, number] {
  if (offset === 0) return [idOf(cell), cell.bits];
  if (cell.hint === "pixel") return [idOf(cell), Math.abs(cell.bits + offset)];
  if (cell.hint === "int") return [idOf(cell), (cell.bits + Math.round((16 * offset) / size)) >>> 0];
  const value = asFloat(cell.bits);
  return [idOf(cell), Number(floatBits(value + ((2 * offset) / size) * Math.max(1, Math.abs(value)), 32))];
}

function fragmentOf({ finished, findings, lanes }: Execution, who: { element: number; coverage: number }): Fragment {
  // One side may run per pixel and the other per sample.
  const own = lanes.filter(({ element, coverage }) => element === who.element && coverage & who.coverage);
  if (own.length === 0 || !finished || findings.undefinedBehaviour) return undefined;
  const keptBy = (lane: Lane): number => finalCoverage(lane).mask & who.coverage;
  const [mask, lane] = [own.reduce((kept, each) => kept | keptBy(each), 0), own.find(keptBy)];
  const colours: Colours = new Map();
  for (const word of lane ? observedWords(lane.own) : []) {
    if (word.space.family !== "outputs" || word.space.name === SAMPLE_MASK || isUndefined(word.doubt)) continue;
    const key = `${word.space.name}+${word.address >> 4}`;
    if (!colours.has(key)) {
      colours.set(key, { name: word.space.describe(word.keys, word.address).replace(/\.[xyzw]$/, ""), channels: [] });
    }
    colours.get(key)!.channels[(word.address >> 2) & 3] = { bits: word.bits, doubt: word.doubt };
  }
  return { mask, colours };
}

/** The machine keeps no types, so a word that would be a denormal or a NaN with a payload is taken for an integer. */
function numberOf({ bits }: Value): number {
  const value = asFloat(bits);
  const isInteger = Number.isNaN(value) ? bits !== 0x7fc00000 : Math.abs(value) < 2 ** -100 && bits !== 0x80000000;
  return isInteger ? Number(bits) | 0 : value;
}

/** How far after is from what before allows, in one output or in all: 0 for not at all. */
function gapOf([before, after]: Fragment[], output?: string): number {
  if (!before) return 0;
  if (!after || before.mask !== after.mask) return Infinity;
  let widest = 0;
  for (const [key, { channels }] of before.colours) {
    if (output !== undefined && key !== output) continue;
    channels.forEach((was, channel) => {
      const is = after.colours.get(key)?.channels[channel];
      if (!was || was.bits === is?.bits || was.doubt === Infinity) return;
      const gap = is ? Math.abs(numberOf(was) - numberOf(is)) : Infinity;
      if (!(gap <= 2 * Math.abs(was.doubt))) widest = Math.max(widest, gap || Infinity);
    });
  }
  return widest;
}

function paint(pixels: Fragment[][]): Omit<Pictures, "size" | "across" | "down"> {
  const outputs = new Map(pixels.flat().flatMap((fragment) => [...(fragment?.colours ?? [])]));
  const keys = [...outputs.keys()];
  const output = keys.find((key) => pixels.some((pair) => gapOf(pair, key) > 0)) ?? keys.at(0);
  const channelsOf = (fragment: Fragment): number[] | undefined => {
    const channels = fragment?.colours.get(output ?? "")?.channels;
    if (!channels) return fragment?.mask && output === undefined ? [1, 1, 1] : undefined;
    const isGrey = channels.length === 1;
    return [0, 1, 2].map((i) => channels[isGrey ? 0 : i]).map((value) => (value ? numberOf(value) : 0));
  };
  const sides = [0, 1].map((side) => pixels.map((pair) => channelsOf(pair[side])));

  // Outliers, or a wildly wrong after, would leave the rest black.
  const values = Float64Array.from(sides[0].flat().filter(Number.isFinite) as number[]).sort();
  const quantile = (share: number): number => values[Math.floor(share * (values.length - 1))] ?? 0;
  const [low, high] = [Math.min(0, quantile(0.05)), Math.max(1, quantile(0.95))];
  const image = (rows: (number[] | undefined)[]): Uint8Array =>
    new Uint8Array(Uint8ClampedArray.from(rows.flatMap((rgb) => (rgb ? [...rgb, 255] : [0, 0, 0, 0]))));
  const [before, after] = sides.map((side) =>
    image(side.map((rgb) => rgb?.map((value) => (255 * (value - low)) / (high - low)))),
  );

  const gaps = pixels.map((pair) => Math.min(1, gapOf(pair, output) / (high - low)));
  return {
    output: outputs.get(output ?? "")?.name,
    range: [low, high],
    before,
    after,
    difference: image(gaps.map((gap) => (gap > 0 ? [170 + 85 * gap, 30 + 190 * gap, 90 - 50 * gap] : undefined))),
    differing: gaps.filter((gap) => gap > 0).length,
  };
}
