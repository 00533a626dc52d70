import type { Verdict } from "../../../check/outcome.js";
import type { CellKind } from "../model.js";
import { h } from "./dom.js";

/** Each verdict has a sign as well as a colour. */
export const SIGNS: Record<Verdict, string> = {
  identical: "·",
  proved: "✓",
  tested: "t",
  inexact: "≈",
  differs: "≠",
  invalid: "!",
  unknown: "?",
};

const MEANINGS: [CellKind, string][] = [
  [{ verdict: "identical", status: "preserved" }, "The NIR is the same but for numbering and layout."],
  [
    { verdict: "proved", status: "preserved" },
    "On every input, after does only what before was allowed to do. A proof lets floats be regrouped as their flags allow, and takes memory to be sequentially consistent.",
  ],
  [
    { verdict: "tested", status: "preserved" },
    "No difference showed on inputs that reached every changed instruction. That is evidence, not proof.",
  ],
  [{ verdict: "inexact", status: "preserved" }, "As tested, but some results differ as NIR's float rules allow."],
  [
    { verdict: "differs", status: "unexpected" },
    "Both sides were run on the input shown, and defined behaviour differs.",
  ],
  [{ verdict: "invalid", status: "unexpected" }, "After breaks a rule of the IR or of its target that before kept."],
  [{ verdict: "unknown", status: "undecided" }, "nirvet could not decide, for the reason given. This is not a pass."],
  [
    { verdict: "differs", status: "as-declared" },
    "A square outline: the step declares that it changes or fixes the shader, and that holds. A fix is checked against the shader's source, and need not differ from its parent.",
  ],
  [{ verdict: "differs", status: "accepted" }, "A round outline: a known finding, which does not fail the run."],
];

export function kindName({ verdict, status }: CellKind): string {
  if (status === "as-declared") return `${verdict}, as declared`;
  if (status === "accepted") return `${verdict}, in the baseline`;
  const isOwnStatus = status !== "unexpected" || verdict === "differs" || verdict === "invalid";
  return isOwnStatus ? verdict : `${verdict}, not as declared`;
}

export function signOf({ verdict, status }: CellKind): HTMLElement {
  return h("span", { class: `sign ${verdict} ${status}`, "aria-hidden": true }, SIGNS[verdict]);
}

export function legend(): HTMLElement[] {
  return MEANINGS.flatMap(([kind, meaning]) => [
    h("dt", {}, signOf(kind), kindName(kind).replace(/^.*, /, "")),
    h("dd", {}, meaning),
  ]);
}
