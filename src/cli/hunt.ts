import { availableParallelism } from "node:os";
import { InvalidArgumentError, Option, type Command } from "commander";
import { plainLines } from "../report/style.js";
import { judgeFor } from "../series/judge.js";
import { judgingOnce } from "../series/repeats.js";
import type { Plan } from "../sources/git/plan.js";
import { notice, withCheckoutFlags } from "./checkout.js";
import { declareOption, deliberatePasses, type DeclareOptions } from "./declare.js";
import { addGitOptions, givenSettings, worktreeOption } from "./git-options.js";
import { integer } from "./integer.js";
import { examples, type CommonOptions } from "./options.js";
import { progressOn } from "./progress.js";
import type { Answer, Deliver } from "./session.js";

interface HuntOptions extends CommonOptions, DeclareOptions {
  minutes: number;
  programs?: number;
  out: string;
  jobs: number;
}

/** The options for commits that mean something without a corpus. */
const SHARED_OPTIONS = [
  "repo",
  "preset",
  "chip",
  "meson",
  "cache",
  "build",
  "piglit",
  "timeout",
  "build-timeout",
  "quiet",
];
const PROGRESS_SECONDS = 60;

function minutes(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a number above 0, such as 30 or 0.5.");
}

export function addHunt(program: Command, deliver: Deliver): void {
  const command = program
    .command("hunt")
    .description("generate shaders, to find miscompiles in a build or to exercise a range")
    .argument("[range]", "look only for what these commits break (default: anything in HEAD)")
    .option("--minutes <n>", "search for this long, builds aside", minutes, 10)
    .option("--programs <n>", "generate no more than this", integer(1, 2 ** 32 - 1))
    .option("--seed <n>", "generate other programs", integer(0, 2 ** 32 - 1))
    .option("--out <folder>", "write the findings here", "nirvet-hunt")
    .addOption(
      new Option("-j, --jobs <n>", "runs of Mesa at a time")
        .argParser(integer(1, 1024))
        .default(availableParallelism(), "one per core"),
    )
    .option("--json", "print one JSON document")
    .option("--all", "print long lists in full")
    .addOption(worktreeOption())
    .addOption(declareOption())
    .addHelpText("after", examples("nirvet hunt --minutes 30", "nirvet hunt origin/main..HEAD"))
    .action(async (range, options) => deliver("hunt", options, await huntAnswer(range, options)));
  for (const option of addGitOptions(program.createCommand()).options) {
    if (SHARED_OPTIONS.includes(option.name())) command.addOption(option);
  }
}

async function huntAnswer(given: string | undefined, options: HuntOptions): Promise<Answer> {
  const [{ openBuilds }, { BrokenBuild, hunt, isConfirmed }, { headline }, { huntReport }] = await Promise.all([
    import("../hunt/drivers/builds.js"),
    import("../hunt/hunt.js"),
    import("../hunt/findings.js"),
    import("../report/hunt.js"),
  ]);
  const range = given ?? (options.worktree ? "HEAD..HEAD" : undefined);
  const commits: Plan["commits"] = range === undefined ? { before: "HEAD", after: "HEAD" } : { range };
  const tell = options.quiet ? () => {} : notice;
  const progress = options.quiet ? () => {} : progressOn(process.stderr, () => (range ? 2 : 1));
  const builds = await openBuilds({ commits, settings: givenSettings(options) }, progress, notice);
  const judge = await withCheckoutFlags(judgingOnce(judgeFor({ solver: false })), options);
  let shownAt = 0;
  try {
    const found = await hunt(builds, {
      isRange: range !== undefined,
      checker: { judge, deliberate: await deliberatePasses(options) },
      budget: { seconds: 60 * options.minutes, programs: options.programs },
      seed: options.seed ?? 0,
      jobs: options.jobs,
      folder: options.out,
      onFinding: (finding) => tell(`${headline(finding)}: ${finding.files[0]}`),
      onProgress({ programs, suspects }, { seconds }) {
        if (seconds - shownAt < PROGRESS_SECONDS) return;
        shownAt = seconds;
        tell(
          `${Math.round(seconds / 60)} of ${options.minutes} min: ${programs} programs, of which ${suspects} failed`,
        );
      },
    });
    const doubts = found.results.filter((it) => !isConfirmed(it, found.executes));
    const unexplained = found.notReduced + found.notRepeated > 0 ? [{ reason: "a failure was not explained" }] : [];
    return {
      json: { ...found },
      text: (style) => huntReport(found, style),
      changed: doubts.length < found.results.length,
      undecided: [...doubts.map(({ message }) => ({ reason: message })), ...unexplained],
      lacksExercise: found.reach?.kept === 0,
    };
  } catch (error) {
    if (!(error instanceof BrokenBuild)) throw error;
    const reason = error.message;
    return {
      json: { results: [], reason },
      text: () => `${plainLines(reason).join("\n")}\n`,
      changed: false,
      undecided: [{ reason }],
    };
  }
}
