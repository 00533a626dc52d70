import type { Command } from "commander";
import { InputError } from "../nir/tree/input-error.js";
import { rulesReport } from "../report/rules.js";
import type { RuleResult } from "../rules/result.js";
import type { RuleFile } from "../rules/rule.js";
import { notice } from "./checkout.js";
import { addAnswerOptions, addEffortOptions, examples, type CheckingOptions } from "./options.js";
import type { Answer, Deliver } from "./session.js";

interface Options extends CheckingOptions {
  since?: string;
}

const MANY = 1000;

export function addRules(program: Command, deliver: Deliver): void {
  addEffortOptions(addAnswerOptions(program.command("rules")))
    .summary("prove or refute algebraic rules, with no build")
    .description("Check the rules in Mesa's algebraic files at every bit size. It runs their Python.")
    .argument("[file...]", "nir_opt_algebraic.py, or a driver's own algebraic file")
    .option("--since <commit>", "only the rules added or changed since then, uncommitted ones included")
    .option("--repo <folder>", "Mesa's checkout (default: the current folder)")
    .addHelpText(
      "after",
      examples("nirvet rules --since origin/main", "nirvet rules src/compiler/nir/nir_opt_algebraic.py"),
    )
    .action(async (files, options) => deliver("rules", options, await rules(files, options)));
}

async function ofFiles(names: string[], options: Options): Promise<RuleResult[]> {
  const [{ loadRules }, { checkRules }] = await Promise.all([import("../rules/load.js"), import("../rules/check.js")]);
  const files: RuleFile[] = [];
  for (const name of new Set(names)) {
    const file = await loadRules(name, { repo: options.repo });
    if (file.rules.length === 0)
      throw new InputError("it has no rules: it gives none to nir_algebraic.AlgebraicPass", name);
    files.push(file);
  }
  const count = files.reduce((sum, file) => sum + file.rules.length, 0);
  if (count > MANY && process.stderr.isTTY) notice(`checking ${count} rules, which takes a few minutes`);
  const results: RuleResult[] = [];
  for (const file of files) results.push(...(await checkRules(file, options)));
  return results;
}

async function rules(files: string[], options: Options): Promise<Answer> {
  const { since, repo = "." } = options;
  if (files.length > 0 === (since !== undefined)) throw new InputError("give either files of rules or --since COMMIT");
  const results =
    since === undefined
      ? await ofFiles(files, options)
      : await (await import("../sources/git/changed-rules.js")).checkRulesSince(since, repo, options);
  return {
    json: { results },
    text: (style) => rulesReport(results, style),
    changed: results.some(({ status }) => status === "unexpected"),
    undecided: results
      .filter(({ status }) => status === "undecided")
      .map(({ verdict, reason }) => ({ verdict, reason })),
  };
}
