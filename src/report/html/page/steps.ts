import { fill, grouped, h, signed } from "./dom.js";
import { kindName, signOf, stepAt, type View } from "./view.js";

interface StepSummary {
  /** By kind. */
  tally: number[];
  change: number;
  helped: number;
  hurt: number;
}

export function summariseSteps({ matrix, kinds }: View): StepSummary[] {
  const summaries = matrix.steps.map(() => ({ tally: kinds.map(() => 0), change: 0, helped: 0, hurt: 0 }));
  for (const row of matrix.rows) {
    row.cells.forEach((kind, column) => {
      if (kind < 0) return;
      const [summary, change] = [summaries[stepAt(row, column)], row.changes[column] ?? 0];
      summary.tally[kind]++;
      summary.change += change;
      if (change < 0) summary.helped++;
      if (change > 0) summary.hurt++;
    });
  }
  return summaries;
}

/** A button for each commit or pass, with its verdicts and what it did to the count of instructions. */
export function listSteps(
  list: HTMLElement,
  view: View,
  summaries: StepSummary[],
  toggle: (step: number) => void,
): void {
  const buttons = view.matrix.steps.map(({ index, name }, step) => {
    const { tally, change, helped, hurt } = summaries[step];
    const verdicts = view.kinds.flatMap((kind, i) =>
      tally[i] > 0 && (kind.verdict !== "identical" || kind.status !== "preserved")
        ? h("span", { class: "tally", title: kindName(kind) }, signOf(kind), grouped(tally[i]), unseen(kindName(kind)))
        : [],
    );
    const button = h(
      "button",
      { type: "button" },
      view.matrix.kind === "commits" && h("span", { class: "index" }, index),
      h("span", { class: "subject", title: name }, name),
      verdicts,
      h("span", { class: "change", title: `helped: ${helped}, HURT: ${hurt}` }, helped + hurt > 0 && signed(change)),
    );
    button.addEventListener("click", () => toggle(step));
    return button;
  });
  fill(list, buttons);
  list.onkeydown = (event) => {
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    buttons[next]?.focus();
  };
}

function unseen(text: string): HTMLElement {
  return h("span", { class: "unseen" }, ` ${text} `);
}

/** Marks the chosen cell's step, and makes it the list's one stop for the Tab key. */
export function markStep(list: HTMLElement, view: View): void {
  const row = view.chosen;
  const current = row && view.kindAt(row, view.column) ? stepAt(row, view.column) : (view.filters.step ?? 0);
  const buttons = [...list.querySelectorAll("button")];
  buttons.forEach((button, step) => {
    button.tabIndex = step === current ? 0 : -1;
    button.classList.toggle("chosen", step === current);
    button.setAttribute("aria-pressed", String(step === view.filters.step));
  });
  const { offsetTop, offsetHeight } = buttons[current];
  const isInSight = offsetTop >= list.scrollTop && offsetTop + offsetHeight <= list.scrollTop + list.clientHeight;
  if (!isInSight) list.scrollTop = offsetTop - offsetHeight * Math.floor(list.clientHeight / offsetHeight / 2);
}
