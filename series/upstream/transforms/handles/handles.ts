import { implsOf, removeDeadCode, rewrite, type Block, type Def, type Deref, type Shader } from "nirvet";

/** Gives the handle for a resource, such as `maps[1]`. `create` emits a new one at the current place. */
export type HandleFor = (resource: string, create: () => Def) => Def;

/**
 * DXIL's handles, with derefs standing in for them. A single texture has one, created on entry; an element of an array
 * has none until it is used.
 */
export function assignHandles(shader: Shader, onDemand: HandleFor): void {
  const precreated = new Map<string, Deref>();
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "tex") return;
    const deref = instr.srcs.find(({ role }) => role === "texture_deref")?.value;
    const access = deref === undefined ? undefined : b.producer(deref);
    if (access?.kind !== "deref") return;

    let handle: Def;
    const { step } = access;
    if (step.kind === "var") {
      if (!precreated.has(step.name)) precreated.set(step.name, { ...access, def: b.newDef(access.def) });
      handle = precreated.get(step.name)!.def;
    } else {
      if (step.kind !== "array" || !("literal" in step.index)) return;
      const array = b.producer(step.parent);
      if (array.kind !== "deref" || array.step.kind !== "var") return;
      const create = (): Def => b.emit({ ...access, step: { ...step, parent: b.emit(array).id } });
      handle = onDemand(`${array.step.name}[${step.index.literal}]`, create);
    }
    for (const src of instr.srcs) if (src.value === deref) src.value = handle.id;
  });
  const [main, ...others] = implsOf(shader);
  if (others.length > 0) throw new Error("handles are assigned after inlining");
  (main.body[0] as Block).instrs.unshift(...precreated.values());
  removeDeadCode(shader);
}
