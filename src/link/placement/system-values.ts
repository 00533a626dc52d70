import { rewrite } from "../../nir/edit/rewrite.js";
import { defOf, instrsOf } from "../../nir/tree/traverse.js";
import type { Shader } from "../../nir/tree/types.js";
import { TARGETS } from "../../targets/index.js";

/** Where only *after* loads system values from a driver's carrier: a copy of it that asks for them by name. */
export function withSystemValuesNamed(
  before: Shader,
  after: Shader,
  operationsBefore: ReadonlySet<string>,
): { shader: Shader; assumption: string } | undefined {
  for (const carrier of TARGETS.flatMap(({ carriers = [] }) => carriers)) {
    const loads = carrier.loadsIn(after, operationsBefore);
    if (loads.size === 0 || carrier.loadsIn(before, operationsBefore).size > 0) continue;
    if (![...loads.values()].some((name) => operationsBefore.has(name))) continue;
    const shader = structuredClone(after);
    const originals = instrsOf(after);
    let next = 0;
    rewrite(shader, (instr, b) => {
      const name = loads.get(originals[next++]);
      return name === undefined ? undefined : b.read(name, defOf(instr)!);
    });
    return { shader, assumption: `system values to be in ${carrier.place}` };
  }
  return undefined;
}
