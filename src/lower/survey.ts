import type { DecodedShader, IntrinsicInstr, Op } from "../nir/decode/form.js";
import { decodedBlocks } from "../nir/decode/index.js";
import type { IoSemantics } from "../nir/decode/io.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import { withoutArrays } from "../nir/tree/glsl-type.js";
import type { Const, Type, ValueId } from "../nir/tree/types.js";

/** The kinds of resource that a shader may reach by number in place of a variable. */
export type Numbered = "shader_in" | "shader_out" | "uniform" | "texture" | "image";

/** What a shader holds, dead code included. Two shaders are bound to each other by their surveys. */
export class Survey {
  /** The names of its intrinsics and texture operations, by which a target recognises its own. */
  readonly operations = new Set<string>();
  readsBarycentrics = false;
  /** Those that it reads by an intrinsic. */
  readonly systemValues = new Set<string>();
  readonly kills = new Set<"demote" | "terminate" | "discard">();
  /** The names of the variables that it takes the address of. */
  readonly used = new Set<string>();
  /** The members that its derefs reveal, by struct. */
  readonly members = new Map<string, Map<string, Type>>();
  readonly numbered = new Set<Numbered>();
  /** The numbers of the colour targets that it writes by number. */
  readonly colourTargets = new Set<number>();
  readonly streams = new Set<number>();
  readonly constants: Const[] = [];
  /** Globals and locals alike. */
  readonly initialized: DecodedVariable[] = [];
  /** Whether UBO 0 holds the loose uniforms, the other blocks having moved up by one. */
  readonly hasDefaultBlock: boolean;
  /** How many integer divisions it has. */
  divisions = 0;
  /** The places and sizes of the values that its preamble hands on. */
  readonly preambleSlots = new Set<string>();
  /** Whether it reads an input attachment at the fragment's own position, without giving that. */
  readsAttachments = false;
  /** How many of its lookups have an offset. */
  offsets = 0;
  /** For each query of an image's size: whether the image is a cube, and whether it is an array. */
  readonly imageSizes: { isCube: boolean; isArray: boolean }[] = [];
  copiesStructs = false;
  usesScratch = false;
  usesSharedOffsets = false;
  readsLooseUniforms = false;
  hasBarycentrics = false;
  interpolatesAtSample = false;
  writesSampleMask = false;
  /** Whether it writes `gl_FragColor`, which goes to every colour target. */
  broadcastsColour = false;
  writesImages = false;
  writesMultisampled = false;
  has16BitValues = false;
  has16BitVaryings = false;
  has64BitInputs = false;
  hasCaptures = false;
  hasInvariantSlots = false;
  hasVertexCounters = false;
  /** The most components that one lowered access to a varying has; 0 without any. */
  varyingWidth = 0;
  fetchesFramebuffer = false;
  /** Two lowered inputs or outputs that have one driver location, or one that has two. */
  baseClash: string | undefined;

  /** What targets have found in it, by the function that looked. In a `WeakMap` it would outlive the young generation. */
  readonly findings = new Map<object, unknown>();

  /** Both ways between the slots of lowered inputs and outputs and their driver locations. */
  private readonly bases = new Map<string, string>();
  /** By mode and base name. Null where several share a name. */
  private namesakes: Map<string, DecodedVariable | null> | undefined;

  constructor(readonly shader: DecodedShader) {
    const { header, variables, functions } = shader;
    this.hasDefaultBlock = header.hasDefaultBlock || (header.isTerse && variables.some(isDefaultBlock));
    for (const { impl } of functions) {
      const pointees = new Map<ValueId, Type>();
      for (const { ops } of decodedBlocks(impl?.body ?? [])) for (const op of ops) this.note(op, pointees);
      for (const local of impl?.locals ?? []) if (local.initializer !== undefined) this.initialized.push(local);
    }
    for (const variable of variables) this.noteVariable(variable);
  }

