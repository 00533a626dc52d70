import { rewrite, variableOf, type Builder, type Def, type Options, type Shader } from "nirvet";

export type Id = "global_invocation_id" | "workgroup_id";

/** Replaces each read of an id's system variable. `load` emits a read of a system value of the same shape. */
function replaceReads(shader: Shader, id: Id, lower: (b: Builder, load: (name: string) => Def) => Def): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || instr.name !== "load_deref") return undefined;
    if (variableOf(shader, b, instr.srcs[0])?.location !== `SYSTEM_VALUE_${id.toUpperCase()}`) return undefined;
    return lower(b, (name) => b.read(`load_${name}`, instr.def!));
  });
}

/** The plain intrinsic includes the base, and the compute lowering splits it for drivers that have one. */
export function lowerWithZeroBaseName(shader: Shader, id: Id, options: Options): void {
  const isSplit = options.lower_compute_system_values && options[`has_base_${id}`];
  replaceReads(shader, id, (b, load) =>
    isSplit ? b.alu("iadd", load(`${id}_zero_base`), load(`base_${id}`)) : load(id),
  );
}

/** The base is added where the variable is read, and the compute lowering zeroes it for drivers that have none. */
export function lowerWithBaseAdded(shader: Shader, id: Id, options: Options): void {
  const isZero = options.lower_compute_system_values && !options[`has_base_${id}`];
  replaceReads(shader, id, (b, load) => b.alu("iadd", load(id), isZero ? 0 : load(`base_${id}`)));
}

/** The old plain name included the base; the old `_zero_base` name is the new plain one. */
export function liftId(shader: Shader, id: Id): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic") return undefined;
    const load = (name: string): Def => b.read(`load_${name}`, instr.def!);
    if (instr.name === `load_${id}_zero_base`) return load(id);
    return instr.name === `load_${id}` ? b.alu("iadd", load(id), load(`base_${id}`)) : undefined;
  });
}
