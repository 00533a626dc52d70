/** Some hardware gives a mesh shader only the number of its workgroup, from which the shader computes the id. */
import type { Reg } from "../../core/program.js";
import { state, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { masked, plus, range } from "../../nir/spec/alu/idioms.js";

interface Facts {
  /** Whether the newer shader does without the size of the grid, as it can when the task shader launches one row. */
  isRow: boolean;
}

/** A grid that holds the workgroup, and is small enough for the numbers of its workgroups to fit a word. */
function gridOf(context: Context, { isRow }: Facts): { id: Reg[]; size: Reg[] } {
  const { e } = context;
  const along = (name: string): Reg[] =>
    range(3).map((component) =>
      isRow && component > 0 ? e.word(0) : masked(e, state(context, name, { component, hint: "pixel" }), 63),
    );
  const [id, beyond] = [along("workgroup_id"), along("workgroups beyond this one")];
  return { id, size: id.map((each, axis) => plus(e, e.op("iadd", each, beyond[axis]), 1)) };
}

export const WORKGROUP_INDEX: Convention<Facts> = {
  name: "workgroup index",
  recognise(before, after) {
    if (!after.systemValues.has("workgroup_index") || after.reads("workgroup_id")) return undefined;
    if (!before.systemValues.has("workgroup_id")) return undefined;
    const facts = { isRow: !after.reads("num_workgroups") };
    const assumption = facts.isRow ? "the task shader launches one row of workgroups" : "workgroups count row by row";
    return { before: facts, after: facts, assumption };
  },
  intrinsic(context, facts, call, next) {
    const { e } = context;
    const fitted = (values: Reg[]): Reg[] => values.map((value) => e.convert("u2u", value, call.def.bits));
    if (call.name === "load_workgroup_id") return fitted(gridOf(context, facts).id);
    if (call.name === "load_num_workgroups") return fitted(gridOf(context, facts).size);
    if (call.name !== "load_workgroup_index") return next(call);
    const { id, size } = gridOf(context, facts);
    const index = [1, 0].reduce((outer, axis) => e.op("iadd", id[axis], e.op("imul", size[axis], outer)), id[2]);
    // The driver may have taken sizes from the task shader. Reading this keeps a disagreement from being believed.
    const known = state(context, "the task shader's grid", { family: "driver", fixedInTests: () => 0 });
    return fitted([e.op("iadd", index, known)]);
  },
};
