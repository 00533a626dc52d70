/** Reads from a SPIR-V module what a pipeline must be told. The numbers are those of the SPIR-V specification. */
import { InputError } from "../../../nir/tree/input-error.js";

/** By execution model. */
const STAGES = ["vertex", "tess-ctrl", "tess-eval", "geometry", "fragment", "compute"] as const;

const MAGIC = 0x07230203;
const OP = {
  ...{ entryPoint: 15, executionMode: 16, int: 21, float: 22, vector: 23, matrix: 24, image: 25, sampler: 26 },
  ...{ sampledImage: 27, array: 28, runtimeArray: 29, struct: 30, pointer: 32, constant: 43, specConstant: 50 },
  ...{ variable: 59, decorate: 71, accelerationStructure: 5341 },
};
const DECORATION = { bufferBlock: 3, location: 30, binding: 33, set: 34 };
const STORAGE = { input: 1, output: 3, storageBuffer: 12 };
const DIM = { buffer: 5, subpass: 6 };
const INPUT_PRIMITIVES = new Map([
  [19, "points"],
  [20, "lines"],
  [21, "lines adjacency"],
  [23, "triangles adjacency"],
] as const);

/** An array without a size gets this many descriptors. */
const UNSIZED = 16;
const MAX_LOCATIONS = 64;
const MAX_NESTING = 32;

export type DescriptorKind =
  | `${"uniform" | "storage"} ${"buffer" | "texel buffer"}`
  | `${"sampled" | "storage"} image`
  | "sampler"
  | "combined image sampler"
  | "input attachment";

export interface Descriptor {
  set: number;
  binding: number;
  kind: DescriptorKind;
  count: number;
}

/** What one location of an input or an output holds. */
export interface Slot {
  location: number;
  type: "uint" | "int" | "float";
}

export interface EntryPoint {
  model: number;
  stage: (typeof STAGES)[number];
  name: string;
  descriptors: Descriptor[];
  /** Only of a vertex shader. */
  attributes: Slot[];
  /** Only of a fragment shader. */
  colours: Slot[];
  /** What a geometry shader takes, unless that is triangles. */
  primitive?: "points" | "lines" | "lines adjacency" | "triangles adjacency";
}

interface Instruction {
  op: number;
  operands: number[];
}

export function reflect(bytes: Buffer, file: string): EntryPoint[] {
  const module = new Module(instructionsOf(bytes, file), file);
  const entries = module.all(OP.entryPoint).map((operands) => module.entryPoint(operands));
  if (entries.length === 0) throw new InputError("the module has no entry point", file);
  return entries;
}

function instructionsOf(bytes: Buffer, file: string): Instruction[] {
  if (bytes.length < 20 || bytes.length % 4 !== 0 || bytes.readUInt32LE() !== MAGIC) {
    throw new InputError("this is not a little-endian SPIR-V module", file);
  }
  const words = Array.from({ length: bytes.length / 4 }, (_, i) => bytes.readUInt32LE(4 * i));
  const instructions: Instruction[] = [];
  for (let at = 5, length; at < words.length; at += length) {
    length = words[at] >>> 16;
    if (length === 0 || at + length > words.length) throw new InputError(`the module is damaged at word ${at}`, file);
    instructions.push({ op: words[at] & 0xffff, operands: words.slice(at + 1, at + length) });
  }
  return instructions;
}

class Module {
  private readonly types = new Map<number, Instruction>();
  private readonly constants: Map<number, number>;
  private readonly decorations: Map<string, number>;
  private readonly variables: { id: number; storage: number; pointer: number }[];

  constructor(
    private readonly instructions: Instruction[],
    private readonly file: string,
  ) {
    for (const { op, operands } of instructions) {
      const isType = (op >= OP.int && op <= OP.pointer) || op === OP.accelerationStructure;
      if (isType) this.types.set(operands[0], { op, operands: operands.slice(1) });
    }
    const constants = [...this.all(OP.constant), ...this.all(OP.specConstant)];
    this.constants = new Map(constants.map(([, id, value]) => [id, value]));
    this.decorations = new Map(this.all(OP.decorate).map(([id, kind, value = 0]) => [`${id} ${kind}`, value]));
    this.variables = this.all(OP.variable).map(([pointer, id, storage]) => ({ id, storage, pointer }));
  }

