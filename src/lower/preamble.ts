/** A preamble runs once before all invocations and leaves values for them. Here each lane runs it for itself. */
import { Unsupported, type Place, type Reg } from "../core/program.js";
import { range } from "../nir/spec/alu/idioms.js";
import type { Call } from "./call.js";
import { expectUniform, placeAt, spaceFor, type Context } from "./context.js";
import { loadScalar, storeScalar } from "./memory/access.js";

const STORAGE = { kind: "scratch", family: "fixed", perLane: true } as const;

/** `base` counts words in one driver and halves in another. Words keep apart all that either does. */
function placeOf(context: Context, call: Call, component: number, bits: number): Place {
  if (!context.own.shader.preamble) throw new Unsupported(`${call.instr.source.name} without a preamble`);
  if (context.binding.movesPreamble) context.caveats.add("the text does not give the unit of a preamble's storage");
  const memory = `${call.indices.words.preamble_class ?? "general"} preamble storage`;
  const word = call.number("base") + component * (bits === 64 ? 2 : 1);
  return placeAt(
    spaceFor(context, { kind: "memory", memory }, () => STORAGE),
    [],
    context.e.word(4 * word),
  );
}

export function loadPreamble(context: Context, call: Call): Reg[] {
  const { components, bits } = call.def;
  return range(components).map((i) => loadScalar(context, placeOf(context, call, i, bits), bits));
}

export function storePreamble(context: Context, call: Call): Reg[] {
  for (const [i, value] of call.vector("value").entries()) {
    const place = placeOf(context, call, i, context.e.bitsOf(value));
    storeScalar(context, place, expectUniform(context, value, "a value that a preamble stores"));
  }
  return [];
}
