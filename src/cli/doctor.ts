import type { Command } from "commander";
import { page, plain, type Style } from "../report/style.js";
import { gap } from "../series/result.js";
import type { Diagnosis } from "../sources/git/doctor.js";
import type { GitSettings } from "../sources/git/settings.js";
import { notice } from "./checkout.js";
import { addToolOptions, settingsOver } from "./git-options.js";
import { examples } from "./options.js";
import type { Answer, Deliver } from "./session.js";

export function addDoctor(program: Command, deliver: Deliver): void {
  addToolOptions(program.command("doctor"))
    .summary("say what is missing for building Mesa")
    .description("Configure a commit as a preset would, and name the Debian package for each thing that is missing.")
    .argument("[commit]", "a commit, or a range or series.yaml that also chooses the preset (default: HEAD)")
    .option("--json", "print one JSON document")
    .addHelpText("after", examples("nirvet doctor", "nirvet doctor origin/main..HEAD", "nirvet doctor --preset radv"))
    .action(async (commit, options) => deliver("doctor", options, await doctor(commit, options)));
}

/** The commits and settings of a series.yaml, under those of the command line. */
async function targetOf(given: string | undefined, flags: GitSettings): Promise<[string | undefined, GitSettings]> {
  if (given === undefined || !/\.ya?ml$/i.test(given)) return [given, flags];
  const { readGitSeriesFile } = await import("../sources/git/series-file.js");
  const plan = await readGitSeriesFile(given);
  const settings = settingsOver(plan.settings, flags);
  return ["range" in plan.commits ? plan.commits.range : settings.base, settings];
}

async function doctor(given: string | undefined, flags: GitSettings): Promise<Answer> {
  const [commit, settings] = await targetOf(given, flags);
  const { checkUp } = await import("../sources/git/checkup.js");
  const { isMissing } = await import("../sources/git/doctor.js");
  const { results, isSure } = await checkUp(commit, settings, notice);
  const missing = results.filter(isMissing);
  return {
    json: { results },
    text: (style) => report(results, missing, isSure, style),
    changed: false,
    undecided: missing.map(({ name }) => gap("failed", `${name} is missing`)),
  };
}

function report(results: Diagnosis[], missing: Diagnosis[], isSure: boolean, { colours }: Style): string {
  const width = Math.max(...results.map(({ name }) => name.length));
  const line = ({ name, found, package: debian, advice, optional }: Diagnosis): string => {
    const state = found ? colours.green("ok      ") : optional ? colours.yellow("optional") : colours.red("missing ");
    const detail = found ?? [debian && `package ${debian}`, advice].filter(Boolean).join("; ");
    return `${state}  ${name.padEnd(width)}  ${plain(detail)}`;
  };
  const allThere = isSure ? "Everything is there." : "The usual tools are there.";
  const answer = missing.length > 0 ? `${missing.length} missing.` : allThere;
  const packages = [...new Set(missing.flatMap((it) => it.package ?? []))];
  return page([
    [colours.bold(isSure ? answer : `${answer} Run this in a Mesa checkout to be sure.`), ...results.map(line)],
    packages.length > 0 ? [`On Debian or Ubuntu: apt install ${packages.join(" ")}`] : [],
  ]);
}
