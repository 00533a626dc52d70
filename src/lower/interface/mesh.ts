/** What task and mesh shaders hand on besides their slots: the payload, the launch and the counts. */
import type { Place, Reg } from "../../core/program.js";
import { annotations } from "../../core/annotations.js";
import type { Space, SpaceTraits } from "../../core/resources.js";
import { slotAt } from "../../nir/decode/slots.js";
import { isZero, range } from "../../nir/spec/alu/idioms.js";
import type { Call } from "../call.js";
import { LETTERS, placeAt, spaceFor, type Context } from "../context.js";
import { byteSpace } from "../memory/access.js";
import { interfaceSpace } from "./slots.js";

/** The payload is undefined until the task shader writes it, and the mesh shader only reads it. */
export function payloadTraits({ stage }: Context): SpaceTraits {
  return { kind: stage === "task" ? "output" : "input", family: "buffers", perLane: false };
}

export const payloadSpace = (context: Context): Space =>
  byteSpace(context, "task payload", payloadTraits(context).kind, "buffers");

/** The APIs take these operands from the first invocation. */
function inFirstInvocation({ e }: Context, build: () => void): void {
  e.when(isZero(e, e.builtin("invocation")), build);
}

function launchPlace(context: Context, axis: number): Place {
  const name = "mesh workgroups launched";
  const space = spaceFor(context, { kind: "state", name }, () => ({
    kind: "output",
    family: "fixed",
    perLane: false,
    describe: (_, address) => `${name} along ${LETTERS[address / 4]}`,
  }));
  return placeAt(space, [], context.e.word(4 * axis));
}

/** All grids without a workgroup are the same. */
function launchGrid(context: Context, sizes: Reg[]): void {
  const { e } = context;
  const isEmpty = sizes.map((size) => isZero(e, size)).reduce((a, b) => e.op("ior", a, b));
  inFirstInvocation(context, () =>
    sizes.forEach((size, axis) => e.store(launchPlace(context, axis), e.op("select", isEmpty, e.word(0), size))),
  );
}

/** What a task shader does that ends without a launch. */
export function launchNothing(context: Context): void {
  launchGrid(
    context,
    range(3).map(() => context.e.word(0)),
  );
}

export function lowerLaunch(context: Context, call: Call): void {
  const { e } = context;
  const [first, bytes] = [call.number("base"), call.number("range")];
  const state: Record<string, string> = bytes > 0 ? { payload: `${bytes} bytes from byte ${first}` } : {};
  if (call.has("payload")) state["payload's variable"] = call.pointer("payload").variable?.baseName ?? "";
  e.annotated(annotations({ state }), () => launchGrid(context, call.vector("grid")));
  e.emit({ kind: "jump", type: "halt" });
}

export function meshCountPlaces(context: Context): [vertices: Place, primitives: Place] {
  // Some hardware needs no count of vertices, so it may go as a varying does.
  const vertices = spaceFor(context, { kind: "state", name: "count of the mesh's vertices" }, () => ({
    kind: "output",
    family: "outputs",
    perLane: false,
  }));
  const primitives = interfaceSpace(context, "output", slotAt("VARYING_SLOT_PRIMITIVE_COUNT")!, "", false);
  return [placeAt(vertices, [], context.e.word(0)), placeAt(primitives, [], context.e.word(0))];
}

export function lowerMeshCounts(context: Context, call: Call): void {
  const [vertices, primitives] = meshCountPlaces(context);
  inFirstInvocation(context, () => {
    context.e.store(vertices, call.scalar("vertices"));
    context.e.store(primitives, call.scalar("primitives"));
  });
}
