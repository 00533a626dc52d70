import type { Command } from "commander";
import { count, plain } from "../report/style.js";
import { gap } from "../series/result.js";
import { examples } from "./options.js";
import type { Answer, Deliver } from "./session.js";

interface Options {
  repo?: string;
  into?: string;
}

export function addImport(program: Command, deliver: Deliver): void {
  program
    .command("import")
    .summary("turn patches or commits into entries of a series")
    .description(
      "Turn patches or commits into entries of a series. A renamed intrinsic is modelled; any other commit is " +
        "marked unmodelled, and replays as unknown until you model it.",
    )
    .argument("<source...>", "a patch, an mbox or a folder of patches; with --repo, a commit or a range")
    .option("--repo <folder>", "read commits from this git repository")
    .option("--into <series>", "append to this series instead of printing the entries")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      examples("nirvet import 0001-rename.patch", "nirvet import --repo ~/mesa main..topic --into my-series"),
    )
    .action(async (sources, options) => deliver("import", options, await importAll(sources, options)));
}

async function importAll(sources: string[], { repo, into }: Options): Promise<Answer> {
  const { appendEntries, formatEntries, readEntries } = await import("../sources/modelled/import/index.js");
  const { entries, problems } = await readEntries(sources, repo);
  const added = into === undefined ? undefined : await appendEntries(into, entries);

  const text = (): string => {
    if (!added) return formatEntries(entries);
    const lines = entries.map((entry) => {
      const state = !added.includes(entry) ? "already there" : entry.unmodelled ? "unmodelled" : "a rename";
      return `${state.padEnd(13)}  ${entry.subject}`;
    });
    return `${[...lines, `Added ${count(added.length, "commit")} to ${into}.`].map(plain).join("\n")}\n`;
  };
  return {
    json: { results: entries.map((entry) => ({ ...entry, added: added?.includes(entry) })), problems },
    text,
    changed: false,
    undecided: problems.map((problem) => gap("malformed", problem)),
  };
}
