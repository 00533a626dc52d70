/** Gives a fragment its inputs. Each is an affine combination of three vertices' outputs, or the first one's. */
import { doubtOfFloat, FIRM, isUndefined, LOOSE, UNDEFINED } from "../core/primitives/doubt.js";
import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { keyOfResource } from "../core/resources.js";
import type { Value } from "../execute/lane.js";
import type { World } from "../execute/world.js";
import { backColourOf, isTextureCoordinate, type Source } from "../link/wiring.js";
import { drawState, type Assembly } from "./assembly.js";

const ZERO: Value = { bits: 0, doubt: FIRM, origin: undefined };
const NOTHING: Value = { bits: 0x2badf00d, doubt: UNDEFINED, origin: undefined };
/** A weight is so many eighths, and grows by one from a pixel to the next. */
const STEP = 1 / 8;
/** Four roundings of the largest vertex, whose share the hardware may compute apart. */
const ERROR = 2 ** -21;
const WEIGHTS = [1, 2].map((vertex) => `weight of vertex ${vertex} at the pixel, in eighths`);
const LINEAR_WEIGHTS = WEIGHTS.map((name) => `linear ${name}`);

const floatOf = ({ bits }: Value): number => FORMATS[32].decode(bits);
const valueOf = (value: number, doubt = FIRM): Value => ({ bits: floatBits(value, 32), doubt, origin: undefined });

/** A `Source`, with what each load would ask of it worked out once. */
export interface Varying extends Pick<Source, "mode" | "axis" | "otherwise"> {
  /** The names of spaces. */
  output: string;
  backColour: string | undefined;
  mayBeSprite: boolean;
}

export function varyingOf(source: Source | undefined): Varying | undefined {
  if (!source) return undefined;
  const { mode, axis, otherwise } = source;
  const [output, backColour] = [keyOfResource(source.output), backColourOf(source)];
  return { mode, axis, otherwise, output, backColour, mayBeSprite: isTextureCoordinate(source) };
}

/** Undefined leaves the value to the world. */
export function unwritten({ otherwise }: Varying): Value | undefined {
  return otherwise === "supplied" ? undefined : otherwise ? ZERO : NOTHING;
}

function combine(values: Value[], weights: number[]): Value {
  if (values.some(({ doubt }) => isUndefined(doubt))) return NOTHING;
  const floats = values.map(floatOf);
  const sum = floats.reduce((total, value, i) => total + value * weights[i], 0);
  const spread = Math.max(...values.map(({ doubt }) => doubtOfFloat(doubt)));
  const largest = Math.max(...floats.map(Math.abs));
  return valueOf(sum, Number.isFinite(largest) ? 2 * spread + ERROR * largest : LOOSE);
}

/** Perspective correction gives the same pixel other weights. */
function weightsAt(world: World, { mode, axis }: Varying, pixel: number): number[] {
  if (axis) return axis === "x" ? [-STEP, STEP, 0] : [-STEP, 0, STEP];
  const [second, third] = (mode === "noperspective" ? LINEAR_WEIGHTS : WEIGHTS).map(
    (name, i) => STEP * ((drawState(world, name, "quarter") & 3) + ((pixel >> i) & 1)),
  );
  return [1 - second - third, second, third];
}

/** The output of one vertex, as the API's state leaves it. */
function vertexValue(
  world: World,
  assembly: Assembly,
  source: Varying,
  vertex: number,
  address: number,
): Value | undefined {
  const front = assembly.read(source.output, vertex, address);
  const { backColour } = source;
  if (!backColour) return front;
  const back = assembly.read(backColour, vertex, address);
  const colour = back && drawState(world, "back face under two-sided lighting", "bool") ? back : front;
  if (!colour || isUndefined(colour.doubt) || (floatOf(colour) >= 0 && floatOf(colour) <= 1)) return colour;
  const isClamped = drawState(world, "clamping of vertex colours", "bool");
  return isClamped ? valueOf(Number(floatOf(colour) > 1), colour.doubt) : colour;
}

export function rasterise(
  world: World,
  assembly: Assembly,
  source: Varying,
  address: number,
  pixel: number,
): Value | undefined {
  const { mode, axis } = source;
  const { corners, primitive } = assembly;
  if (source.mayBeSprite && drawState(world, "point sprite", "bool"))
    return address & 8 ? valueOf(axis ? 0 : (address >> 2) & 1) : undefined;
  const at = (vertex: number): Value | undefined => vertexValue(world, assembly, source, vertex, address);
  const first = at(mode === "per primitive" && primitive !== undefined ? primitive : corners[0]);
  if (!first) return axis && source.otherwise === "zero" ? ZERO : unwritten(source);

  const isFlat =
    mode === "flat" || mode === "per primitive" || (mode === "none" && drawState(world, "flat shading", "bool"));
  if (isFlat) return axis ? ZERO : first;
  // At a lone vertex a comparison of an input still suggests values for the attributes.
  const isBetween = corners.length > 1 && drawState(world, "pixel lies between vertices", "bool");
  const values = isBetween ? [first, ...[corners[1], corners[2] ?? corners[1]].map((each) => at(each) ?? NOTHING)] : [];
  if (values.some(({ bits, doubt }) => bits !== first.bits || doubt !== first.doubt))
    return combine(values, weightsAt(world, source, pixel));
  if (!Number.isFinite(floatOf(first)) && !isUndefined(first.doubt)) return valueOf(NaN, LOOSE);
  return axis ? valueOf(0, doubtOfFloat(first.doubt)) : first;
}
