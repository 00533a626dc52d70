import { doubtOfBits, doubtOfFloat, FIRM, LOOSE, UNDEFINED } from "../core/primitives/doubt.js";
import { floatBits, FORMATS, roundHalfEven } from "../core/primitives/float-format.js";
import type { Reg, Sample, SampleOperand } from "../core/program.js";
import { mix } from "../core/random.js";
import { newSpace } from "../core/resources.js";
import type { Lane, Value } from "./lane.js";
import { filter, floorOf, rangeOf, texel, type Blurred, type Level } from "./texels.js";
import type { World } from "./world.js";

/** Hardware filters with few bits, so even equal operands need not give equal bits after a lowering. */
const FILTER_SLACK = 2 ** -16;
const NO_OPERAND: Reg[] = [];
const CHANNELS = [0, 1, 2, 3];
const GATHER_CORNERS = [[0, 1], [1, 1], [1, 0], [0, 0]]; // prettier-ignore

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

/**
 * A gradient of a cube's direction as one of the position in its face. Scaling the direction in each lane, as lowerings
 * do, scales that by as much as the direction's length changes between the lanes.
 */
function acrossFace(coord: Blurred[], gradient: Blurred[]): Blurred[] {
  // A driver may have put the gradient in the face already.
  if (gradient.length < coord.length) return gradient;
  const lengthAt = (step: number): number =>
    Math.max(...coord.map(({ value }, axis) => Math.abs(value + step * gradient[axis].value)));
  const length = lengthAt(0);
  const major = coord.findIndex(({ value }) => Math.abs(value) === length);
  const stretch = Math.max(...[-1, 1].flatMap((step) => [lengthAt(step) / length, length / lengthAt(step)]));
  const error = [...coord, ...gradient].reduce((sum, { slack }) => sum + slack, 0) / length;
  return coord.flatMap(({ value }, axis) => {
    if (axis === major) return [];
    const slope = (gradient[axis].value - (value / coord[major].value) * gradient[major].value) / (2 * length);
    const [low, high] = [Math.abs(slope) / stretch, Math.abs(slope) * stretch];
    const slack = (high - low) / 2 + error + 2 ** -20 * stretch;
    return Number.isFinite(slack) ? { value: (low + high) / 2, slack } : { value: 0, slack: 2 ** 20 };
  });
}

/** One lane's texture operation. */
class Lookup {
  /** What is wrong with the operands as a whole: `FIRM`, `LOOSE` or `UNDEFINED`. */
  private doubt = FIRM;
  private readonly size: number[];
  private readonly depthMode: number;
  private hash: number;

  constructor(
    private readonly stmt: Sample,
    private readonly lane: Lane,
    seed: number,
    private readonly isWide: boolean,
  ) {
    this.size = this.integers("size");
    if (this.integers("levels")[0] === 0) this.doubt = UNDEFINED;
    this.hash = mix(seed, this.integers("texture")[0]);
    this.depthMode = mix(this.hash, 0);
  }

  private integers(name: SampleOperand): number[] {
    const values: number[] = [];
    for (const reg of this.stmt.operands[name] ?? NO_OPERAND) {
      this.doubt += doubtOfBits(this.lane.doubts[reg], this.lane.bits[reg], 32);
      values.push(Number(this.lane.bits[reg]) | 0);
    }
    return values;
  }

  private floats(name: SampleOperand): Blurred[] {
    const values: Blurred[] = [];
    for (const reg of this.stmt.operands[name] ?? NO_OPERAND) {
      const value = FORMATS[32].decode(this.lane.bits[reg]);
      const slack = doubtOfFloat(this.lane.doubts[reg]);
      const isSane = Math.abs(value) < 2 ** 20 && (value === 0 || Math.abs(value) > 2 ** -60) && slack < LOOSE;
      if (!isSane) this.doubt += Number.isNaN(slack) ? UNDEFINED : LOOSE;
      values.push(isSane ? { value, slack } : { value: 0, slack: 0 });
    }
    return values;
  }

