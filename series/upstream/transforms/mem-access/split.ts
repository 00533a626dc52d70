import { rewrite, type Builder, type Def, type Intrinsic, type Shader } from "nirvet";

/** The driver's callback: how many 32-bit words to use for an access of so many bytes. */
export type WordsFor = (bytes: number, isStore: boolean) => number;

const WORD = { components: 1, bits: 32 };

/** Turns 16-bit SSBO loads and stores into 32-bit ones, as nir_lower_mem_access_bit_sizes does. */
export function splitNarrowAccess(shader: Shader, wordsFor: WordsFor): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic") return undefined;
    if (instr.name === "load_ssbo" && instr.def!.bits === 16) return splitLoad(b, instr, wordsFor);
    if (instr.name !== "store_ssbo" || b.value(instr.srcs[0]).bits !== 16) return undefined;
    for (const { 0: run, index } of writtenComponents(instr).matchAll(/1+/g)) {
      storeRun(b, instr, index, index + run.length, wordsFor);
    }
    return "remove";
  });
}

function writtenComponents({ indices }: Intrinsic): string {
  return [..."xyzw"].map((letter) => Number(indices.wrmask.includes(letter))).join("");
}

/** How far into its word the given byte of an access lies. */
function padding({ indices }: Intrinsic, byte: number): number {
  if (Number(indices.align_mul) < 4) throw new Error("access of unknown alignment within a word is not modelled");
  return (Number(indices.align_offset) + byte) % 4;
}

function wordAligned({ indices }: Intrinsic): Record<string, string> {
  return { access: indices.access, align_mul: "4", align_offset: "0" };
}

function splitLoad(b: Builder, load: Intrinsic, wordsFor: WordsFor): Def {
  const [buffer, offset] = load.srcs.map((id) => b.value(id));
  const [pad, { components }] = [padding(load, 0), load.def!];
  const shape = { components: wordsFor(pad + 2 * components, false), bits: 32 };
  const words = b.read("load_ssbo", shape, [buffer, b.alu("iadd", offset, -pad)], wordAligned(load));
  const halves = Array.from({ length: components }, (_, i) => i + pad / 2);
  return b.vec(...halves.map((i) => b.alu(`unpack_32_2x16_split_${"xy"[i % 2]}`, b.channels(words, i >> 1))));
}

function storeRun(b: Builder, store: Intrinsic, first: number, end: number, wordsFor: WordsFor): void {
  const [value, buffer, offset] = store.srcs.map((id) => b.value(id));
  const pack = (i: number): Def =>
    b.alu("pack_32_2x16_split", b.channels(value, i), i + 1 < end ? b.channels(value, i + 1) : 0);

  for (let next = first; next < end;) {
    const [bytes, pad] = [2 * (end - next), padding(store, 2 * next)];
    const address = b.alu("iadd", offset, 2 * next - pad);
    const words = wordsFor(bytes, true);
    if (pad === 0 && 4 * words <= bytes) {
      const data = b.vec(...Array.from({ length: words }, (_, i) => pack(next + 2 * i)));
      b.effect("store_ssbo", [data, buffer, address], { wrmask: "xyzw".slice(0, words), ...wordAligned(store) });
      next += 2 * words;
      continue;
    }
    // A request that does not fit is done under a mask. A 32-bit shift wraps here as it does on x86, so that for four
    // bytes, which only an oversized request brings, the mask is empty.
    const chunk = Math.min(bytes, 4 - pad);
    const mask = ((1 << (8 * chunk)) - 1) << (8 * pad);
    const atomic = (op: string, data: Def): Def =>
      b.read("ssbo_atomic", WORD, [buffer, address, data], { access: store.indices.access, atomic_op: op });
    atomic("iand", b.int(~mask));
    atomic("ior", b.alu("ishl", pack(next), 8 * pad));
    next += chunk / 2;
  }
}
