/** What a control shader hands to the tessellator and to the evaluation shader. */
import type { Place, Reg } from "../../../core/program.js";
import type { Call } from "../../../lower/call.js";
import type { Context } from "../../../lower/context.js";
import { slotPlace } from "../../../lower/interface/lowered.js";
import { fold, isNonZero, isZero, not, plus, range, times } from "../../../nir/spec/alu/idioms.js";
import { isLevel, slotKey } from "./control-plan.js";
import { heldFor, heldValue, inFirstLanes, laneOf, meet, modelPlace, wordsOf } from "./held.js";
import { MESSAGE, type ControlPlan } from "./layout.js";
import { placeInRing, ringOfStore, storeInRing, type OutputRing } from "./ring-stores.js";
import { choice, offChipOffset } from "./rings.js";
import { hardwareValue } from "./state.js";

const OFF_CHIP: OutputRing = { name: "off-chip ring" };
const FACTORS: OutputRing = { name: "ring of tessellation factors" };
const KINDS: OutputRing = {
  name: "kinds of patch",
  describe: (address) => `what becomes of patch ${address / 4} (0 tessellated, 1 discarded, 2 left whole)`,
};

/** By `tcs_primitive_mode` less one: the levels in the order of the ring, which has those of isolines reversed. */
const DOMAINS = [
  { name: "triangles", outer: [0, 1, 2], inner: [0] },
  { name: "quads", outer: [0, 1, 2, 3], inner: [0, 1] },
  { name: "isolines", outer: [1, 0], inner: [] },
];

type Domain = (typeof DOMAINS)[number];

const CONTROL_WORD = 2 ** 31;

export const patchOf = (context: Context): Reg => choice(context, "tess_rel_patch_id_amd");

const lanesInUse = (context: Context): Reg => hardwareValue(context, "workgroup_num_input_primitives");

function inEachDomain(context: Context, build: (domain: Domain) => void): void {
  const { e } = context;
  const mode = hardwareValue(context, "tcs_primitive_mode");
  DOMAINS.forEach((domain, i) => e.when(e.op("ieq", mode, e.word(i + 1)), () => build(domain)));
}

function factorPlace(context: Context, { hasControlWord }: ControlPlan, { outer, inner }: Domain, i: number): Place {
  const { e } = context;
  const start = times(e, patchOf(context), 4 * (outer.length + inner.length));
  return placeInRing(context, FACTORS, plus(e, start, 4 * (i + Number(hasControlWord))));
}

/** The tessellator drops a patch with an outer level that is not above 0, and does not divide one with all levels at most 1. */
function kindOf({ e, own }: Context, { outer }: Domain, factors: Reg[]): { isKept: Reg; kind: Reg } {
  const least = e.float(/EVEN|^3$/.test(own.shader.header.late.get("spacing") ?? "") ? 2 : 1, 32);
  const isKept = fold(
    e,
    "iand",
    factors.slice(0, outer.length).map((level) => e.op("flt", e.float(0, 32), level)),
  );
  const isWhole = fold(
    e,
    "iand",
    factors.map((level) => e.op("fge", least, level)),
  );
  return { isKept, kind: e.op("select", isKept, e.op("select", isWhole, e.word(2), e.word(0)), e.word(1)) };
}

const kindPlace = (context: Context): Place => placeInRing(context, KINDS, times(context.e, patchOf(context), 4));

const statedDomain = ({ binding }: Context): Domain =>
  DOMAINS.find(({ name }) => name === binding.tessDomain) ?? DOMAINS[1];

/** Only those that the header's domain has are kept. */
function heldLevels(context: Context, domain: Domain): Reg[] {
  const stated = statedDomain(context);
  return (["outer", "inner"] as const).flatMap((kind) =>
    domain[kind].map((component) => {
      const word = wordsOf(context).find((it) => it.io.slot.role === `${kind} level` && it.component === component);
      const isKept = word && component < stated[kind].length;
      return isKept ? heldValue(context, word, [patchOf(context)]) : context.e.fresh(32);
    }),
  );
}

