import type { Command } from "commander";
import { page, plain, type Style } from "../report/style.js";
import { gap } from "../series/result.js";
import type { Diagnosis } from "../sources/git/doctor.js";
import type { GitSettings } from "../sources/git/settings.js";
import { addToolOptions } from "./git-options.js";
import { examples } from "./options.js";
import type { Answer, Deliver } from "./session.js";

export function addDoctor(program: Command, deliver: Deliver): void {
  addToolOptions(program.command("doctor"))
    .summary("say what is missing for building Mesa")
    .description("Look for what a preset needs, and name the Debian package for each thing that is missing.")
    .option("--json", "print one JSON document")
    .addHelpText("after", examples("nirvet doctor", "nirvet doctor --preset r600 --shader-db ~/shader-db"))
    .action(async (options) => deliver("doctor", options, await doctor(options)));
}

async function doctor(settings: GitSettings): Promise<Answer> {
  const { diagnose, isMissing } = await import("../sources/git/doctor.js");
  const results = await diagnose(settings);
  const missing = results.filter(isMissing);
  return {
    json: { results },
    text: (style) => report(results, missing, style),
    changed: false,
    undecided: missing.map(({ name }) => gap("failed", `${name} is missing`)),
  };
}

function report(results: Diagnosis[], missing: Diagnosis[], { colours }: Style): string {
  const width = Math.max(...results.map(({ name }) => name.length));
  const line = ({ name, found, package: debian, advice, optional }: Diagnosis): string => {
    const state = found ? colours.green("ok      ") : optional ? colours.yellow("optional") : colours.red("missing ");
    const detail = found ?? [debian && `package ${debian}`, advice].filter(Boolean).join("; ");
    return `${state}  ${name.padEnd(width)}  ${plain(detail)}`;
  };
  const packages = [...new Set(missing.flatMap((it) => it.package ?? []))];
  return page([
    [colours.bold(missing.length > 0 ? `${missing.length} missing.` : "Everything is there."), ...results.map(line)],
    packages.length > 0 ? [`On Debian or Ubuntu: apt install ${packages.join(" ")}`] : [],
  ]);
}
