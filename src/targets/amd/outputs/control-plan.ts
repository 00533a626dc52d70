/** Plans where a control shader's outputs go in the off-chip ring. */
import type { Survey } from "../../../lower/survey.js";
import type { ControlPlan, Draft } from "./layout.js";
import { inSlotOrder, listingOf, type OutputWord } from "./listing.js";
import { PATCH_DATA, PROBE, PROBED_SLOT_BYTES } from "./ring-plan.js";

export const slotKey = ({ io, index }: OutputWord): string => `${io.slot.run}${index}`;

export const isLevel = ({ io }: OutputWord): boolean =>
  io.slot.role === "outer level" || io.slot.role === "inner level";

const UNREAD = new Set(["layer", "viewport", "primitive id", "shading rate"]);

export function planControl(draft: Draft, before: Survey, after: Survey): ControlPlan {
  const newer = listingOf(after);
  const addresses = newer.intrinsics
    .filter(
      ({ source }) =>
        source.name === "store_buffer_amd" && newer.nameOf(source.srcs[1]) === "load_ring_tess_offchip_amd",
    )
    .map(({ source }) => newer.evaluate(source.srcs[2], PROBE));
  const all = inSlotOrder(listingOf(before).words);
  if (all.some(({ bits }) => bits !== 32)) draft.unchecked ??= "16-bit outputs in the off-chip ring";
  const words = all.filter(({ io, bits }) => !io.skipsNextStage && !UNREAD.has(io.slot.role) && bits === 32);
  const slots = new Map<string, number>();
  for (const isArrayed of [true, false]) {
    const numbers = addresses
      .filter((address) => address < PATCH_DATA / 2 === isArrayed)
      .map((address) => Math.round((address - (isArrayed ? 0 : PATCH_DATA)) / PROBED_SLOT_BYTES));
    const own = words.filter((word) => word.isArrayed === isArrayed);
    // The evaluation shader may read both kinds of level, one or none.
    const keys = [own, own.filter(({ io }) => io.slot.role !== "inner level"), own.filter((word) => !isLevel(word))]
      .map((some) => [...new Set(some.map(slotKey))])
      .find(({ length }) => length === numbers.length);
    if (!keys) draft.unchecked ??= "the text does not say which outputs the evaluation shader reads";
    // Two outputs in one slot must not pass.
    keys?.forEach((key, i) => slots.set(key, numbers.indexOf(numbers[i]) < i ? Math.max(...numbers) + i : numbers[i]));
    if (keys && own.some((word) => !slots.has(slotKey(word))))
      draft.assumptions.push("the evaluation shader reads no levels but those in the ring");
  }
  draft.assumptions.push("each output has a slot of its own in the off-chip ring");
  const has = (name: string): boolean => after.operations.has(name);
  return { kind: "control", slots, hasControlWord: !has("load_merged_wave_info_amd"), hasMessage: has("sendmsg_amd") };
}
