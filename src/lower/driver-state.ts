import type { Hint, Reg } from "../core/program.js";
import { range } from "../nir/spec/alu/idioms.js";
import type { Call } from "./call.js";
import { placeAt, spaceFor, type Context } from "./context.js";
import { loadScalar } from "./memory/access.js";

/**
 * A value that only the driver understands: the same wherever the shader asks for it, and otherwise arbitrary.
 * `selectors` are the indices that say which value it is.
 */
export function driverState(context: Context, call: Call, selectors: string[], perLane = false, hint?: Hint): Reg[] {
  const { e } = context;
  const given = selectors.filter((index) => index in call.indices.numbers);
  const words = [call.instr.source.name.replace(/^load_/, ""), ...given.map((it) => `${it}=${call.number(it)}`)];
  const name = words.join(" ");
  const space = spaceFor(context, { kind: "state", name }, () => ({
    kind: "input",
    family: "driver",
    perLane,
    describe: (_, address) => `${name} word ${address / 4}`,
  }));
  const { components, bits } = call.def;
  return range(components).map((i) =>
    loadScalar(context, placeAt(space, [], e.word(i * (bits === 64 ? 8 : 4))), bits, hint),
  );
}
