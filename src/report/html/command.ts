import { quote } from "shell-quote";
import { ARROW, type Report, type Reported } from "../report.js";
import { plain } from "../style.js";

/** The shell command that checks one shader again. The page adds the step. It is absent if it is unsafe to paste. */
export function commandFor(report: Report, flags: string[], { source, shader }: Reported): string | undefined {
  const inputs = source === undefined ? report.sources[0].name.split(ARROW) : [source];
  if (inputs.length > 2) return undefined;
  const command = quote(["nirvet", report.command, ...inputs, ...flags, "--shader", shader]);
  return plain(command) === command ? command : undefined;
}
