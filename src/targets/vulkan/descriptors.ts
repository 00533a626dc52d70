/**
 * A buffer's descriptor is an unknown function of its set, binding and index, in a format that the driver chooses.
 * Tests give it a fixed value that names the buffer and starts at offset 0.
 */
import { annotations } from "../../core/annotations.js";
import { Unsupported, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { keysOf, placeAt, spaceFor, type Context } from "../../lower/context.js";
import { loadScalar } from "../../lower/memory/access.js";
import { lowered, type Target } from "../../lower/target.js";
import { range } from "../../nir/spec/alu/idioms.js";
import { modelled, named } from "../../nir/spec/fates.js";
import { PURE } from "../../nir/spec/intrinsics/op.js";

const ELEMENTS = 2 ** 12;
const BUFFER_BYTES = 2 ** 30;

const codeOf = (set: number, binding: number): number => (0xc0000000 | (set << 24) | ((binding & 0xfff) << 12)) >>> 0;
const elementOf = (code: number, index: number): number => code - (code % ELEMENTS) + ((code + index) % ELEMENTS);

/** NIR's address formats tell apart by shape. Those with a 64-bit address have the buffer in its high word. */
function usualWords({ def: { components, bits } }: Call, code: number): number[] {
  return bits === 64 || components === 4 ? [0, code, BUFFER_BYTES, 0] : [code, 0, 0];
}

const codeIn = (words: number[]): number => words[0] || words[1];

function descriptor(context: Context, call: Call, name: string, keys: Reg[], code: (keys: number[]) => number): Reg[] {
  const { e } = context;
  const { components, bits } = call.def;
  if (bits < 32 || components * bits > 128) throw new Unsupported(`a descriptor of ${components} ${bits}-bit words`);
  const space = spaceFor(context, { kind: "state", name: `${name} (${bits}x${components})` }, () => ({
    kind: "input",
    family: "driver",
    perLane: false,
    fixedInTests: (at, address) => usualWords(call, code(at))[address >> 2],
  }));
  return e.annotated(annotations({ state: { desc_type: "none", resource_type: "none", ...call.indices.words } }), () =>
    range(components).map((i) => loadScalar(context, placeAt(space, keys, e.word((i * bits) / 8)), bits, "handle")),
  );
}

export const DESCRIPTOR_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  vulkan_resource_index: lowered(
    "index ->",
    PURE,
    { ...modelled("desc_set binding"), ...named("desc_type resource_type") },
    (context, call) => {
      const [set, binding] = [call.number("desc_set"), call.number("binding")];
      const [name, code] = [`set ${set} binding ${binding}`, codeOf(set, binding)];
      context.bufferNames.push((key) =>
        key >= code && key < code + ELEMENTS ? `${name}${key > code ? ` element ${key - code}` : ""}` : undefined,
      );
      return descriptor(context, call, name, keysOf(context, call.vector("index")), ([index]) =>
        elementOf(code, index),
      );
    },
  ),
  vulkan_resource_reindex: lowered("resource step ->", PURE, named("desc_type"), (context, call) => {
    const keys = keysOf(context, [...call.vector("resource"), call.scalar("step")]);
    return descriptor(context, call, "later resource", keys, (at) => elementOf(codeIn(at), at.at(-1)!));
  }),
  load_vulkan_descriptor: lowered("resource ->", PURE, named("desc_type"), (context, call) =>
    descriptor(context, call, "descriptor", keysOf(context, call.vector("resource")), codeIn),
  ),
};
