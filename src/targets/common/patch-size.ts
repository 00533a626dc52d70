/** GL's linker knows how many vertices the control shader emits, and makes the next stage's count of them a constant. */
import type { Convention } from "../../lower/convention.js";
import { scalarsOf } from "../../lower/memory/initializers.js";

export const MOST_PATCH_VERTICES = 32;

export const LINKED_PATCH_SIZE: Convention<number> = {
  name: "linked patch size",

  recognise(before, after) {
    if (before.shader.stage !== "tess_eval" || after.reads("vertices_in")) return undefined;
    const was = before.shader.variables.find(({ systemValue }) => systemValue === "vertices_in");
    const initializer = was && after.namesake({ ...was, mode: "constant" })?.initializer;
    const size = initializer === undefined ? NaN : Number(scalarsOf(initializer)[0]);
    return size >= 1 && size <= MOST_PATCH_VERTICES && before.reads("vertices_in")
      ? { before: size, assumption: `the control shader emits ${size} vertices` }
      : undefined;
  },

  begin: ({ e, overwritten }, size) => void overwritten.set("patch_vertices_in", [e.word(size)]),
};
