import { formatType } from "../nir/tree/glsl-type.js";
import type { Footprint, Place, Space, SpaceUse, Stmt } from "../core/program.js";
import { forEachStmt } from "../core/statements.js";
import type { Context } from "./context.js";
import { isPerVertex } from "./layout.js";
import { claimedWords } from "./placement.js";
import { baseName, DEFAULT_BLOCK, opaqueName } from "./survey.js";
import { isCurrent } from "./traits.js";
import { interfaceSpace } from "./varyings.js";

function useOf(footprint: Footprint, space: Space): SpaceUse {
  let use = footprint.spaces.get(space.name);
  if (!use) footprint.spaces.set(space.name, (use = { space, present: new Set(), live: new Set(), lone: new Set() }));
  return use;
}

function cellName({ e }: Context, { space, keys, address }: Place): string {
  const isInterface = space.family === "inputs" || space.family === "outputs";
  return `${isInterface ? "" : keys.map((key) => e.known(key) ?? "*").join()}@${e.known(address) ?? "*"}`;
}

function noteAccess(context: Context, footprint: Footprint, stmt: Stmt, set: "present" | "live"): void {
  if (!("place" in stmt) || stmt.place.space.kind === "scratch") return;
  const { place } = stmt;
  if (stmt.kind === "load" && place.space.kind === "output") return;
  const use = useOf(footprint, place.space);
  if (set === "live" && place.isLone) use.lone.add(cellName(context, place));
  for (const cell of place.candidates?.map((address) => `@${address}`) ?? [cellName(context, place)])
    use[set].add(cell);
}

/** `body` is what is left without the dead code. */
export function footprintOf(context: Context, body: Stmt[]): Footprint {
  const { info } = context.own.shader;
  const footprint: Footprint = {
    spaces: new Map(),
    declared: new Set(),
    initialized: new Set(),
    scalarVaryings: context.own.varyingWidth === 1,
    feedsRasteriser: info.next_stage === "MESA_SHADER_FRAGMENT",
    clipDistances: `${info.clip_distance_array_size} ${info.cull_distance_array_size}`,
    ...context.notes,
  };
  for (const stmt of context.e.accesses) noteAccess(context, footprint, stmt, "present");
  forEachStmt(body, (stmt) => noteAccess(context, footprint, stmt, "live"));
  noteDeclarations(context, footprint);
  return footprint;
}

function noteDeclarations(context: Context, footprint: Footprint): void {
  const { own, stage } = context;
  const { variables, info } = own.shader;
  for (const variable of variables) {
    const claim =
      variable.mode === "shader_in" || variable.mode === "shader_out" ? claimedWords(stage, variable) : undefined;
    footprint.declared.add(baseName(variable.name));
    if (variable.mode === "uniform" && variable.initializer !== undefined)
      footprint.initialized.add(baseName(variable.name));
    if (!claim || !isCurrent(own, variable)) continue;
    const { present } = useOf(
      footprint,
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
    const lacksBlock = context.pair.ask(({ other }) => !own.hasDefaultBlock && !other.hasDefaultBlock);
    const count = own.terseHeader && lacksBlock ? info.num_ubos : "";
    footprint.layouts.set(family, { key: `${names.join()} ${count}` });
  }
  for (const kind of ["texture", "image"] as const) {
    if (!own.numbered.has(kind) || footprint.layouts.has(`${kind}s`)) continue;
    const units = variables
      .filter((each) => opaqueName(each.type))
      .map((each) => `${baseName(each.name)}=${each.binding},${each.driverLocation}`);
    footprint.layouts.set(`${kind}s`, { key: units.join() });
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
