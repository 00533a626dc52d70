import type { Declared, StepRef } from "../../../series/result.js";
import type { Detail } from "../model.js";
import { copyButtons } from "./copy.js";
import { diffView } from "./diff.js";
import { grouped, h, signed, type Child } from "./dom.js";
import { pictureStrip } from "./pictures.js";
import { kindName, signOf } from "./verdicts.js";
import { witness } from "./witness.js";

function stepTitle({ index, name, commit }: StepRef): string {
  return `step ${index}, ${commit ? `${commit.slice(0, 12)} ` : ""}${name}`;
}

/** Everything about one result. The diff comes early, so that the changed lines are in sight. */
export function detailOf(shader: string, step: StepRef | undefined, detail?: Detail, command?: string): Child[] {
  if (!detail) return [h("h2", {}, shader), h("p", {}, "It has no result at this step.")];
  const { reason, counterexample, declared, firstStep, file, line, evidence = {} } = detail;
  const { before, after, hunks, pictures, trouble } = evidence;
  const where = step && (firstStep ? `from ${stepTitle(firstStep)} to ${stepTitle(step)}` : `at ${stepTitle(step)}`);
  const diff = hunks?.length && diffView(evidence, Boolean(counterexample ?? declared), counterexample?.parting);
  const facts = [
    before !== undefined &&
      after !== undefined &&
      `${grouped(before)} → ${grouped(after)} instructions (${signed(after - before)})`,
    diff && "after is numbered like before",
    diff && diff.querySelector(".parting") && "▶\u00a0marks where they part",
    file !== undefined && `${file}:${line}`,
  ];
  const cause = detail.cause?.kind ?? detail.gap ?? detail.obstacle;
  return [
    h("h2", {}, signOf(detail), ` ${shader} `, h("span", { class: "where" }, where)),
    h("p", { class: "reason" }, h("b", {}, kindName(detail), cause && ` (${cause})`), `: ${reason}`),
    declared && h("p", {}, h("b", {}, "declaration"), `: ${declared.judgement}`),
    ...(detail.remarks ?? []).map((remark) => h("p", {}, remark)),
    copyButtons(detail, command),
    h("p", { class: "facts" }, facts.filter(Boolean).join(" · ")),
    trouble && h("p", {}, `No diff: ${trouble}`),
    hunks && (diff || h("p", {}, "The aligned NIR is the same.")),
    counterexample && h("div", { class: "witness" }, witness(counterexample), pictures && pictureStrip(pictures)),
    declared && declaration(declared),
    command && h("p", {}, "To reproduce it: ", commandLine(command)),
  ];
}

/** A line may break between its words, but not after a flag's dashes. */
function commandLine(command: string): HTMLElement {
  const words = command.split(" ").flatMap((word, i) => [i > 0 && " ", h("span", {}, word)]);
  return h("code", { id: "command" }, words);
}

function declaration(declared: Declared): HTMLElement {
  const checks = (["before", "after", "neutral"] as const).map((side) => {
    const finding = declared[side];
    if (!finding) return undefined;
    const label = side === "neutral" ? "at the neutral value" : `${side}, against the source`;
    const text = `${label}: ${finding.verdict}: ${finding.reason}`;
    if (!finding.counterexample) return h("div", {}, text);
    // Its instructions are another pair's, and have other numbers than the diff's.
    const values = witness({ ...finding.counterexample, parting: undefined, path: undefined });
    return h("details", {}, h("summary", {}, text), h("div", { class: "witness" }, values));
  });
  const claim = `Declared to ${declared.kind === "fixes" ? "fix" : "change"}: ${declared.reason.trim()}`;
  return h("div", { class: "declared" }, h("div", {}, claim), checks);
}
