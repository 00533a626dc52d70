/** In the step that brings a ring in, it is an output: undefined at first, so that the newer shader may pad its stores. */
import { Unsupported, type Place, type Reg } from "../../../core/program.js";
import type { Call } from "../../../lower/call.js";
import { placeAt, spaceFor, type Context } from "../../../lower/context.js";
import { isZero, plus } from "../../../nir/spec/alu/idioms.js";
import { listingOf } from "./listing.js";

export interface OutputRing {
  name: string;
  perLane?: boolean;
  describe?(address: number): string;
}

export function placeInRing(context: Context, { name, perLane = false, describe }: OutputRing, address: Reg): Place {
  const space = spaceFor(context, { kind: "state", name }, () => ({
    kind: "output",
    family: "fixed",
    perLane,
    describe: (_, at) => describe?.(at) ?? `${name} at byte ${at}`,
  }));
  return placeAt(space, [], address);
}

/** The intrinsic that gives the descriptor of a store to a buffer. */
export const ringOfStore = ({ own }: Context, call: Call): string | undefined =>
  call.name === "store_buffer_amd" ? listingOf(own).nameOf(call.source("descriptor")) : undefined;

/** `start` is the scalar offset that the hardware gives the wave. A store with any other goes astray. */
export function storeInRing(context: Context, call: Call, ring: OutputRing, start: Reg): Reg[] {
  const { e } = context;
  const values = call.vector("value");
  const { particular, guarantees } = call.indices.access;
  // The hardware gives each lane its own part of a swizzled ring.
  const isUsual = guarantees.includes("coherent") && particular.includes("is-swizzled-amd") === Boolean(ring.perLane);
  if (!isUsual || e.bitsOf(values[0]) !== 32) throw new Unsupported(`an unusual store to the ${ring.name}`);
  e.when(e.op("iand", e.op("ieq", call.scalar("scalarOffset"), start), isZero(e, call.scalar("element"))), () => {
    for (const i of call.written())
      e.store(placeInRing(context, ring, plus(e, call.scalar("offset"), call.number("base") + 4 * i)), values[i]);
  });
  return [];
}
