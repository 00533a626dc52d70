/** Pointers into global memory, which are numbers at run time. */
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import { plus, times } from "../../nir/spec/alu/idioms.js";
import { keysOf, placeAt, type Context } from "../context.js";
import { byteSpace } from "./access.js";

export interface Address {
  readonly base: Reg;
  /** From one element to the next, or 0 if the pointer cannot be indexed. */
  readonly stride: number;
  /** `base` is `remainder` modulo `modulus`. */
  readonly modulus: number;
  readonly remainder: number;
}

/** `index` is signed. */
export function advanced({ e }: Context, address: Address, index: Reg, stride = address.stride): Address {
  const { base, modulus, remainder } = address;
  if (stride === 0) throw new Unsupported("arithmetic on a pointer without a stride");
  const moved = e.op("iadd", base, times(e, e.convert("i2i", index, e.bitsOf(base)), stride));
  const known = e.known(e.convert("i2i", index, 32));
  const kept = known === undefined ? Math.min(modulus, stride & -stride) : modulus;
  return {
    ...address,
    base: moved,
    modulus: kept,
    remainder: (remainder + Math.imul(known ?? 0, stride)) & (kept - 1),
  };
}

export function globalPlace(context: Context, base: Reg, bytes: number): Place {
  const [low, ...high] = keysOf(context, [plus(context.e, base, bytes)]);
  return placeAt(byteSpace(context, "global memory", "memory", "buffers"), high, low);
}
