/** Mesa 22.3's native registers, as the `decl_reg`, `load_reg` and `store_reg` intrinsics that replaced them. */
import type { Def, ValueId } from "../tree/types.js";
import type { Register, Scope } from "./scope.js";
import { swizzleLetters } from "../tree/swizzle.js";

export interface RegisterAccess {
  register: Register;
  base: number;
  indirect?: ValueId;
}

export interface RegisterWrite extends RegisterAccess {
  /** The components written, in order. */
  mask: number[];
}

export function declareRegister(scope: Scope, index: number, components: number, bits: number, length: number): void {
  const def = scope.fresh(1, 32);
  scope.registers.set(index, { handle: def.id, components, bits });
  const indices = {
    num_components: `${components}`,
    num_array_elems: `${length}`,
    bit_size: `${bits}`,
    divergent: "1",
  };
  scope.emit({ kind: "intrinsic", def, name: "decl_reg", srcs: [], indices });
}

export function loadRegister(scope: Scope, { register, base, indirect }: RegisterAccess): ValueId {
  const def = scope.fresh(register.components, register.bits);
  scope.emit({
    kind: "intrinsic",
    def,
    name: indirect === undefined ? "load_reg" : "load_reg_indirect",
    srcs: indirect === undefined ? [register.handle] : [register.handle, indirect],
    indices: { base: `${base}`, legacy_fabs: "0", legacy_fneg: "0" },
  });
  return def.id;
}

/** `value` is as wide as the register. */
export function storeRegister(scope: Scope, { register, base, indirect, mask }: RegisterWrite, value: Def): void {
  scope.emit({
    kind: "intrinsic",
    name: indirect === undefined ? "store_reg" : "store_reg_indirect",
    srcs: indirect === undefined ? [value.id, register.handle] : [value.id, register.handle, indirect],
    indices: { base: `${base}`, wrmask: swizzleLetters(mask, register.components), legacy_fsat: "0" },
  });
}
