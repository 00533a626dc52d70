import { joinWords } from "../core/primitives/integer.js";
import type { Bits } from "../core/program.js";
import type { Space, Location } from "../core/resources.js";
import { CHOICES } from "../execute/launch.js";
import { ownerName } from "../execute/observables.js";
import { hex, reading, type NamedInput } from "../execute/show.js";
import type { Cell } from "../execute/sites.js";
import { idOf, type World } from "../execute/world.js";
import { handleOf } from "../nir/decode/surfaces.js";
import { baseName } from "../nir/decode/variable.js";
import type { Shader } from "../nir/tree/types.js";

/** A value that the world supplied: one cell, or for 64 bits two, the lower first. */
export type Input = [Cell] | [low: Cell, high: Cell];

export const isWide = ({ hint }: Cell): boolean => hint === "double" || hint === "long";

export const bitsOf = ([low, high]: Input): Bits => (high ? joinWords(low.bits, high.bits) : low.bits);

/** In the order in which they were read. A handle only says which surface is which, and is no input. */
export function inputsOf({ cells }: World): Input[] {
  const wide = new Map(cells.filter(isWide).map((cell) => [idOf(cell), cell]));
  return cells.flatMap((cell): Input[] => {
    if (cell.hint === "handle") return [];
    const other = isWide(cell) && wide.get(idOf({ ...cell, address: cell.address ^ 4 }));
    if (!other) return [[cell]];
    return cell.address & 4 ? [] : [[cell, other]];
  });
}

/** The words of named inputs, by cell. */
export function pinsOf(inputs: NamedInput[]): Map<string, number> {
  const pins = new Map<string, number>();
  for (const { cell, bits } of inputs) {
    pins.set(cell, Number(BigInt.asUintN(32, BigInt(bits))));
    if (bits.length <= "0x00000000".length) continue;
    const high = cell.replace(/\+(\d+)(?=(#\d+)?$)/, (_, address) => `+${Number(address) + 4}`);
    pins.set(high, Number(BigInt(bits) >> 32n));
  }
  return pins;
}

/** The positions of a mask's bits, such as `0-3, 7`. */
export function members(mask: number): string {
  const runs = [...[...mask.toString(2)].reverse().join("").matchAll(/1+/g)];
  return runs.map(({ index, 0: run }) => (run.length > 1 ? `${index}-${index + run.length - 1}` : index)).join(", ");
}

/** Whether the first key of a space is the handle of a texture or image. */
const isOfSurface = ({ id }: Space): boolean => id.kind === "texels" || id.kind === "surface state";

/** Names what a run read and wrote as its shaders do. */
export class Names {
  readonly stage: string;

  constructor(
    private readonly world: World,
    private readonly shaders: Shader[],
  ) {
    this.stage = shaders[0].stage;
  }

  place({ space, keys, address }: Location): string {
    const text = space.describe(keys, address);
    const surface = keys.length > 0 && isOfSurface(space) && this.surface(keys[0]);
    if (!surface) return text === CHOICES.activeLanes && this.stage === "fragment" ? "covered pixels" : text;
    if (space.id.kind === "texels") return text.replace(/^image \d+/, () => surface);
    const what = text.slice(0, text.lastIndexOf(" at "));
    const where = keys.length > 1 ? ` at (${keys.slice(1).join(", ")})` : "";
    return /\bsurface\b/.test(what) ? what.replace("surface", () => surface) + where : `${what}${where} of ${surface}`;
  }

  /** Both words of a 64-bit value go by one name. */
  input(cell: Cell): string {
    if (!isWide(cell)) return this.place(cell);
    return this.place({ ...cell, address: cell.address & ~4 }).replace(" (low word)", "");
  }

  /** The words after an input's name that say whose it is. */
  owner({ element }: Cell): string {
    return ownerName(this.stage, { element: element ?? 0, sampleId: 0 }, element !== undefined);
  }

  inputs(inputs: Input[] = inputsOf(this.world)): NamedInput[] {
    const several = new Set(this.world.cells.flatMap(({ element }) => element ?? [])).size > 1;
    return inputs.map((input) => ({
      name: (input.length === 2 ? this.input(input[0]) : this.place(input[0])) + (several ? this.owner(input[0]) : ""),
      cell: idOf(input[0]),
      bits: hex(bitsOf(input), 32 * input.length),
      value: this.reading(input),
    }));
  }

  private reading(input: Input): string {
    const [{ space, hint, bits }] = input;
    if (space.name === CHOICES.activeLanes) return `${this.stage === "fragment" ? "pixels" : "lanes"} ${members(bits)}`;
    if (space.name.startsWith(CHOICES.coverage(0).slice(0, -1))) return `samples ${members(bits)}`;
    if (hint === "half") return [bits & 0xffff, bits >>> 16].map((half) => reading(half, 16, "float")).join(", ");
    const isFloat = hint === "float" || (hint === "double" && input.length === 2);
    return reading(bitsOf(input), 32 * input.length, isFloat ? "float" : hint === "bool" ? "bool" : "int");
  }

  private surface(handle: number): string | undefined {
    const cell = this.world.cells.find(({ hint, bits }) => hint === "handle" && bits === handle);
    const name = cell?.space.describe(cell.keys, cell.address);
    if (cell?.space.id.kind !== "units") return name;
    const kind = cell.space.id.of;
    const bound = this.shaders
      .flatMap(({ variables }) => variables)
      .filter(({ type, binding, driverLocation }) => {
        const isSurface = type.kind === "opaque" && handleOf(type)?.kind === kind;
        return isSurface && (kind === "image" ? driverLocation : binding) === cell.address / 4;
      });
    const names = new Set(bound.map((variable) => baseName(variable.name)));
    return names.size === 1 ? `${kind} ${[...names][0]}` : name;
  }
}
