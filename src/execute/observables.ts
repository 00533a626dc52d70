import { doubtOfBits } from "../core/primitives/doubt.js";
import { keyOfResource } from "../core/resources.js";
import { SAMPLE_MASK_SLOT } from "../nir/decode/slots.js";
import type { Emitted, Lane, Contents, Stored } from "./lane.js";

export const SAMPLE_MASK = keyOfResource({
  kind: "slots",
  direction: "output",
  slot: SAMPLE_MASK_SLOT,
  part: "",
  isArrayed: false,
});

/** The words that a run wrote and that can be seen afterwards. */
export function observedWords(contents: Contents): Stored[] {
  const words: Stored[] = [];
  for (const cells of contents.values()) {
    for (const stored of cells.values()) {
      if (stored.space.kind === "scratch") break;
      if (stored.written) words.push(stored);
    }
  }
  return words;
}

/** The samples that a fragment keeps, once it has discarded or masked what it will. */
export function finalCoverage(lane: Lane): { mask: number; doubt: number } {
  const written = lane.own.get(SAMPLE_MASK)?.get(0);
  if (lane.helper || !written) return { mask: lane.helper ? 0 : lane.coverage, doubt: 0 };
  return { mask: lane.coverage & Number(written.bits), doubt: doubtOfBits(written.doubt, written.bits, 32) };
}

/**
 * What a geometry shader hands on, stream by stream, without the cuts that end nothing: a cut of points, one that
 * follows another, and the last.
 */
export function emissions(lane: Lane, emitsPoints: boolean): Emitted[] {
  const byStream = lane.emitted.toSorted((a, b) => a.stream - b.stream);
  return byStream.filter(({ what, stream }, i) => {
    if (what !== "cut") return true;
    const isVertex = (each?: Emitted): boolean => each?.stream === stream && each.outputs !== undefined;
    return !emitsPoints && isVertex(byStream[i - 1]) && byStream.slice(i).some(isVertex);
  });
}

/** The words after an observable's name that say whose it is. */
export function ownerName(
  stage: string,
  lane: Pick<Lane, "element" | "sampleId">,
  several: boolean,
  perSample = false,
): string {
  if (!several) return "";
  return stage === "fragment"
    ? ` of pixel ${lane.element}${perSample ? `, sample ${lane.sampleId}` : ""}`
    : ` of invocation ${lane.element}`;
}