function handOn(context: Context, plan: ControlPlan, domain: Domain): void {
  const { e } = context;
  const [patch, vertex] = [patchOf(context), e.builtin("invocation")];
  const factors = heldLevels(context, domain);
  const { isKept, kind } = kindOf(context, domain, factors);
  const stated = statedDomain(context);
  for (const word of wordsOf(context)) {
    const slot = plan.slots.get(slotKey(word));
    const levels = word.io.slot.role === "outer level" ? stated.outer : stated.inner;
    if (slot === undefined || (isLevel(word) && word.component >= levels.length)) continue;
    const lane = word.isArrayed ? laneOf(context) : undefined;
    const place = placeInRing(context, OFF_CHIP, offChipOffset(context, e.word(16 * slot + 4 * word.component), lane));
    const value = e.op("defined_if", isKept, heldValue(context, word, word.isArrayed ? [patch, vertex] : [patch]));
    const isRead = isLevel(word) ? hardwareValue(context, "tcs_tess_levels_to_tes", 1) : e.int(1, 1);
    e.when(word.isArrayed ? isRead : e.op("iand", isRead, isZero(e, vertex)), () => e.store(place, value));
  }
  e.when(isZero(e, vertex), () => {
    if (plan.hasMessage) e.store(kindPlace(context), kind);
    const isRead = plan.hasMessage ? isZero(e, kind) : e.int(1, 1);
    factors.forEach((factor, i) => e.store(factorPlace(context, plan, domain, i), e.op("defined_if", isRead, factor)));
  });
}

export function controlAsTheApiSays(context: Context, plan: ControlPlan, body: () => void): void {
  const { e, dispatch } = context;
  const lanes = lanesInUse(context);
  e.require(isZero(e, e.op("umod", lanes, e.word(dispatch.groupSize))));
  e.require(isNonZero(e, hardwareValue(context, "tcs_primitive_mode")));
  // That hardware runs only the lanes that have a patch.
  if (plan.hasControlWord) e.require(e.op("ieq", lanes, e.builtin("workgroup_lanes")));
  inFirstLanes(context, lanes, body);
  meet(context);
  if (plan.hasControlWord) e.store(placeInRing(context, FACTORS, e.word(0)), e.word(CONTROL_WORD));
  inFirstLanes(context, lanes, () => inEachDomain(context, (domain) => handOn(context, plan, domain)));
}

export function interceptApiControl(context: Context, call: Call): Reg[] | undefined {
  const { e } = context;
  if (call.instr.op.meaning.action !== "load output" || call.def.bits !== 32) return undefined;
  const place = heldFor(context, slotPlace(context, call, "output"), [patchOf(context)]);
  return range(call.def.components).map((i) => e.load({ ...place, address: plus(e, place.address, 4 * i) }, 32));
}

const messagePlace = (context: Context): Place => modelPlace(context, "message", false);

/** A message says what becomes of all patches, and the tessellator then reads no factors. */
export function controlByRings(context: Context, plan: ControlPlan, body: () => void): void {
  const { e } = context;
  if (!plan.hasMessage) return body();
  e.store(messagePlace(context), e.word(0));
  meet(context);
  body();
  meet(context);
  const lane = laneOf(context);
  e.when(e.op("iand", isZero(e, e.builtin("invocation")), e.op("ult", lane, lanesInUse(context))), () =>
    inEachDomain(context, (domain) => {
      const places = range(domain.outer.length + domain.inner.length).map((i) => factorPlace(context, plan, domain, i));
      const { kind } = kindOf(
        context,
        domain,
        places.map((place) => e.load(place, 32)),
      );
      const told = e.load(messagePlace(context), 32);
      e.store(kindPlace(context), e.op("select", not(e, isZero(e, told)), told, kind));
    }),
  );
}

export function interceptRingControl(context: Context, call: Call): Reg[] | undefined {
  const { e } = context;
  const ring = ringOfStore(context, call);
  if (ring === "load_ring_tess_offchip_amd")
    return storeInRing(context, call, OFF_CHIP, choice(context, "ring_tess_offchip_offset_amd"));
  if (ring === "load_ring_tess_factors_amd")
    return storeInRing(context, call, FACTORS, hardwareValue(context, "ring_tess_factors_offset"));
  if (call.name !== "sendmsg_amd" || call.number("base") !== MESSAGE.levels) return undefined;
  e.store(messagePlace(context), plus(e, call.scalar("value"), 1));
  return [];
}
