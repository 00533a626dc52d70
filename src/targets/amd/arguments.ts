/** The forms that system values and the driver's own values take once they are read from arguments. */
import { describeStorage, nameOfValue, type Ledger, type Storage } from "../../lower/placer.js";
import { constantOf, fieldOf, sumOf } from "../../nir/edit/term-forms.js";
import { indicesOf, type Term } from "../../nir/edit/terms.js";
import { lookUp } from "../../nir/spec/fates.js";
import { hasTriangles } from "./overwrites.js";
import { registerOf, storageOf, tableEntryOf } from "./storage.js";

type Position = [first: number, bits: number];

/** Where the hardware packs a value into its register, in any generation or stage. */
const POSITIONS: Record<string, Position[]> = {
  sample_id: [[8, 4]],
  layer_id: [[16, 13], [16, 14]],
  "pixel_coord.x": [[0, 16]],
  "pixel_coord.y": [[16, 16]],
  invocation_id: [[8, 5], [0, 5], [27, 5], [0, 32]],
  subgroup_id: [[24, 4], [20, 5], [6, 6], [25, 5], [0, 3]],
  num_subgroups: [[28, 4], [0, 6]],
  tess_rel_patch_id_amd: [[0, 8], [0, 32]],
  gs_wave_id_amd: [[16, 8], [0, 32]],
  ordered_id_amd: [[0, 12]],
  workgroup_num_input_vertices_amd: [[12, 9]],
  workgroup_num_input_primitives_amd: [[22, 9]],
  "workgroup_id.x": [[0, 32], [0, 16]],
  "workgroup_id.y": [[0, 32], [0, 16], [16, 16]],
  "workgroup_id.z": [[0, 32], [16, 16]],
}; // prettier-ignore

const WHOLE_WORDS = new Set([
  "vertex_id_zero_base", "instance_id", "first_vertex", "base_instance", "draw_id", "view_index", "primitive_id",
  "frag_coord", "front_face_fsign", "tess_coord", "tess_coord_xy", "num_workgroups", "sample_mask_in",
  "barycentric_pixel", "barycentric_centroid", "barycentric_sample", "barycentric_model",
  "merged_wave_info_amd", "gs_vertex_offset_amd", "packed_passthrough_primitive_amd",
]); // prettier-ignore

/** Values that a driver may know when it compiles, with the only constant that it can then be. */
const KNOWN_EARLY: Record<string, number | "any"> = { subgroup_id: 0, num_subgroups: 1, patch_vertices_in: "any" };

const WIDEST_WAVE = 64;

/** 0 along an axis whose size is not fixed. */
const workgroupSize = ({ header }: Ledger): number[] => header.workgroup_size?.match(/\d+/g)?.map(Number) ?? [0, 0, 0];

function assumeOneWave(ledger: Ledger, lanes: number): void {
  const invocations = workgroupSize(ledger).reduce((product, size) => product * size);
  if (invocations > lanes) ledger.refuse(`after takes a workgroup of ${invocations} invocations to be one wave`);
}

function bitsOf(term: Term): Storage | undefined {
  const { word, first, bits } = fieldOf(term);
  const storage = storageOf(word);
  return storage && { ...storage, first: storage.first + first, bits };
}

/** `fits` is given the position within a word. */
function claimField(name: string, term: Term, ledger: Ledger, fits: (...position: Position) => boolean): boolean {
  const storage = bitsOf(term);
  if (!storage) return false;
  if (!fits(storage.first % 32, storage.bits))
    ledger.refuse(`after reads ${name} from ${describeStorage(storage)}, which is not where the hardware puts it`);
  // The upper half of this register holds values that have names of their own.
  ledger.claim(name, name === "merged_wave_info_amd" ? { ...storage, bits: 16 } : storage);
  return true;
}

