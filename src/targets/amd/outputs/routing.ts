/** Sends the older shader's stores where the plan says that the newer one exports them. */
import { Unsupported, type Place, type Reg } from "../../../core/program.js";
import { placeAt, privateSpace, type Context } from "../../../lower/context.js";
import { fclamp, floatLike, greatest, least, shift } from "../../../nir/spec/alu/idioms.js";
import { channelPlace, nameOfExport } from "./exports.js";
import { wordKey, type Conversion, type Route, type Routes } from "./layout.js";
import { hardwareValue } from "./state.js";

function normalised({ e }: Context, value: Reg, isSigned: boolean): Reg {
  const scaled = e.op("fmul", fclamp(e, value, isSigned ? -1 : 0, 1), floatLike(e, value, isSigned ? 32767 : 65535));
  return e.convert("f2i", e.op("fround_even", scaled), 32);
}

function converted(context: Context, value: Reg, conversion: Conversion): Reg {
  const { e } = context;
  const asHalf = (word: Reg): Reg => e.convert("u2u", e.convert("u2u", word, 16), 32);
  switch (conversion.kind) {
    case "half":
      return e.convert("f2f", e.convert("f2f_rtz", value, 16), 32);
    case "unorm":
    case "snorm":
      return asHalf(normalised(context, value, conversion.kind === "snorm"));
    case "clamp": {
      if (!conversion.isSigned) return least(e, "ult", value, e.word(2 ** conversion.bits - 1));
      const limit = 2 ** (conversion.bits - 1);
      return asHalf(greatest(e, "ilt", least(e, "ilt", value, e.word(limit - 1)), e.word(-limit)));
    }
    case "one":
      return e.float(1, 32);
    case "zero for NaN":
      return e.op("select", e.op("feq", value, value), value, e.word(0));
    case "saturate if asked":
      return e.op("select", hardwareValue(context, "clamp_vertex_color", 1), fclamp(e, value, 0, 1), value);
    case "at most one":
      return least(e, "ult", value, e.word(1));
    case "shift":
      return shift(e, "ishl", value, conversion.bits);
  }
}

export const convertedFor = (context: Context, { conversions }: Route, value: Reg): Reg =>
  conversions.reduce((sofar, conversion) => converted(context, sofar, conversion), value);

/** Where the latest field that an output gives to a shared channel is kept. */
function fieldPlace(context: Context, key: string): Place {
  return placeAt(privateSpace(context, `exported field of ${key}`), [], context.e.word(0));
}

export function clearSharedFields(context: Context, routes: Routes): void {
  for (const [key, list] of routes)
    if (list.some(({ isShared }) => isShared)) context.e.store(fieldPlace(context, key), context.e.word(0));
}

export function routeWord(context: Context, routes: Routes, { space: { id }, address }: Place, value: Reg): boolean {
  const { e } = context;
  if (id.kind !== "slots") return false;
  const key = wordKey(id.slot.run, id.part, e.known(address) ?? -1);
  const list = routes.get(key);
  for (const route of list ?? []) {
    const { target, channel, isShared } = route;
    if (e.bitsOf(value) !== 32) throw new Unsupported(`a 64-bit value in ${nameOfExport(target)}`);
    let word = convertedFor(context, route, value);
    if (isShared) e.store(fieldPlace(context, key), word);
    for (const [other, theirs] of isShared ? routes : [])
      if (other !== key && theirs.some((each) => each.target === target && each.channel === channel))
        word = e.op("ior", word, e.load(fieldPlace(context, other), 32));
    e.store(channelPlace(context, target, channel), word);
  }
  return list !== undefined;
}
