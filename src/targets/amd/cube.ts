/**
 * The hardware samples a cube at (s, t, 8 * layer + face), with s and t from 1 to 2. The instruction looks the same
 * before and after its direction is turned into that, so its operands must tell which it has.
 */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import { noteUse, type Lookup } from "../../lower/textures/lookup.js";
import { Terms, type Term } from "../../nir/edit/terms.js";
import { perSealedShader } from "../../nir/tree/sealed.js";
import { blocksOf, instrsOf } from "../../nir/tree/traverse.js";
import type { Instr } from "../../nir/tree/types.js";

const FACE_OPS = new Set(["cube_amd", "cube_face_index_amd"]);

const computesFaces = perSealedShader((shader) =>
  instrsOf(shader).some((instr) => instr.kind === "alu" && FACE_OPS.has(instr.op)),
);

/** The face, perhaps with a multiple of the layer added. */
function hasFace({ op, def, component, args }: Term, depth = 3): boolean {
  if (FACE_OPS.has(op)) return component === def.components - 1;
  return depth > 0 && ["fadd", "ffma", "f2f16", "f2f32"].includes(op) && args.some((arg) => hasFace(arg, depth - 1));
}

const lookupsByFace = perSealedShader((shader) => {
  const found = new Set<Instr>();
  for (const impl of computesFaces(shader) ? shader.functions.flatMap((func) => func.impl ?? []) : []) {
    const terms = new Terms(impl);
    for (const instr of blocksOf(impl.body).flatMap(({ instrs }) => instrs)) {
      const coord = instr.kind === "tex" ? instr.srcs.find(({ role }) => role === "coord") : undefined;
      const third = coord && terms.of(coord.value)[2];
      if (third && hasFace(third)) found.add(instr);
    }
  }
  return found;
});

function isByFace({ own }: Context, { tex, surface, sources }: Lookup): boolean {
  const hasDescriptor = tex.texture.by === "handle" && own.operations.has("load_scalar_arg_amd");
  const lacksLayer = surface.shape.array && tex.op.action !== "level";
  return (
    sources.get("coord")!.length === 3 &&
    (hasDescriptor ||
      lacksLayer ||
      sources.get("ddx")?.length === 2 ||
      lookupsByFace(own.shader.source).has(tex.source))
  );
}

/** Gives a lookup by face the direction that points at the same texel. */
export function restoreDirection(context: Context, lookup: Lookup): void {
  const { e, own, namers } = context;
  const { tex, surface, sources } = lookup;
  if (lookup.view !== "Cube" || !sources.has("coord") || tex.op.action === "fetch") return;
  if (!isByFace(context, lookup)) {
    // Folding a constant direction leaves no trace of the face's calculation.
    if ([own, namers[0]].some(({ shader }) => computesFaces(shader.source)))
      noteUse(context, `a cube that ${own === namers[0] ? "before" : "after"} may read by face`, true);
    return;
  }
  if (sources.has("projector")) throw new Unsupported("a projected lookup of a cube's face");
  const float = (value: number): Reg => e.float(value, 32);
  const floats = (role: string): Reg[] => sources.get(role)!.map((value) => e.convert("f2f", value, 32));
  const minus = (value: Reg): Reg => e.op("fneg", value);
  const [s, t, slice] = floats("coord");
  const index = e.convert("f2i", e.op("ffloor", e.op("fadd", slice, float(0.5))), 32);
  // Only the descriptor says whether it has layers.
  if (!lookup.isDeclared) surface.shape = { ...surface.shape, array: true };
  const face = surface.shape.array ? e.op("iand", index, e.word(7)) : index;

  const inSpace = ([across, down]: Reg[], major: number): Reg[] => {
    const [out, back] = [float(major), float(-major)];
    const byFace = [
      [out, minus(down), minus(across)],
      [back, minus(down), across],
      [across, out, down],
      [across, back, minus(down)],
      [across, minus(down), out],
      [minus(across), minus(down), back],
    ];
    return [0, 1, 2].map((axis) =>
      e.pick(
        byFace.map((direction) => direction[axis]),
        face,
      ),
    );
  };
  const centred = [s, t].map((value) => e.op("fadd", value, float(-1.5)));
  const layer = surface.shape.array ? [e.convert("i2f", e.op("ishr", index, e.word(3)), 32)] : [];
  sources.set("coord", [...inSpace(centred, 0.5), ...layer]);
  for (const role of ["ddx", "ddy"]) if (sources.get(role)?.length === 2) sources.set(role, inSpace(floats(role), 0));
}