  results(): Value[] {
    const { op, integer } = this.stmt;
    return this[op]().map(({ value, slack }) => ({
      bits: integer ? value >>> 0 : floatBits(value, 32),
      doubt: slack + this.doubt,
      origin: undefined,
    }));
  }

  private level(index: number, axes: number, reference?: Blurred): Level {
    const size = this.size.slice(0, axes).map((extent) => Math.max(1, extent >> index));
    return { hash: mix(this.hash, index), size, integer: this.stmt.integer, isWide: this.isWide, reference };
  }

  private fetch(): Blurred[] {
    const [position, [index], [levels]] = [this.integers("coord"), this.integers("lod"), this.integers("levels")];
    const layer = this.stmt.shape.array ? (position.pop() ?? 0) : 0;
    this.hash = mix(this.hash, layer);
    const level = this.level(index, position.length);
    const layers = this.stmt.shape.array ? this.size[position.length] : 1;
    const inside = position.every((at, axis) => at >= 0 && at < level.size[axis]) && layer >= 0 && layer < layers;
    if (!inside || index < 0 || index >= levels) this.doubt = UNDEFINED;
    return CHANNELS.map((channel) => texel(level, position, channel));
  }

  /** The position in the chosen layer or cube face, from 0 to 1 unless the texture is a rectangle. */
  private position(): Blurred[] {
    const coord = this.floats("coord");
    const [layer] = this.floats("layer");
    const layerAt = (at: number): number => clamp(roundHalfEven(at), 0, this.size[this.size.length - 1] - 1);
    if (layer && layerAt(layer.value - layer.slack) !== layerAt(layer.value + layer.slack)) this.doubt += LOOSE;
    this.hash = mix(this.hash, layer ? layerAt(layer.value) : 0);
    // Samplers differ in their state, which a different grid of texels stands in for.
    const [sampler] = this.integers("sampler");
    if (sampler !== this.integers("texture")[0]) this.hash = mix(this.hash, sampler);
    if (this.stmt.shape.dim !== "Cube") return coord;

    const [major, second] = coord.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value));
    const length = Math.abs(major.value);
    if (length - Math.abs(second.value) <= major.slack + second.slack) this.doubt += LOOSE;
    this.hash = mix(this.hash, 2 * coord.indexOf(major) + Number(major.value < 0));
    return coord
      .filter((axis) => axis !== major)
      .map(({ value, slack }) => ({
        value: (value / length || 0) / 2 + 0.5,
        slack: (slack + major.slack) / length || 0,
      }));
  }

  private inTexels(position: Blurred[], level: Level): Blurred[] {
    const offset = this.integers("offset");
    if (offset.some((texels) => texels < -32 || texels > 31)) this.doubt = UNDEFINED;
    return position.map(({ value, slack }, axis) => {
      const scale = this.stmt.shape.dim === "Rect" ? 1 : level.size[axis];
      return { value: value * scale + (offset[axis] ?? 0), slack: slack * scale };
    });
  }

  /** A gradient's length in texels, with each component moved by `direction` times its error. */
  private lengthOf(gradient: Blurred[], direction: number): number {
    let squares = 0;
    for (let axis = 0; axis < gradient.length; axis++) {
      const { value, slack } = gradient[axis];
      squares += (Math.max(0, Math.abs(value) + direction * slack) * this.size[axis]) ** 2;
    }
    return Math.sqrt(squares);
  }

  /** The level of detail, and the least and most that the operands' errors allow. */
  private detail(): number[] {
    const given = [this.floats("ddx"), this.floats("ddy")];
    const isCube = this.stmt.shape.dim === "Cube";
    const coord = isCube ? this.floats("coord") : [];
    const gradients = isCube ? given.map((gradient) => acrossFace(coord, gradient)) : given;
    const [[lod], [bias], [least]] = [this.floats("lod"), this.floats("bias"), this.floats("min_lod")];
    return [0, -1, 1].map((direction) => {
      const moved = (operand?: Blurred): number => (operand ? operand.value + direction * operand.slack : 0);
      const longest = Math.max(this.lengthOf(gradients[0], direction), this.lengthOf(gradients[1], direction));
      const base = gradients[0].length ? Math.max(Math.log2(longest), -32) : moved(lod);
      return Math.max(base + moved(bias), least ? moved(least) : -Infinity);
    });
  }

  private lod(): Blurred[] {
    const [levels] = this.integers("levels");
    const detail = this.detail();
    const blurred = ([value, low, high]: number[]): Blurred => ({ value, slack: high - low + FILTER_SLACK });
    // With no gradient at all, hardware reports some large negative number of its own.
    const raw = detail[1] <= -32 ? { value: detail[0], slack: LOOSE } : blurred(detail);
    return [blurred(detail.map((each) => clamp(each, 0, levels - 1))), raw];
  }

  private gather(): Blurred[] {
    const position = this.position();
    const [levels] = this.integers("levels");
    const [index, low, high] = this.detail().map((each) => Math.round(clamp(each, 0, Math.max(0, levels - 1))));
    if (low !== high) this.doubt += LOOSE;
    const level = this.level(index, 2, this.floats("comparator")[0]);
    const corner = this.inTexels(position, level).map(({ value, slack }) => floorOf({ value: value - 0.5, slack }));
    this.doubt += corner[0].slack + corner[1].slack;
    return GATHER_CORNERS.map((step) =>
      texel(
        level,
        corner.map(({ value }, axis) => value + step[axis]),
        this.stmt.channel,
      ),
    );
  }

  private filter(): Blurred[] {
    const position = this.position();
    const [reference] = this.floats("comparator");
    const [levels] = this.integers("levels");
    const [detail, low, high] = this.detail().map((each) => clamp(each, 0, Math.max(0, levels - 1)));
    const { integer } = this.stmt;
    if (integer && Math.round(low) !== Math.round(high)) this.doubt += LOOSE;
    // Mesa lowers an offset to one in texels of level 0, which is right only there.
    if (this.stmt.offsetMayBeLowered && high > 0 && this.integers("offset").some(Boolean)) this.doubt += LOOSE;
    const first = integer ? Math.round(detail) : Math.floor(detail);
    const blend = integer ? 0 : detail - first;

    const channels = reference ? [0] : CHANNELS;
    const results = channels.map(() => ({
      value: 0,
      slack: integer ? 0 : rangeOf({ isWide: this.isWide }) * (high - low + FILTER_SLACK),
    }));
    for (let step = 0; step < 2; step++) {
      const weight = step === 0 ? 1 - blend : blend;
      if (weight === 0) continue;
      const level = this.level(first + step, position.length, reference);
      filter(level, this.inTexels(position, level), channels).forEach(({ value, slack }, i) => {
        results[i].value += weight * value;
        results[i].slack += slack;
      });
    }
    if (!reference) return results;
    // The texture's depth mode says which of the other channels repeat the comparison.
    const [repeatsInColour, repeatsInAlpha] = [this.depthMode & 1, this.depthMode & 2];
    const colour = repeatsInColour ? results[0] : { value: 0, slack: 0 };
    return [results[0], colour, colour, repeatsInAlpha ? results[0] : { value: 1, slack: 0 }];
  }
}

/** It is an input, so that a counterexample without it has narrow texels. Only the value 3 gives wide ones. */
const TEXEL_RANGE = newSpace(
  { kind: "state", name: "range of texels" },
  { kind: "input", family: "fixed", perLane: false, describe: () => "range of texels (3 for signed and large)" },
);

export function sample(stmt: Sample, lane: Lane, world: World): Value[] {
  const isWide = stmt.op !== "lod" && world.read(TEXEL_RANGE, [], 0, 0, "quarter").bits === 3;
  return new Lookup(stmt, lane, world.seed, isWide).results();
}
