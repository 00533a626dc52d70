import type { RunReport } from "../explain/run.js";
import type { Gap } from "../series/result.js";
import { inputLines, traceLines } from "./counterexample.js";
import { count, indent, page, plain, screenful, type Style } from "./style.js";

export interface Ran extends RunReport {
  shader: string;
  stage: string;
  file?: string;
  line?: number;
  gap?: Gap;
}

/** What a saved counterexample says of the two sides. */
export type Expected = Record<"observable" | "before" | "after", string>;

const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...indent(lines)] : []);

function runLines(ran: Ran, style: Style, expected?: Expected): string[] {
  const { shader, file, line, status, reason, inputs, effects, side, trace = [], truncated } = ran;
  const { bold, yellow } = style.colours;
  const isWanted = ({ name }: { name: string }): number => Number(name === expected?.observable);
  const effectLines = screenful(
    effects.toSorted((a, b) => isWanted(b) - isWanted(a)),
    12,
    style,
    ({ name, value, unwritten }) => plain(`${name} = ${value}${unwritten ? ", not written" : ""}`),
  );
  const body = [
    ...(status === "ran" ? [] : [`${yellow("unknown")}: ${plain(reason ?? "")}`]),
    ...section("inputs", inputLines(inputs, style)),
    ...traceLines(trace, style),
    ...(truncated ? ["The run went on for longer than a trace can hold."] : []),
    ...section("effects", effectLines),
  ];
  const place = file === undefined ? "" : ` (${plain(file)}:${line})`;
  const role = !expected ? "" : side ? `, the counterexample's ${side}` : ", neither side of the counterexample";
  return ["", bold(plain(shader)) + place + role, ...indent(body.length > 0 ? body : ["no inputs and no effects"])];
}

export function runReport(runs: Ran[], style: Style, expected?: Expected): string {
  const { bold, green, yellow } = style.colours;
  const ran = runs.filter(({ status }) => status === "ran").length;
  const stuckFirst = runs.toSorted((a, b) => Number(a.status === "ran") - Number(b.status === "ran"));
  const headline = `${ran} of ${count(runs.length, "shader")} ran.`;
  return page([
    [
      bold((ran === runs.length ? green : yellow)(headline)),
      ...screenful(stuckFirst, 4, style, (each) => runLines(each, style, expected)),
    ],
    expected
      ? [plain(`As saved, ${expected.observable} is ${expected.before} before and ${expected.after} after.`)]
      : [],
  ]);
}
