import { isDeepStrictEqual } from "node:util";
import { Inquiry } from "./inquiry.js";

/**
 * Where the text allows several plans for the hardware's outputs, finds one under which the shaders agree. If no plan
 * mends some output, it gives the likeliest under which that output differed.
 */
export function withBestPlan(first: Inquiry): Inquiry {
  const rejectedOutputs: string[] = [];
  const earliest = new Map<string, Inquiry>();
  for (let inquiry = first; ;) {
    if (!inquiry.outputs?.handover?.assumptions.length || inquiry.holdsAsAssumed) return inquiry;
    const { witness, doubtful, plainGross, plain } = inquiry.test();
    // A plan that only blurs the output which differed has not mended it.
    const blurred = plainGross * 8 > plain ? rejectedOutputs.at(-1) : undefined;
    const space = (witness ?? doubtful)?.difference.word?.location.space.name ?? blurred;
    if (space === undefined) return inquiry;
    if (!earliest.has(space)) earliest.set(space, inquiry);
    rejectedOutputs.push(space);
    const next: Inquiry = new Inquiry(first.shaders, first.options, { rejectedOutputs: [...rejectedOutputs] });
    if (isDeepStrictEqual(next.outputs, inquiry.outputs)) return earliest.get(space)!;
    inquiry = next;
  }
}
