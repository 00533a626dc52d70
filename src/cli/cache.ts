import type { Command } from "commander";
import { count, page, plain } from "../report/style.js";
import type { CacheSummary } from "../sources/git/cache.js";
import { cacheOption } from "./git-options.js";
import { examples } from "./options.js";
import type { Answer, Deliver } from "./session.js";

interface Options {
  cache?: string;
  keepBuilds?: boolean;
}

export function addCache(program: Command, deliver: Deliver): void {
  const cache = program
    .command("cache")
    .summary("show or clear cached builds and captures")
    .addHelpText("after", examples("nirvet cache", "nirvet cache clear --keep-builds"));
  const add = (command: Command, description: string): Command =>
    command.description(description).addOption(cacheOption()).option("--json", "print one JSON document");

  add(cache.command("show", { isDefault: true }), "Show where the cache is and what it holds.").action(
    async (options) => deliver("cache", options, await visit(options, false)),
  );
  add(cache.command("clear"), "Remove the captures and the build folders.")
    .option("--keep-builds", "remove the captures only")
    .action(async (options) => deliver("cache", options, await visit(options, true)));
}

async function visit(options: Options, clear: boolean): Promise<Answer> {
  const { Cache } = await import("../sources/git/cache.js");
  const cache = new Cache(options.cache);
  if (clear) await cache.clear(options);
  const summary = await cache.summary();
  const { work, ...rest } = summary;
  return { json: { results: work, ...rest }, text: () => page([lines(summary)]), changed: false, undecided: [] };
}

function lines({ folder, captures, work }: CacheSummary): string[] {
  const size = (bytes: number): string => `${(bytes / 1e6).toFixed(1).padStart(8)} MB`;
  return [
    folder,
    `${size(captures.bytes)}  ${count(captures.count, "capture")}`,
    ...work.map((it) => `${size(it.bytes)}  ${it.folder}${it.repo ? `: ${it.repo}, ${it.build}` : ""}`),
  ].map(plain);
}
