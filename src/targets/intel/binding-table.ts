/**
 * Between two passes, iris replaces each resource's index by its entry in one table: colour targets or the count of
 * workgroups first, then the textures, images, UBOs and SSBOs that the shader uses.
 */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import type { Convention, Recognition } from "../../lower/convention.js";
import { sizeOf } from "../../lower/memory/layout.js";
import { MAX_COLOUR_TARGETS, type Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";
import { axesOf } from "../../lower/textures/surfaces.js";
import { dimensionOf } from "../../nir/decode/surfaces.js";
import { plus, range } from "../../nir/spec/alu/idioms.js";
import type { Tex } from "../../nir/tree/types.js";
import { listingOf } from "../common/listing.js";
import { hasLateOperations, isIntel } from "./marks.js";
import { GROUPS, groupOf, IN_DRIVER_BLOCK, indicesOf, unitsInUse, type Group } from "./resource-indices.js";

/** From its `first` entry on, a group holds the resources with these indices. Without a list it holds them all. */
interface Section {
  first: number;
  members?: number[];
}

interface Table {
  sections: Partial<Record<Group, Section>>;
  countsWorkgroups?: boolean;
}

const DRIVER_BLOCK = -1;
/** No shader declares a unit this high, so nothing is taken for the shape of what is there. */
const UNDECLARED_UNITS = 1000;

const loses = (before: Survey, after: Survey, name: string): boolean =>
  before.operations.has(name) && !after.operations.has(name);

/** How many entries may come before the textures, the likeliest first. */
function leadingEntries({ shader: { stage }, colourTargets }: Survey): number[] {
  if (stage === "fragment") return [Math.max(colourTargets.size, 1), ...range(MAX_COLOUR_TARGETS).map((i) => i + 1)];
  return stage === "compute" ? [0, 1] : [0];
}

function tableFor(before: Survey, after: Survey, leading: number, spareBlocks: number): Table {
  const { info } = before.shader.source;
  const counts = {
    texture: 0,
    image: (unitsInUse(info.images_used).at(-1) ?? -1) + 1,
    ubo: before.shader.header.blockCount + spareBlocks,
    ssbo: Number(info.num_ssbos ?? 0),
  };
  const table: Table = { sections: {}, countsWorkgroups: before.shader.stage === "compute" && leading > 0 };
  let first = leading;
  for (const group of GROUPS) {
    const { constants, addends } = indicesOf(before)[group];
    const listed = group === "texture" ? unitsInUse(info.textures_used) : constants.toSorted((a, b) => a - b);
    if (group === "ubo" && IN_DRIVER_BLOCK.some((name) => loses(before, after, name))) listed.push(DRIVER_BLOCK);
    const isWhole = group !== "texture" && addends.length > 0;
    table.sections[group] = isWhole ? { first } : { first, members: listed };
    first += isWhole ? counts[group] : listed.length;
  }
  return table;
}

/** Whether every index of `after` in a group is the entry for one of `before`. */
function holds(before: Survey, after: Survey, group: Group, { first, members }: Section, extra?: number): boolean {
  const [was, is] = [indicesOf(before)[group], indicesOf(after)[group]];
  const isEntry = (entry: number): boolean => {
    const index = members ? members[entry - first] : entry - first;
    return entry === extra || (members && index === DRIVER_BLOCK) || was.constants.includes(index);
  };
  return is.constants.every(isEntry) && is.addends.every((addend) => was.addends.includes(addend - first));
}

function renumbering(before: Survey, after: Survey): Recognition<Table> | undefined {
  const moved = GROUPS.filter((group) => !holds(before, after, group, { first: 0 }));
  const readsCount = loses(before, after, "load_num_workgroups") && after.operations.has("load_ubo");
  if (moved.length === 0 && !readsCount) return undefined;
  const isCompute = before.shader.stage === "compute";
  const tables = (isCompute ? [Number(readsCount)] : leadingEntries(before)).flatMap((leading) =>
    [1, 2, 3].map((spareBlocks) => tableFor(before, after, leading, spareBlocks)),
  );
  const table = tables.find(({ sections }) =>
    GROUPS.every((group) =>
      holds(before, after, group, sections[group]!, readsCount && group === "ubo" ? 0 : undefined),
    ),
  );
  if (!table) return undefined;
  if (isIntel(after)) return { after: table, assumption: "after's indices are entries of iris's binding table" };
  // One texture in place of another is too likely a fault to excuse without a sign of the driver.
  if (moved.length === 1 && moved[0] === "texture" && !readsCount) return undefined;
  return { after: table, doubt: "the resources' indices changed, as they would for iris's binding table" };
}

function suitsDeclaration({ shader }: Survey, tex: Tex, coordinates: number | undefined, unit: number): boolean {
  return shader.variables.some(({ handle, type, binding = 0 }) => {
    if (handle?.kind !== "texture" || unit < binding || unit >= binding + sizeOf(type, "packed") / 4) return false;
    const { shape } = handle;
    const expected = axesOf(shape) + Number(shape.array && tex.op !== "lod");
    const compares = tex.srcs.some(({ role }) => role === "comparator");
    const dimension = dimensionOf(tex.dim ?? "");
    return dimension === shape.dim && (coordinates ?? expected) === expected && (shape.shadow || !compares);
  });
}

/**
 * Where both sides use the table, any one-to-one reading of it compares them rightly. This finds one under which each
 * lookup has the shape of its declaration, which the instruction itself prints only in part.
 */
function sharedTextures(before: Survey, after: Survey): Section {
  const sides = [before, after];
  const isIndexed = sides.some((side) =>
    listingOf(side).lookups.some(({ srcs }) => srcs.some(({ role }) => role === "texture_offset")),
  );
  const members = isIndexed ? undefined : unitsInUse(before.shader.source.info.textures_used);
  const suits = (section: Section): boolean =>
    sides.every((side) => {
      const listing = listingOf(side);
      return listing.lookups.every((tex) => {
        const coord = tex.srcs.find(({ role }) => role === "coord");
        const count = coord && listing.resultTypeOf(coord.value)?.components;
        // The size of an image or a buffer is asked of its entry too.
        return tex.op === "resinfo_intel" || suitsDeclaration(side, tex, count, unitAt(section, tex.texture ?? 0));
      });
    });
  const candidates = [...leadingEntries(before), 0].map((first) => ({ first, members }));
  return candidates.find(suits) ?? { first: -UNDECLARED_UNITS };
}

function unitAt({ first, members }: Section, entry: number): number {
  return members ? (members[entry - first] ?? UNDECLARED_UNITS + entry) : entry - first;
}

function apiIndex({ e }: Context, { first, members }: Section, entry: Reg): Reg {
  const place = plus(e, entry, -first);
  if (!members) return place;
  if (members[e.known(place) ?? NaN] === DRIVER_BLOCK) throw new Unsupported("a load from the driver's own UBO");
  return e.pick(
    members.map((index) => e.word(index)),
    place,
  );
}

export const BINDING_TABLE: Convention<Table> = {
  name: "binding table",

  recognise(before, after) {
    const [was, is] = [before.shader.header, after.shader.header];
    if (!was.hasDefaultBlock || !is.hasDefaultBlock || was.blockCount !== is.blockCount) return undefined;
    const renumbered = hasLateOperations(before) ? undefined : renumbering(before, after);
    if (renumbered || !after.numbered.has("texture") || !isIntel(before)) return renumbered;
    const table = { sections: { texture: sharedTextures(before, after) } };
    return { before: table, after: table };
  },

  intrinsic(context, { sections, countsWorkgroups }, call, next) {
    const group = groupOf(call.name);
    const section = group && sections[group];
    if (!section) return next(call);
    const { e } = context;
    const entry = call.scalar("index");
    if (countsWorkgroups && call.name === "load_ubo" && e.known(entry) === 0 && e.known(call.scalar("offset")) === 0)
      return systemValue(context, "num_workgroups", call.def.components, call.def.bits);
    return next(call.rewritten({ operands: { index: [apiIndex(context, section, entry)] } }));
  },

  texture(_, { sections: { texture: section } }, tex, values, next) {
    const { texture } = tex;
    if (!section || texture.by !== "unit") return next(tex, values);
    return next({ ...tex, texture: { ...texture, unit: unitAt(section, texture.unit) } }, values);
  },
};
