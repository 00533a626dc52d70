import { formatType } from "../../ir/glsl-type.js";
import type { Place, Space, SpaceUse, Stmt } from "../program.js";
import { forEachStmt } from "../statements.js";
import type { Context } from "./context.js";
import { isPerVertex } from "./layout.js";
import { claimedWords } from "./placement.js";
import { baseName, DEFAULT_BLOCK, opaqueName } from "./survey.js";
import { interfaceSpace } from "./varyings.js";

function useOf({ footprint }: Context, space: Space): SpaceUse {
  let use = footprint.spaces.get(space.name);
  if (!use) footprint.spaces.set(space.name, (use = { space, present: new Set(), live: new Set(), lone: new Set() }));
  return use;
}

function cellName({ e }: Context, { space, keys, address }: Place): string {
  const isInterface = space.family === "inputs" || space.family === "outputs";
  return `${isInterface ? "" : keys.map((key) => e.known(key) ?? "*").join()}@${e.known(address) ?? "*"}`;
}

export function noteAccesses(context: Context, body: Stmt[], set: "present" | "live"): void {
  forEachStmt(body, (stmt) => {
    if (!("place" in stmt) || stmt.place.space.kind === "scratch") return;
    if (stmt.kind === "load" && stmt.place.space.kind === "output") return;
    if (set === "live" && stmt.place.isLone) useOf(context, stmt.place.space).lone.add(cellName(context, stmt.place));
    const cells = useOf(context, stmt.place.space)[set];
    for (const cell of stmt.place.candidates?.map((address) => `@${address}`) ?? [cellName(context, stmt.place)])
      cells.add(cell);
  });
}

export function noteDeclarations(context: Context): void {
  const { own, stage, footprint } = context;
  const { variables, info } = own.shader;
  for (const variable of variables) {
    const claim =
      variable.mode === "shader_in" || variable.mode === "shader_out" ? claimedWords(stage, variable) : undefined;
    footprint.declared.add(baseName(variable.name));
    if (variable.mode === "uniform" && variable.initializer !== undefined)
      footprint.initialized.add(baseName(variable.name));
    // Declarations outlive the lowering of I/O, and linking then leaves them stale.
    if (!claim || own.numbered.has(variable.mode) || (info.io_lowered === "true" && !own.used.has(variable.name)))
      continue;
    const { present } = useOf(
      context,
      interfaceSpace(context, variable.mode === "shader_out", claim.run, isPerVertex(stage, variable)),
    );
    for (const word of claim.words) present.add(`@${word}`);
  }

  // The text gives no block its index, but removing one moves those after it.
  for (const [mode, family] of [
    ["ubo", "constants"],
    ["ssbo", "buffers"],
  ] as const) {
    if (!footprint.spaces.has(mode) || footprint.layouts.has(family)) continue;
    const names = variables
      .filter((each) => each.mode === mode && each.name !== DEFAULT_BLOCK)
      .map(({ name }) => baseName(name));
    // Mesa 22.3 shifts the blocks even when it makes no default block, and then only their count shows it.
    const count = own.terseHeader && !own.hasDefaultBlock && !context.other.hasDefaultBlock ? info.num_ubos : "";
    footprint.layouts.set(family, `${names.join()} ${count}`);
  }
  for (const kind of ["texture", "image"] as const) {
    if (!own.numbered.has(kind) || footprint.layouts.has(`${kind}s`)) continue;
    const units = variables
      .filter((each) => opaqueName(each.type))
      .map((each) => `${baseName(each.name)}=${each.binding},${each.driverLocation}`);
    footprint.layouts.set(`${kind}s`, units.join());
  }

  // Attributes move only when one of them is removed, or takes two slots.
  if (stage === "vertex" && !footprint.layouts.has("inputs")) {
    const attributes = variables.filter(({ mode, name }) => mode === "shader_in" && !name.startsWith("VERT_ATTRIB"));
    const hasWide =
      own.has64BitInputs || attributes.some(({ type }) => /^(d|[iu]64|[iu]?int64|double)/.test(formatType(type)));
    footprint.attributes = hasWide
      ? undefined
      : attributes.map(({ name, location }) => `${baseName(name)}=${location}`).join();
  }
}
