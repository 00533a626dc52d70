/** What the exports and messages of an NGG shader draw. */
import { COUNTS, FAULTS } from "../../../../core/draw.js";
import { Unsupported, type Place, type Reg } from "../../../../core/program.js";
import type { Call } from "../../../../lower/call.js";
import type { Context } from "../../../../lower/context.js";
import { emitAtomic } from "../../../../lower/memory/access.js";
import { systemValue } from "../../../../lower/system-values.js";
import { isNonZero, isZero, masked, not, plus, range, shift } from "../../../../nir/spec/alu/idioms.js";
import { modelPlace } from "../held.js";
import { MESSAGE, TARGET, type NggPlan } from "../layout.js";
import { listingOf, RING_SWIZZLE, selectorsOf } from "../listing.js";
import { hardwareValue } from "../state.js";
import { drawnPlace, drawPrimitive, indicesIn, spaceOfExport, storeDrawn } from "./drawn.js";

function faultIf(context: Context, condition: Reg, fault: (typeof FAULTS.words)[number]): void {
  context.e.when(condition, () => storeDrawn(context, FAULTS, { [fault]: context.e.word(1) }));
}

const hasRoomPlace = (context: Context): Place => modelPlace(context, "has room", false);

const exportedPlace = (context: Context, target: number): Place => modelPlace(context, "has exported", true, target);

const isFirstWave = ({ e }: Context): Reg => isZero(e, e.builtin("subgroup_id"));

export function beginExports(context: Context, { allocates }: NggPlan): void {
  const { e } = context;
  for (const { target } of listingOf(context.own).exports) e.store(exportedPlace(context, target), e.word(0));
  e.when(isFirstWave(context), () => e.store(hasRoomPlace(context), e.word(Number(!allocates))));
  if (allocates) return;
  const [vertices, primitives] = ["vertices", "primitives"].map((of) =>
    hardwareValue(context, `workgroup_num_input_${of}`),
  );
  storeDrawn(context, COUNTS, { vertices, primitives });
}

function allocate(context: Context, request: Reg): void {
  const { e } = context;
  faultIf(context, not(e, isFirstWave(context)), "asks for room in a wave other than the first");
  faultIf(context, isNonZero(e, e.load(hasRoomPlace(context), 32)), "asks for room twice");
  emitAtomic(context, hasRoomPlace(context), "ior", e.word(1));
  storeDrawn(context, COUNTS, { vertices: masked(e, request, 0xfff), primitives: shift(e, "ushr", request, 12) });
}

function exportFrom(context: Context, plan: NggPlan, call: Call): void {
  const { e } = context;
  const { target, channels } = selectorsOf(call.instr);
  const values = call.vector("value");
  if (e.bitsOf(values[0]) !== 32) throw new Unsupported("an export that is not 32 bits wide");
  faultIf(context, isZero(e, e.load(hasRoomPlace(context), 32)), "exports before it has asked for room");
  // A row is as long as a wave.
  const start = e.op(
    "imul",
    call.has("row") ? call.scalar("row") : e.builtin("subgroup_id"),
    e.builtin("subgroup_size"),
  );
  const number = e.op("iadd", start, e.builtin("subgroup_invocation"));
  const isRepeated = e.op("ieq", e.load(exportedPlace(context, target), 32), plus(e, number, 1));
  faultIf(context, isRepeated, "exports to one target twice");
  e.store(exportedPlace(context, target), plus(e, number, 1));
  for (const i of range(values.length).filter((each) => (channels >> each) & 1)) {
    const word = values[i];
    if (target === TARGET.primitive && i === 0) {
      const isNull = shift(e, "ushr", word, 31);
      drawPrimitive(context, plan, number, { indices: indicesIn(context, plan, word), isNull, edgeFlags: word });
    } else e.store(drawnPlace(context, spaceOfExport(plan, target), i, number), word);
  }
}

/** The store counts only if its address is the one that the listing has found in the text. */
function storeAttributes(context: Context, plan: NggPlan, call: Call): void {
  const { e } = context;
  const listing = listingOf(context.own);
  const [offset, scalarOffset] = ["offset", "scalarOffset"].map((role) => listing.evaluate(call.source(role)));
  const start = call.number("base") + offset + scalarOffset / RING_SWIZZLE;
  const values = call.vector("value");
  const { particular, guarantees } = call.indices.access;
  const isUsual = particular.includes("is-swizzled-amd") && guarantees.includes("coherent");
  if (e.bitsOf(values[0]) !== 32 || start % 4 !== 0 || !isUsual)
    throw new Unsupported("an unusual store to the attribute ring");
  const expected = plus(e, hardwareValue(context, "ring_attr_offset"), scalarOffset);
  const isAsListed = e.op(
    "iand",
    e.op("ieq", call.scalar("offset"), e.word(offset)),
    e.op("ieq", call.scalar("scalarOffset"), expected),
  );
  e.when(isAsListed, () => {
    for (const i of call.written()) {
      const word = start / 4 + i;
      const space = spaceOfExport(plan, TARGET.parameter + (word >> 2));
      e.store(drawnPlace(context, space, word & 3, call.scalar("element")), values[i]);
    }
  });
}

/** Without GFX11's fast launch, the first lane of a mesh has its workgroup's number in the place of a vertex's. */
function workgroupIndex(context: Context): Reg {
  const { e } = context;
  return e.op("defined_if", isZero(e, e.builtin("invocation")), systemValue(context, "workgroup_index", 1, 32)[0]);
}

export function interceptExport(context: Context, plan: NggPlan, call: Call): Reg[] | undefined {
  const { name } = call;
  if (name === "load_vertex_id_zero_base" && context.stage === "mesh") return [workgroupIndex(context)];
  if (name === "export_amd" || name === "export_row_amd") exportFrom(context, plan, call);
  else if (name === "sendmsg_amd" && call.number("base") === MESSAGE.allocate) allocate(context, call.scalar("value"));
  else if (
    name === "store_buffer_amd" &&
    listingOf(context.own).nameOf(call.source("descriptor")) === "load_ring_attr_amd"
  )
    storeAttributes(context, plan, call);
  else return undefined;
  return [];
}