  /** The one variable of this shader that has the same base name and mode, if exactly one has. */
  namesake({ mode, baseName }: DecodedVariable): DecodedVariable | undefined {
    if (!this.namesakes) {
      this.namesakes = new Map();
      for (const each of this.shader.variables) {
        const key = `${each.mode} ${each.baseName}`;
        this.namesakes.set(key, this.namesakes.has(key) ? null : each);
      }
    }
    return this.namesakes.get(`${mode} ${baseName}`) ?? undefined;
  }

  /** Whether it reads a system value, by an intrinsic or through a variable. */
  reads(value: string): boolean {
    const isRead = ({ systemValue, name }: DecodedVariable): boolean => systemValue === value && this.used.has(name);
    return this.systemValues.has(value) || this.shader.variables.some(isRead);
  }

  /** Whether its lowered inputs and outputs have been given driver locations that tell them apart. */
  get hasDistinctBases(): boolean {
    return this.bases.size > 2 && !this.baseClash;
  }

  /** Whether an input's or output's declaration still holds. They outlive the lowering of I/O, and go stale. */
  isCurrent({ mode, name }: DecodedVariable): boolean {
    return !this.numbered.has(mode as Numbered) && (!this.shader.header.isIoLowered || this.used.has(name));
  }

  private noteVariable(variable: DecodedVariable): void {
    const { slot, mode, name, initializer } = variable;
    // A uniform's initializer is only its value until the application sets one.
    if (initializer !== undefined && mode !== "uniform") this.initialized.push(variable);
    if (mode !== "shader_out" || !slot || !this.used.has(name)) return;
    this.writesSampleMask ||= slot.role === "sample mask";
    this.fetchesFramebuffer ||= variable.isFetched;
    if (this.numbered.has("shader_out")) return;
    this.broadcastsColour ||= slot.isBroadcast;
    if (slot.role !== "colour target" || slot.isBroadcast) return;
    const count = variable.type.kind === "array" ? Math.min(variable.type.length, MAX_COLOUR_TARGETS) : 1;
    for (let i = 0; i < count; i++) this.colourTargets.add(slot.index + i);
  }

  private note(op: Op, pointees: Map<ValueId, Type>): void {
    switch (op.kind) {
      case "alu":
        this.has16BitValues ||= op.source.def.bits === 16;
        if (op.source.op === "idiv") this.divisions++;
        return;
      case "plain":
        if (op.source.kind === "const") this.constants.push(op.source);
        return;
      case "intrinsic":
        return this.noteIntrinsic(op, pointees);
      case "tex":
        this.operations.add(op.source.op);
        for (const { role } of op.source.srcs) this.operations.add(role);
        if (op.sources.has("offset")) this.offsets++;
        if (op.texture.by === "unit") this.numbered.add("texture");
        return;
      case "deref": {
        const { def, step, type } = op.source;
        pointees.set(def.id, type);
        if (step.kind === "var") this.used.add(step.name);
        const parent = step.kind === "struct" ? pointees.get(step.parent) : undefined;
        if (step.kind !== "struct" || parent?.kind !== "struct") return;
        this.members.set(parent.name, (this.members.get(parent.name) ?? new Map()).set(step.field, type));
        return;
      }
      case "opaque":
        return;
    }
  }

