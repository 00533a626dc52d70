/** Puts the primitives of a run together from the spaces of `core/draw.ts`. */
import { CORNERS, COUNTS, DISTANCES, FAULTS, POSITION, RASTERISER, type Rasteriser } from "../core/draw.js";
import { doubtOfFloat, isUndefined } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Contents, Stored, Value } from "../execute/lane.js";
import { range } from "../nir/spec/alu/idioms.js";
import type { Bounded, Corner } from "./visibility.js";

export interface Primitive {
  number: number;
  /** Its own attributes, and then those of each corner. */
  parts: Contents[];
  corners: Corner[];
}

const FIRST_FLOAT = RASTERISER.words.indexOf("scaleX");
const MOST_DISTANCES = 8;
const MOST_PRIMITIVES = 1024;

const NOTHING: Contents = new Map();

const wordOf = (contents: Contents, name: string, word: number): Stored | undefined =>
  contents.get(name)?.get(4 * word);

function bounded(word: Stored | undefined): Bounded {
  if (!word || isUndefined(word.doubt)) return { value: NaN, error: Infinity };
  return { value: FORMATS[32].decode(word.bits), error: doubtOfFloat(word.doubt) };
}

function without(contents: Contents, name: string): Contents {
  return contents.has(name) ? new Map([...contents].filter(([each]) => each !== name)) : contents;
}

const STRUCTURE = new Set([COUNTS, CORNERS, DISTANCES, FAULTS, RASTERISER].map(({ name }) => name));

export class Assembly {
  /** The words that decide what is compared with what. */
  readonly structure: Value[] = [];
  /** For each word of a primitive's parts, the one of the run. */
  readonly originals = new Map<Value, Value>();
  private readonly owned = {
    vertex: new Map<number, Contents>(),
    primitive: new Map<number, Contents>(),
    workgroup: new Map<number, Contents>(),
  };

  /** `trustsBits` takes an undefined word for the bits that it happens to have. */
  constructor(
    shared: Contents,
    private readonly trustsBits: boolean,
  ) {
    for (const [name, words] of shared) {
      for (const word of words.values()) {
        const { id } = word.space;
        if (id.kind !== "drawn") break;
        if (!word.written) continue;
        const [owners, key] = [this.owned[id.of], word.keys[0] ?? 0];
        const contents = owners.get(key) ?? owners.set(key, new Map()).get(key)!;
        const unkeyed = { ...word, keys: [] };
        contents.set(name, (contents.get(name) ?? new Map()).set(word.address, unkeyed));
        if (STRUCTURE.has(name)) this.structure.push(word);
        else this.originals.set(unkeyed, word);
      }
    }
  }

  private get workgroup(): Contents {
    return this.owned.workgroup.get(0) ?? NOTHING;
  }

  private integer(contents: Contents, name: string, word: number): number | undefined {
    const found = wordOf(contents, name, word);
    return found && (this.trustsBits || found.doubt === 0) ? Number(found.bits) : undefined;
  }

  private get counts(): (number | undefined)[] {
    return range(2).map((word) => this.integer(this.workgroup, COUNTS.name, word));
  }

  get rasteriser(): Rasteriser {
    const values = RASTERISER.words.map((name, i) => {
      const bits = Number(wordOf(this.workgroup, RASTERISER.name, i)?.bits ?? 0);
      return [name, i < FIRST_FLOAT ? bits : FORMATS[32].decode(bits)];
    });
    return Object.fromEntries(values) as Rasteriser;
  }

  /** The hardware waits for just as many exports as were allocated. Completes "the shader ...". */
  get fault(): string | undefined {
    const fault = FAULTS.words.find((_, i) => wordOf(this.workgroup, FAULTS.name, i));
    if (fault) return fault;
    const [vertices, primitives] = this.counts;
    if (vertices === undefined || primitives === undefined) return "does not ask for room";
    if ((vertices === 0) !== (primitives === 0)) return `asks for ${vertices} vertices and ${primitives} primitives`;
    for (const [part, plural, count, name] of [
      ["vertex", "vertices", vertices, POSITION.name],
      ["primitive", "primitives", primitives, CORNERS.name],
    ] as const) {
      const exported = [...this.owned[part]].flatMap(([number, contents]) => (contents.has(name) ? [number] : []));
      const stray = exported.find((number) => number >= count);
      if (stray !== undefined) return `exports ${part} ${stray} but has room for ${count}`;
      if (exported.length < count)
        return `exports only ${exported.length} of the ${count} ${plural} that it has room for`;
    }
    return undefined;
  }

  /** Those that are not null, in order. Undefined if one of them has a corner that does not exist. */
  primitives(cornerCount: number): Primitive[] | undefined {
    const [vertices, count] = this.counts;
    if (vertices === undefined || count === undefined || count > MOST_PRIMITIVES) return undefined;
    const primitives: Primitive[] = [];
    for (const number of vertices > 0 ? range(count) : []) {
      const own = this.owned.primitive.get(number);
      if (!own) continue;
      const isNull = this.integer(own, CORNERS.name, CORNERS.words.indexOf("null"));
      if (isNull) continue;
      const indices = range(cornerCount).map((corner) => this.integer(own, CORNERS.name, corner) ?? vertices);
      if (isNull === undefined || indices.some((index) => index >= vertices)) return undefined;
      const corners = indices.map((index) => this.owned.vertex.get(index) ?? NOTHING);
      primitives.push({
        number,
        parts: [without(own, CORNERS.name), ...corners.map((each) => without(each, DISTANCES.name))],
        corners: corners.map((each) => ({
          position: range(4).map((i) => bounded(wordOf(each, POSITION.name, i))),
          distances: range(MOST_DISTANCES).map((i) => {
            const distance = wordOf(each, DISTANCES.name, i);
            return distance && bounded(distance);
          }),
        })),
      });
    }
    return primitives;
  }
}
