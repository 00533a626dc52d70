import type { Counterexample, NamedInput, Parting, TraceStep } from "../check/outcome.js";
import type { TracedLane } from "../explain/run.js";
import { indent, plain, screenful, type Style } from "./style.js";

const SIDES = ["before", "after"] as const;
const MARGIN = " ".repeat("before  ".length);

/** Each side's lines, under its name. */
function bySide(linesOf: (side: "before" | "after") => string[]): string[] {
  return indent(
    SIDES.flatMap((side) => linesOf(side).map((line, i) => (i ? MARGIN : side.padEnd(MARGIN.length)) + line)),
  );
}

export function inputLines(inputs: NamedInput[], style: Style): string[] {
  return screenful(inputs, 8, style, ({ name, bits, value }) => plain(`${name} = ${bits} (${value})`));
}

function stepLines({ text, line, operands, result }: TraceStep, { colours }: Style): string[] {
  return [
    colours.bold(plain(text)) + (line === undefined ? "" : `  (line ${line})`),
    ...indent(
      [...operands.map(({ name, value }) => `${name} = ${value}`), ...(result ? [`gives ${result}`] : [])].map(plain),
    ),
  ];
}

function partingLines(parting: Parting, style: Style): string[] {
  return [plain(parting.how), ...bySide((side) => (parting[side] ? stepLines(parting[side], style) : []))];
}

export function counterexampleLines(counterexample: Counterexample, style: Style): string[] {
  const { observable, inputs, seed, lane, path, parting } = counterexample;
  const samePath = path?.before === path?.after;
  return [
    plain(observable) + (lane ? `, in ${plain(lane)}` : ""),
    ...bySide((side) => [plain(counterexample[side])]),
    inputs.length > 0 ? `with these inputs (seed ${seed})` : `with no inputs that matter (seed ${seed})`,
    ...indent(inputLines(inputs, style)),
    ...(!path
      ? []
      : samePath
        ? [`through ${plain(path.before)}`]
        : ["through", ...bySide((side) => [plain(path[side])])]),
    ...(parting ? partingLines(parting, style) : []),
  ];
}

const MAX_TEXT_WIDTH = 56;

/** A line for each instruction that ran: its line in the file, its text and its result. */
export function traceLines(lanes: TracedLane[], style: Style): string[] {
  return screenful(lanes, 4, style, ({ lane, path, steps }) => {
    const widest = (widthOf: (step: TraceStep) => number): number =>
      steps.reduce((most, step) => Math.max(most, widthOf(step)), 0);
    const [margin, width] = [
      widest(({ line }) => String(line ?? "").length),
      Math.min(
        MAX_TEXT_WIDTH,
        widest(({ text }) => text.length),
      ),
    ];
    const show = ({ line, text, operands, result }: TraceStep): string => {
      const values = result ?? operands.map(({ name, value }) => `${name} = ${value}`).join(", ");
      return `${style.colours.dim(String(line ?? "").padStart(margin))}  ${plain(`${text.padEnd(width)}  ${values}`).trimEnd()}`;
    };
    return [plain(`trace of ${lane}, through ${path}`), ...indent(screenful(steps, 1000, style, show))];
  });
}
