import { floatBits } from "../core/primitives/float-format.js";
import type { Dispatch } from "../core/program.js";
import { CHOICES } from "../execute/launch.js";
import type { Cell } from "../execute/sites.js";
import { baseName } from "../nir/decode/variable.js";
import { InputError } from "../nir/tree/input-error.js";
import type { Type, Variable } from "../nir/tree/types.js";
import { isWide } from "./inputs.js";

const SPECIAL_FLOATS: Record<string, number> = { nan: NaN, inf: Infinity, infinity: Infinity };
const COMPONENT = /\.([xyzw])(?= of |$)/;

function floatIn(text: string): number | undefined {
  const [, sign, rest] = /^([+-]?)(.*)$/s.exec(text.toLowerCase()) ?? [];
  if (Object.hasOwn(SPECIAL_FLOATS, rest)) return sign === "-" ? -SPECIAL_FLOATS[rest] : SPECIAL_FLOATS[rest];
  return /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(rest) ? Number(text) : undefined;
}

const WHOLE_NUMBER = /^[+-]?\d+$/;

function holdsIntegers(type: Type): boolean {
  return type.kind === "array" ? holdsIntegers(type.element) : type.kind === "numeric" && type.base !== "float";
}

/** A lowered load has no type, and a value that is only copied is taken for a float. Its declaration knows better. */
function isDeclaredInteger(name: string, variables: Variable[]): boolean {
  const uniform = /^uniform ([^.[ ]+)/.exec(name)?.[1];
  return variables.some((it) => it.mode === "uniform" && baseName(it.name) === uniform && holdsIntegers(it.type));
}

/** Hex gives the bits. A whole number is read as the shader reads the input. */
function bitsFor(text: string, cell: Cell): bigint | undefined {
  const width = isWide(cell) ? 64 : 32;
  if (/^0x[\da-f]+$/i.test(text)) return BigInt(text) >> BigInt(width) ? undefined : BigInt(text);
  if (text === "true" || text === "false") return text === "true" ? (cell.hint === "bool" ? 0xffffffffn : 1n) : 0n;
  if (WHOLE_NUMBER.test(text) && !["float", "double", "half"].includes(cell.hint)) {
    const value = BigInt(text);
    const fits = value === BigInt.asIntN(width, value) || value === BigInt.asUintN(width, value);
    return fits ? BigInt.asUintN(width, value) : undefined;
  }
  const value = floatIn(text);
  if (value === undefined) return undefined;
  return cell.hint === "half" ? BigInt(floatBits(value, 16)) * 0x10001n : BigInt(floatBits(value, width));
}

function allowedChoices(name: string, dispatch: Dispatch): [is: (value: number) => boolean, words: string] {
  const oneOf = (values: number[]): [(value: number) => boolean, string] => [
    (value) => values.includes(value),
    `one of ${values.join(", ")}`,
  ];
  if (name === CHOICES.subgroupSize) return oneOf(dispatch.subgroupSizes);
  if (name === CHOICES.sampleCount) return oneOf([1, 2, 4, 8, 16]);
  if (name === CHOICES.invocation) return [(value) => value < dispatch.groupSize, `below ${dispatch.groupSize}`];
  return [(value) => value > 0, "above 0"];
}

/** Inputs that a user has set, by the names that a run prints. */
export class HandInputs {
  /** The names that some input has answered to. */
  readonly used = new Set<string>();

  constructor(
    private readonly values: Record<string, string>,
    private readonly dispatch: Dispatch,
    private readonly variables: Variable[],
  ) {}

  /** `name` and `owner` make up the cell's full name. The more of it a setting spells out, the more it counts. */
  valueOf(cell: Cell, name: string, owner: string, isChoice: boolean): number | undefined {
    const wholeNames = [name + owner, name].flatMap((full) => [full, full.replace(/^(uniform|input|buffer|ubo) /, "")]);
    const key = [...wholeNames, ...wholeNames.map((each) => each.replace(COMPONENT, ""))].find((each) =>
      Object.hasOwn(this.values, each),
    );
    if (key === undefined) return undefined;
    this.used.add(key);
    const texts = this.values[key].split(",").map((text) => text.trim());
    const component = wholeNames.includes(key) ? undefined : "xyzw".indexOf(COMPONENT.exec(name)?.[1] ?? "x");
    if (texts.length > (component === undefined ? 1 : 4)) throw new InputError(`too many values for ${key}`);
    const text = texts.length === 1 ? texts[0] : texts[component ?? 0];
    if (text === undefined) throw new InputError(`too few values for ${key}: the shader reads ${name}`);

    if (cell.hint === "float" && WHOLE_NUMBER.test(text) && isDeclaredInteger(name, this.variables)) cell.hint = "int";
    const bits = bitsFor(text, cell);
    if (bits === undefined)
      throw new InputError(
        `${key} cannot be "${text}": give a number or hex that fits ${isWide(cell) ? 64 : 32} bits, true or false`,
      );
    const [isAllowed, allowed] = allowedChoices(cell.space.name, this.dispatch);
    if (isChoice && !isAllowed(Number(bits))) throw new InputError(`${key} must be ${allowed}`);
    return Number(BigInt.asUintN(32, isWide(cell) && cell.address & 4 ? bits >> 32n : bits));
  }
}