  all(wanted: number): number[][] {
    return this.instructions.filter(({ op }) => op === wanted).map(({ operands }) => operands);
  }

  entryPoint([model, id, ...rest]: number[]): EntryPoint {
    const stage = STAGES[model];
    if (!stage) throw new InputError("mesh, ray tracing and kernel stages need a Fossilize archive", this.file);
    const text = Buffer.from(Uint32Array.from(rest).buffer);
    const end = Math.max(0, text.indexOf(0));
    const used = rest.slice((end >> 2) + 1);
    const modes = this.all(OP.executionMode).filter(([entry]) => entry === id);
    return {
      model,
      stage,
      name: text.toString("utf8", 0, end),
      descriptors: this.descriptors(),
      attributes: stage === "vertex" ? this.slots(STORAGE.input, used) : [],
      colours: stage === "fragment" ? this.slots(STORAGE.output, used) : [],
      primitive: [...INPUT_PRIMITIVES].find(([number]) => modes.some(([, mode]) => mode === number))?.[1],
    };
  }

  private descriptors(): Descriptor[] {
    return this.variables.flatMap(({ id, storage, pointer }) => {
      const binding = this.decoration(id, DECORATION.binding);
      if (binding === undefined) return [];
      const { element, count } = this.flattened(pointer);
      return { set: this.decoration(id, DECORATION.set) ?? 0, binding, kind: this.kindOf(element, storage), count };
    });
  }

  private kindOf(id: number, storage: number): DescriptorKind {
    const { op, operands } = this.type(id);
    if (op === OP.sampler) return "sampler";
    if (op === OP.struct) {
      const isStorage = storage === STORAGE.storageBuffer || this.decoration(id, DECORATION.bufferBlock) !== undefined;
      return isStorage ? "storage buffer" : "uniform buffer";
    }
    if (op !== OP.image && op !== OP.sampledImage) {
      throw new InputError(
        "a descriptor of this kind, such as an acceleration structure, needs a Fossilize archive",
        this.file,
      );
    }
    const [, dim, , , , sampled] = op === OP.image ? operands : this.type(operands[0]).operands;
    if (dim === DIM.subpass) return "input attachment";
    if (dim === DIM.buffer) return sampled === 2 ? "storage texel buffer" : "uniform texel buffer";
    if (op === OP.sampledImage) return "combined image sampler";
    return sampled === 2 ? "storage image" : "sampled image";
  }

  private slots(wanted: number, used: number[]): Slot[] {
    return this.variables.flatMap(({ id, storage, pointer }) => {
      const first = this.decoration(id, DECORATION.location);
      if (storage !== wanted || first === undefined || !used.includes(id)) return [];
      const { element, count } = this.flattened(pointer);
      const { op, operands } = this.type(element);
      if (op !== OP.int && op !== OP.float) throw new InputError("an attribute or a colour is a struct", this.file);
      const type = op === OP.float ? "float" : operands[1] ? "int" : "uint";
      return Array.from({ length: Math.min(count, MAX_LOCATIONS) }, (_, i): Slot => ({ location: first + i, type }));
    });
  }

  /** The type inside all pointers, arrays, matrices and vectors, and how many descriptors or locations that makes. */
  private flattened(id: number): { element: number; count: number } {
    let [element, count] = [id, 1];
    for (let depth = 0; depth < MAX_NESTING; depth++) {
      const { op, operands } = this.type(element);
      if (op === OP.array) count *= this.constants.get(operands[1]) ?? UNSIZED;
      else if (op === OP.runtimeArray) count *= UNSIZED;
      else if (op === OP.matrix) count *= operands[1];
      else if (op !== OP.vector && op !== OP.pointer) return { element, count };
      element = operands[op === OP.pointer ? 1 : 0];
    }
    throw new InputError(`the type %${id} holds itself`, this.file);
  }

  private type(id: number): Instruction {
    const type = this.types.get(id);
    if (!type) throw new InputError(`the module does not define the type %${id}`, this.file);
    return type;
  }

  private decoration(id: number, kind: number): number | undefined {
    return this.decorations.get(`${id} ${kind}`);
  }
}
