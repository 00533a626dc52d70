import type { Footprint, SpaceUse } from "../core/footprint.js";
import type { Place, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import { withoutArrays } from "../nir/tree/glsl-type.js";
import type { Context } from "./context.js";
import { interfaceSpace } from "./interface/slots.js";
import { claimedWords, isArrayed } from "./memory/layout.js";
import { isDefaultBlock } from "./survey.js";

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
  const { header } = context.own.shader;
  const footprint: Footprint = {
    spaces: new Map(),
    declared: new Set(),
    initialized: new Set(),
    scalarVaryings: context.own.varyingWidth === 1,
    feedsRasteriser: (context.reading.wiring?.consumer ?? header.nextStage) === "fragment" || context.stage === "mesh",
    clipDistances: `${header.clipDistances} ${header.cullDistances}`,
    ...context.notes,
  };
  for (const stmt of context.e.accesses) noteAccess(context, footprint, stmt, "present");
  forEachStmt(body, (stmt) => noteAccess(context, footprint, stmt, "live"));
  for (const variable of context.own.shader.variables) noteDeclaration(context, footprint, variable);
  noteArrangements(context, footprint);
  return footprint;
}

function noteDeclaration(context: Context, footprint: Footprint, variable: DecodedVariable): void {
  const { own, stage } = context;
  const { mode, slot, baseName } = variable;
  footprint.declared.add(baseName);
  const isInitializedArray = mode === "uniform" && variable.type.kind === "array" && variable.initializer !== undefined;
  if (isInitializedArray && !context.binding.constantUniforms.has(variable.name)) footprint.initialized.add(baseName);
  const words = slot && own.isCurrent(variable) ? claimedWords(stage, variable) : [];
  if (!slot || words.length === 0) return;
  const space = interfaceSpace(
    context,
    mode === "shader_out" ? "output" : "input",
    slot,
    "",
    isArrayed(stage, variable),
  );
  for (const word of words) useOf(footprint, space).present.add(`@${word}`);
}

function noteArrangements({ own, stage, namers }: Context, footprint: Footprint): void {
  const { variables, header } = own.shader;
  // The text gives no block its index, but removing one moves those after it.
  for (const [mode, family] of [
    ["ubo", "constants"],
    ["ssbo", "buffers"],
  ] as const) {
    if (!footprint.spaces.has(mode) || footprint.layouts.has(family)) continue;
    const names = variables.filter((each) => each.mode === mode && !isDefaultBlock(each)).map((each) => each.baseName);
    // Mesa 22.3 shifts the blocks even when it makes no default block, and then only their count shows it.
    const count = header.isTerse && !namers.some(({ hasDefaultBlock }) => hasDefaultBlock) ? header.blockCount : "";
    footprint.layouts.set(family, { key: `${names.join()} ${count}` });
  }
  for (const kind of ["texture", "image"] as const) {
    if (!own.numbered.has(kind) || footprint.layouts.has(`${kind}s`)) continue;
    const units = variables
      .filter(({ handle }) => handle)
      .map((each) => `${each.baseName}=${each.binding},${each.driverLocation}`);
    footprint.layouts.set(`${kind}s`, { key: units.join() });
  }

  // Attributes move only when one of them is removed, or takes two slots.
  if (stage !== "vertex" || footprint.layouts.has("inputs")) return;
  const attributes = variables.filter(
    ({ mode, name, slot }) => mode === "shader_in" && !(slot && name.startsWith(slot.run)),
  );
  const isWide = ({ type }: DecodedVariable): boolean => {
    const element = withoutArrays(type);
    return element.kind === "numeric" && element.bits === 64;
  };
  if (!own.has64BitInputs && !attributes.some(isWide))
    footprint.attributes = attributes.map(({ baseName, slot }) => `${baseName}=${slot?.run}${slot?.index}`).join();
}
