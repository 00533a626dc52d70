import type { NeutralState } from "../core/neutral.js";
import type { Shader } from "../nir/tree/types.js";
import { interfaceChanges } from "../link/doubts.js";
import { addedOutput } from "../link/state.js";
import { conclude, differs, unknown } from "./conclude.js";
import { Inquiry } from "./inquiry.js";
import type { CheckOptions, Outcome } from "./outcome.js";

function testAt({ given, ignoring }: NeutralState, inquiry: Inquiry): Outcome {
  const { before, after } = inquiry.pair;
  for (const name of Object.keys(given)) {
    const id = after.footprint.spaces.get(name)?.space.id;
    if (id?.kind === "variable") before.footprint.declared.add(id.name);
  }
  const changes = interfaceChanges(inquiry.pair);
  // This is no step of linking, so the varyings are where they were.
  for (const family of ["inputs", "outputs"] as const) changes.doubts.delete(family);
  const tester = inquiry.testUnder({ ...changes, ignoring, isDropped: () => false });
  if (tester.witness) return differs(tester.witness);
  const added = addedOutput(inquiry.bound, inquiry.code);
  if (added) return unknown("interface-changed", added);
  return tester.agrees
    ? conclude(tester, inquiry.pair)
    : unknown("interface-changed", `the interface changed: ${[...changes.doubts.values()][0]}`);
}

/** Tests behaviour alone, since such a pass is expected to change what the shader states. Throws `Unsupported`. */
export function checkAtNeutral(shaders: [Shader, Shader], state: NeutralState, options: CheckOptions): Outcome {
  const test = (movesPixelCentre: boolean): Outcome =>
    testAt(state, new Inquiry(shaders, options, { given: state.given, movesPixelCentre }));
  const outcome = test(false);
  const moved = outcome.verdict === "differs" && state.ignoring.includes("pixel centre") ? test(true) : outcome;
  return moved.verdict === "differs" ? outcome : moved;
}
