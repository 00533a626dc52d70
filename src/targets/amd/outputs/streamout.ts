/** Without NGG, each of the first lanes of a wave writes its vertex to the buffers of transform feedback. */
import type { Place, Reg } from "../../../core/program.js";
import { placeAt, type Context } from "../../../lower/context.js";
import type { Survey } from "../../../lower/survey.js";
import { systemValue } from "../../../lower/system-values.js";
import type { IntrinsicInstr } from "../../../nir/decode/form.js";
import { masked, plus, range, shift, times } from "../../../nir/spec/alu/idioms.js";
import { bufferSpace } from "../memory.js";
import type { Draft } from "./layout.js";
import { listingOf } from "./listing.js";
import { hardwareValue } from "./state.js";

export function planStreamout(draft: Draft, before: Survey, after: Survey): number[] | undefined {
  if (!after.operations.has("load_streamout_config_amd")) {
    if (before.hasCaptures) draft.unchecked ??= "transform feedback, for which after writes no buffer";
    return undefined;
  }
  const words = before.shader.header.late.get("xfb_stride")?.match(/\d+/g) ?? [];
  if (listingOf(before).words.some(({ bits }) => bits !== 32)) draft.unchecked ??= "16-bit outputs with streamout";
  return range(4).map((buffer) => 4 * Number(words[buffer] ?? 0));
}

export function streamOut(
  context: Context,
  strides: readonly number[],
  store: IntrinsicInstr,
  place: Place,
  value: Reg,
): void {
  const { e } = context;
  const capture = store.indices.captures[((e.known(place.address) ?? 0) >> 2) & 3];
  if (!capture) return;
  const { buffer, offset } = capture;
  const [lane] = systemValue(context, "subgroup_invocation", 1, 32);
  const vertices = masked(e, shift(e, "ushr", hardwareValue(context, "streamout_config"), 16), 0x7f);
  e.when(e.op("ult", lane, vertices), () => {
    const vertex = e.op("iadd", hardwareValue(context, "streamout_write_index"), lane);
    const start = times(e, hardwareValue(context, "streamout_offset", 32, 0, buffer), 4);
    const keys = [...range(4).map((i) => hardwareValue(context, "streamout_buffer", 32, i, buffer)), e.word(0)];
    const address = plus(e, e.op("iadd", start, times(e, vertex, strides[buffer])), offset);
    e.store(placeAt(bufferSpace(context, false), keys, address), value);
  });
}
