import type { IoSemantics } from "../../nir/decode/io.js";
import { slotAt, type Slot } from "../../nir/decode/slots.js";
import { range } from "../../nir/spec/alu/idioms.js";

const run = (name: string, count: number): string[] => range(count).map((i) => `${name}${i}`);

/** By the number of its location. */
const VARYING_NAMES = [
  "POS", ...run("COL", 2), "FOGC", ...run("TEX", 8), "PSIZ", ...run("BFC", 2), "EDGE", "CLIP_VERTEX",
  ...run("CLIP_DIST", 2), ...run("CULL_DIST", 2), "PRIMITIVE_ID", "LAYER", "VIEWPORT", "FACE", "PNTC",
]; // prettier-ignore

const FIRST_GENERIC = 32;
const GENERIC_COUNT = 32;

export function varyingAt(location: number): Slot | undefined {
  const isGeneric = location >= FIRST_GENERIC && location < FIRST_GENERIC + GENERIC_COUNT;
  const name = isGeneric ? `VAR${location - FIRST_GENERIC}` : VARYING_NAMES[location];
  return name === undefined ? undefined : slotAt(`VARYING_SLOT_${name}`);
}

const LOCATIONS = range(FIRST_GENERIC + GENERIC_COUNT);

/** `offset` slots past this one. */
export function locationOf({ run, index }: Slot, offset = 0): number | undefined {
  return LOCATIONS.find((location) => {
    const slot = varyingAt(location);
    return slot?.run === run && slot.index === index + offset;
  });
}

/** Mesa prints a bare number on the intrinsics that it does not know to be inputs. */
export function printedLocation(io: IoSemantics | undefined): number | undefined {
  return io && (io.slot.run === "" ? io.slot.index : locationOf(io.slot));
}