/** Older hardware gives a control shader no wave number. It follows from the first lane's patch and invocation. */
function placeWaveOfPatch({ op, args }: Term, ledger: Ledger): boolean {
  const lanes = 2 ** (constantOf(args[1]) ?? 0);
  if (op !== "ushr" || ledger.stage !== "tess_ctrl" || (lanes !== 32 && lanes !== 64)) return false;
  const { constant, parts } = sumOf(args[0]);
  const vertices = Number(ledger.header.tcs_vertices_out);
  const expected = [["tess_rel_patch_id_amd", 0, 8, vertices], ["invocation_id", 8, 5, 1]] as const; // prettier-ignore
  if (constant !== 0 || parts.length < (lanes % vertices === 0 ? 1 : 2) || parts.length > 2) return false;
  ledger.assume("a wave", `${lanes} lanes`);
  return parts.every(([part, factor], i) => {
    const { word, first, bits } = fieldOf(part);
    const [name, ...form] = expected[i];
    const register = word.op === "read_first_invocation" ? registerOf(word.args[0]) : undefined;
    if (!register || form.join() !== [first, bits, factor].join()) return false;
    ledger.claim(name, { ...register, first, bits });
    return true;
  });
}

function placePacked(name: string, term: Term, ledger: Ledger): boolean {
  if (name === "subgroup_id" && placeWaveOfPatch(term, ledger)) return true;
  const known = lookUp(KNOWN_EARLY, name);
  if (term.value !== undefined && (known === "any" || known === constantOf(term))) {
    if (known !== "any") assumeOneWave(ledger, WIDEST_WAVE);
    ledger.assume(name, `the constant ${constantOf(term)}`);
    return true;
  }
  const positions = lookUp(POSITIONS, name);
  return claimField(name, term, ledger, (...at) => positions?.some((each) => each.join() === at.join()) ?? true);
}

const placeWord = (name: string, term: Term, ledger: Ledger): boolean =>
  claimField(name, term, ledger, (first, bits) => first === 0 && bits === 32);

/** The lane's number in its wave, plus the wave's number times its size. */
function placeLocalIndex(term: Term, ledger: Ledger): boolean {
  if (term.op !== "mbcnt_amd") return placeWord("local_invocation_index", term, ledger);
  const [mask, addend] = term.args;
  const lanes = mask.def.bits;
  if (mask.value !== 2n ** BigInt(lanes) - 1n) return false;
  ledger.assume("a wave", `${lanes} lanes`);
  const { constant, parts } = sumOf(addend);
  if (constant !== 0 || parts.length > 1) return false;
  if (parts.length === 0) {
    assumeOneWave(ledger, lanes);
    ledger.assume("subgroup_id", "the constant 0");
    return true;
  }
  const [[wave, factor]] = parts;
  // A field that starts at bit 6 needs no shift to be multiplied by 64.
  const isInPlace = factor === 1 && lanes === 64 && wave.op === "iand" && constantOf(wave.args[1]) === 63 * 64;
  const register = isInPlace ? registerOf(wave.args[0]) : undefined;
  if (register) ledger.claim("subgroup_id", { ...register, first: 6, bits: 6 });
  return register !== undefined || (factor === lanes && placePacked("subgroup_id", wave, ledger));
}

/** A register has ten bits for each axis, or each axis has its own. The field may end once it has all ids. */
function placeLocalId(before: Term, after: Term, ledger: Ledger): boolean {
  const axis = before.component;
  const size = workgroupSize(ledger)[axis] || 1024;
  const name = nameOfValue(before);
  if (size === 1 && after.value === 0n) return true;
  return claimField(name, after, ledger, (first, bits) => (first === 10 * axis || bits === 32) && 2 ** bits >= size);
}

/** The formula, if it has only constants, ALU operations and the driver's storage. */
function formulaOf(term: Term, depth = 12): string | undefined {
  const storage = bitsOf(term);
  if (storage) return describeStorage(storage);
  if (term.value !== undefined) return String(term.value);
  if (term.instr.kind !== "alu" || depth === 0) return undefined;
  const operands = term.operands.flat().map((operand) => formulaOf(operand, depth - 1));
  return operands.includes(undefined) ? undefined : `${term.op}(${operands.join(", ")})`;
}

/** Only the driver says what these are, so any formula will do that no other value has. */
function placeDriverValue(name: string, term: Term, ledger: Ledger): boolean {
  const [formula, storage] = [formulaOf(term), bitsOf(term)];
  if (formula === undefined) return false;
  if (storage) ledger.claim(name, storage);
  else ledger.assume(name, term.value === undefined ? formula : `the constant ${formula}`);
  if (!storage && formula.includes("argument")) ledger.agree(formula, name);
  return true;
}

