import type { StepRef } from "../../../series/result.js";
import type { Detail } from "../model.js";
import { diffText } from "./diff.js";
import { actionButton, byId, fill, h } from "./dom.js";

/** A comment has room for only so much of a diff. */
const COMMENT_DIFF_LINES = 60;

/** A hash still selects its commit when others are added before it. */
export function stepArgument(step: StepRef, firstStep?: StepRef): string {
  if (firstStep) return `${firstStep.index}..${step.index}`;
  return /^[\da-f]{7,}$/.test(step.commit ?? "") ? step.commit!.slice(0, 12) : String(step.index);
}

/** The fence is longer than any run of backticks inside it. */
function fenced(language: string, lines: string[]): string {
  const text = lines.join("\n");
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `${fence}${language}\n${text}\n${fence}\n`;
}

function commentOn({ markdown, evidence = {} }: Detail, command?: string): string {
  const lines = diffText(evidence);
  const left = lines.splice(COMMENT_DIFF_LINES).length;
  return [
    markdown,
    lines.length > 0 && fenced("diff", left > 0 ? [...lines, `@@ and ${left} more`] : lines),
    command && `To reproduce it:\n\n${fenced("sh", [command])}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A page that is served over plain HTTP has no clipboard, so there the text is shown selected. */
async function copyOut(what: string, text: string): Promise<void> {
  const status = byId("copied");
  try {
    await navigator.clipboard.writeText(text);
    fill(status, `Copied the ${what}.`);
  } catch {
    const box = h("textarea", { readonly: "", "aria-label": what });
    box.value = text;
    fill(status, "The browser keeps the clipboard from this page. Copy this:", box);
    box.select();
  }
}

export function copyButtons(detail: Detail, command?: string): HTMLElement {
  const button = (label: string, what: string, text: () => string): HTMLElement =>
    actionButton(label, () => void copyOut(what, text()));
  const { markdown, evidence = {} } = detail;
  return h(
    "div",
    { class: "copy" },
    markdown && button("Copy for a merge request", "text", () => commentOn(detail, command)),
    command && button("Copy command", "command", () => command),
    Boolean(evidence.hunks?.length) &&
      button("Copy diff", "diff", () => `${["--- before", "+++ after", ...diffText(evidence)].join("\n")}\n`),
    h("span", { id: "copied", role: "status" }),
  );
}
