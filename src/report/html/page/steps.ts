import type { Step, StepOutcome } from "../model.js";
import { actionButton, counted, fill, grouped, h, signed } from "./dom.js";
import { stepAt } from "./search.js";
import type { View } from "./view.js";

/** What follows a count of one step, and of several. */
const OUTCOME_WORDS: Record<StepOutcome, [one: string, several?: string]> = {
  changes: ["changes behaviour", "change behaviour"],
  invalid: ["makes invalid NIR", "make invalid NIR"],
  "wrong-rule": ["has a wrong rule", "have a wrong rule"],
  "not-as-declared": ["not as declared"],
  undecided: ["undecided"],
  "not-exercised": ["not exercised"],
  accepted: ["in the baseline"],
  "changes-as-declared": ["changes as declared", "change as declared"],
  fixes: ["fixes", "fix"],
  preserves: ["preserves behaviour", "preserve behaviour"],
  spanned: ["not checked alone"],
};

/** Such as `14 commits: 1 changes behaviour, 13 preserve behaviour`. Each counts under its most urgent outcome. */
export function stepsTitle({ matrix: { kind, steps } }: View, outcomes: StepOutcome[]): string {
  const counts = outcomes.flatMap((outcome) => {
    const n = steps.filter(({ clauses }) => clauses[0].outcome === outcome).length;
    const [one, several = one] = OUTCOME_WORDS[outcome];
    return n > 0 ? `${grouped(n)}\u00a0${n === 1 ? one : several}` : [];
  });
  const all =
    kind === "passes" && steps.length > 1
      ? `${grouped(steps.length)} passes`
      : counted(steps.length, kind === "passes" ? "pass" : "commit");
  return `${all}: ${counts.join(", ")}`;
}

interface Effect {
  change: number;
  helped: number;
  hurt: number;
}

function effectsOf({ matrix }: View): Effect[] {
  const effects = matrix.steps.map(() => ({ change: 0, helped: 0, hurt: 0 }));
  for (const row of matrix.rows) {
    row.changes.forEach((change, column) => {
      if (!change) return;
      const effect = effects[stepAt(row, column)];
      effect.change += change;
      effect[change < 0 ? "helped" : "hurt"]++;
    });
  }
  return effects;
}

function stepWords({ clauses }: Step): HTMLElement {
  const parts = clauses.flatMap(({ outcome, text }, i) => [i > 0 && "; ", h("span", { class: outcome }, text)]);
  return h("span", { class: "words" }, parts);
}

/** A button for each commit or pass, which says what it does to behaviour and to the count of instructions. */
export function listSteps(list: HTMLElement, view: View, choose: (step: number) => void): void {
  const effects = effectsOf(view);
  const buttons = view.matrix.steps.map((step, i) => {
    const { change, helped, hurt } = effects[i];
    const label = [
      h("span", { class: "index" }, view.matrix.kind === "commits" && step.index),
      h("span", { class: "subject" }, step.name),
      h("code", {}, step.commit?.slice(0, 12)),
      stepWords(step),
      h(
        "span",
        { class: "change", title: `helped: ${helped}, HURT: ${hurt}` },
        helped + hurt > 0 && `${signed(change)} instrs`,
      ),
    ];
    return actionButton(label, () => choose(i), { "data-outcome": step.clauses[0].outcome });
  });
  fill(list, buttons);
  list.onkeydown = (event) => {
    const shown = buttons.filter(({ hidden }) => !hidden);
    const at = shown.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: shown.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    shown[next]?.focus();
  };
}

/** Hides the steps that the search rules out, and makes the chosen cell's the list's one stop for the Tab key. */
export function markStep(list: HTMLElement, view: View): void {
  const { chosen, column, filters, foundSteps } = view;
  const current = chosen && view.kindAt(chosen, column) ? stepAt(chosen, column) : filters.step;
  const buttons = [...list.querySelectorAll("button")];
  const isShown = (step: number): boolean => foundSteps.has(step) || step === current;
  const stop = current ?? buttons.findIndex((_, step) => isShown(step));
  buttons.forEach((button, step) => {
    button.hidden = !isShown(step);
    button.tabIndex = step === stop ? 0 : -1;
    button.classList.toggle("chosen", step === current);
    button.setAttribute("aria-pressed", String(step === filters.step));
  });
  if (current === undefined) return;
  const { offsetTop, offsetHeight } = buttons[current];
  const isInSight = offsetTop >= list.scrollTop && offsetTop + offsetHeight <= list.scrollTop + list.clientHeight;
  if (!isInSight) list.scrollTop = offsetTop - (list.clientHeight - offsetHeight) / 2;
}
