import { Unsupported } from "../../core/program.js";
import type { Target } from "../../lower/target.js";
import type { Lookup } from "../../lower/textures/lookup.js";
import { axesOf } from "../../lower/textures/surfaces.js";

/** Undoes the packing of operands into TGSI's registers: coordinates first, the comparator from z, the rest in w. */
function unpackSources({ tex, surface: { shape }, isDeclared, sources }: Lookup): void {
  const [first, second = []] = [sources.get("backend1"), sources.get("backend2")];
  if (!first && second.length === 0) return;
  // Other back ends keep flags in a second operand of four components, or have other sources beside these.
  if (!first || second.length === 4 || !isDeclared || sources.has("coord"))
    throw new Unsupported(`${tex.source.op} with operands that a back end has packed in its own way`);
  const packed = [...first, ...second];
  const count = axesOf(shape) + Number(shape.array && tex.op.action !== "level");
  let next = Math.max(count, 2);
  sources.set("coord", packed.slice(0, count));
  if (shape.shadow && tex.op.action !== "level" && next < packed.length) sources.set("comparator", [packed[next++]]);
  const [last, ...unread] = packed.slice(Math.max(next, 3));
  if (unread.length > 0) throw new Unsupported(`${tex.source.op} with more packed operands than it reads`);
  const role = ["bias", "lod", "ms_index"].find((each) => tex.op.sources.includes(each)) ?? "projector";
  if (last !== undefined) sources.set(role, [last]);
}

/** What `nir_to_tgsi` makes of texture instructions, for softpipe and the other TGSI drivers. */
export const TGSI: Target = {
  name: "tgsi",
  textureSources: { backend1: "backend1", backend2: "backend2" },
  unpackSources,
};