  private noteIntrinsic(instr: IntrinsicInstr, pointees: Map<ValueId, Type>): void {
    const { source, op, indices } = instr;
    const { meaning, roles = [] } = op;
    this.operations.add(source.name);
    this.readsBarycentrics ||= source.name.startsWith("load_barycentric_");
    this.has16BitValues ||= source.def?.bits === 16;
    if (source.name === "store_preamble" || source.name === "load_preamble")
      this.preambleSlots.add(`${indices.numbers.base} ${source.def?.bits}x${source.def?.components}`);
    this.readsAttachments ||= indices.isAttachment || source.name === "load_input_attachment_coord";
    switch (meaning.action) {
      case "load input":
      case "load output":
      case "store output":
        return this.noteSlots(instr, meaning.action);
      case "system value":
        return void this.systemValues.add(meaning.name);
      case "barycentric":
        this.hasBarycentrics = true;
        this.interpolatesAtSample ||= meaning.at === "sample";
        return;
      case "kill":
        return void this.kills.add(meaning.how);
      case "emit":
      case "final counts":
        this.hasVertexCounters ||= source.srcs.length > 0;
        return void this.streams.add(indices.numbers.stream_id ?? 0);
      case "variable": {
        const copied = meaning.op === "copy" ? pointees.get(source.srcs[0]) : undefined;
        this.copiesStructs ||= copied !== undefined && withoutArrays(copied).kind === "struct";
        return;
      }
      case "image": {
        const writes = meaning.op === "store" || meaning.op === "atomic";
        if (meaning.op === "size")
          this.imageSizes.push({ isCube: indices.dimension === "Cube", isArray: indices.numbers.image_array === 1 });
        this.writesImages ||= writes;
        this.writesMultisampled ||= writes && indices.dimension === "MS";
        if (roles[0] === "index") this.numbered.add("image");
        return;
      }
      case "load":
      case "store":
      case "atomic":
      case "buffer size":
        this.usesScratch ||= meaning.memory === "scratch";
        this.usesSharedOffsets ||= meaning.memory === "shared";
        this.readsLooseUniforms ||= meaning.memory === "uniform";
        if (meaning.memory === "uniform" || (meaning.memory === "ubo" && this.hasDefaultBlock))
          this.numbered.add("uniform");
        return;
    }
  }

  private noteSlots({ source, indices }: IntrinsicInstr, action: "load input" | "load output" | "store output"): void {
    const { io, captures, writeMask } = indices;
    const isInput = action === "load input";
    this.numbered.add(isInput ? "shader_in" : "shader_out");
    if (!io) return;
    const { slot } = io;
    if (this.shader.stage !== (isInput ? "vertex" : "fragment")) {
      const written = writeMask < 0 ? 1 : writeMask.toString(2).replaceAll("0", "").length;
      this.varyingWidth = Math.max(this.varyingWidth, source.def?.components ?? written);
      this.has16BitVaryings ||= source.def?.bits === 16;
    }
    this.has64BitInputs ||= isInput && (source.def?.bits === 64 || io.isHighDouble);
    if (!this.isUnlabelled(io)) this.noteBase(isInput ? "input" : "output", io, indices.numbers.base ?? 0);
    this.fetchesFramebuffer ||= io.isFetch;
    this.hasCaptures ||= captures.length > 0;
    this.hasInvariantSlots ||= io.isInvariant;
    this.writesSampleMask ||= slot.role === "sample mask";
    this.broadcastsColour ||= slot.isBroadcast;
    if (slot.role === "colour target" && !slot.isBroadcast) this.colourTargets.add(slot.index);
  }

  /** A back end may read declared system values as inputs without semantics, which print as the first attribute's. */
  private isUnlabelled({ slot }: IoSemantics): boolean {
    const { variables } = this.shader;
    if (slot.run !== "VERT_ATTRIB_POS" || variables.some((each) => each.slot === slot)) return false;
    return variables.some(({ mode }) => mode === "system");
  }

  /** Back ends go by the base. Mesa derives it from the slot, so only its being one to one with the slots matters. */
  private noteBase(direction: string, { slot, part }: IoSemantics, base: number): void {
    if (part) return;
    const [place, number] = [`${direction} ${slot.run}${slot.index}`, `${direction} base ${base}`];
    const other = this.bases.get(number) ?? place;
    if (other !== place) this.baseClash ??= `${place} and ${other} now have the same base`;
    if ((this.bases.get(place) ?? number) !== number) this.baseClash ??= `${place} now has two bases`;
    this.bases.set(number, place).set(place, number);
  }
}

export const MAX_COLOUR_TARGETS = 8;

export const isDefaultBlock = ({ mode, name }: DecodedVariable): boolean => mode === "ubo" && name === "uniform_0";