const isDriverValue = ({ op, operands }: Term): boolean =>
  operands.length === 0 && (/^load_.*_amd$/.test(op) || op === "load_tcs_mem_attrib_stride");

/** Push constants are in a table as the API lays them out, and some are copied into registers. */
function placePushConstant(before: Term, after: Term, ledger: Ledger): boolean {
  const { constant, parts } = sumOf(before.args[0]);
  const first = 8 * (constant + Number(indicesOf(before).base ?? 0)) + before.component * before.def.bits;
  const entry = tableEntryOf(after);
  const words = /^pack_64_2x32(_split)?$/.test(after.op) ? after.operands.flat() : [after];
  const claimWord = (word: Term, i: number): boolean =>
    claimField(`push constant byte ${first / 8 + 4 * i}`, word, ledger, () => true);
  if (!entry) return parts.length === 0 && words.every(claimWord);
  const { index } = entry;
  if (parts.length !== (index ? 1 : 0) || index?.last !== undefined) return false;
  if (entry.first !== first || (index && index.stride !== 8 * parts[0][1]))
    ledger.refuse(`after reads push constant byte ${first / 8} from byte ${entry.first / 8} of their table`);
  ledger.assume("the push constants", entry.home);
  for (const detail of Object.entries(entry.details ?? {})) ledger.agree(...detail);
  if (index) ledger.share(parts[0][0], index.term);
  return true;
}

export function placeArgument(before: Term, after: Term, ledger: Ledger): boolean | undefined {
  const value = before.op.replace(/^load_/, "");
  // Without a qualifier, an input is interpolated with perspective.
  const name = nameOfValue(before).replace(/(INTERP_MODE_)?none/i, "smooth");
  if (registerOf(before)) return false;
  if (value === "tess_coord" && before.component === 2) return placeThirdCoordinate(after, ledger);
  if (WHOLE_WORDS.has(value)) return placeWord(name, after, ledger);
  switch (value) {
    case "local_invocation_index":
      return placeLocalIndex(after, ledger);
    case "subgroup_invocation":
      if (after.op !== "mbcnt_amd" || after.args[1].value !== 0n) return false;
      ledger.assume("a wave", `${after.args[0].def.bits} lanes`);
      return after.args[0].value === 2n ** BigInt(after.args[0].def.bits) - 1n;
    case "local_invocation_id":
      return placeLocalId(before, after, ledger);
    case "front_face":
      return after.op === "flt" && after.args[0].value === 0n && placeWord("front_face_fsign", after.args[1], ledger);
    case "sample_pos":
      return after.op === "ffract" && placeWord(`frag_coord.${"xy"[before.component]}`, after.args[0], ledger);
    case "patch_vertices_in": {
      const isOneMore = after.op === "iadd" && after.args[1].value === 1n;
      return isOneMore ? placePacked(`${name} - 1`, after.args[0], ledger) : placePacked(name, after, ledger);
    }
    case "vulkan_descriptor":
      // The third word is where the buffer starts, which its descriptor now holds.
      return before.component === 2 && after.value === 0n;
    case "push_constant":
      return placePushConstant(before, after, ledger);
    default:
      if (lookUp(POSITIONS, name)) return placePacked(name, after, ledger);
      return isDriverValue(before) ? placeDriverValue(name, after, ledger) : undefined;
  }
}

/** It is 1 - u - v in a triangle, and otherwise 0. */
function placeThirdCoordinate(term: Term, ledger: Ledger): boolean {
  const isTriangle = hasTriangles(ledger.header);
  if (term.value === 0n) return !isTriangle;
  const [one, rest] = term.args;
  const sum = term.op === "fsub" ? rest : term.op === "fadd" && rest.op === "fneg" ? rest.args[0] : undefined;
  if (!isTriangle || sum?.op !== "fadd" || one.value !== 0x3f800000n) return false;
  return sum.args.every((axis, i) => placeWord(`tess_coord.${"xy"[i]}`, axis, ledger));
}
