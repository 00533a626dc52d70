import type { Assumptions } from "../../core/assumptions.js";
import type { IntrinsicFlags } from "../../nir/spec/intrinsics/flags.js";
import type { Compiled, Failed, FailingFile, Revision } from "../../series/series.js";
import { programsOf } from "../../nir/logs/pipelines.js";
import { entryFor } from "../files.js";
import { passesIn } from "../pass-log.js";
import type { Built } from "./builder.js";
import type { CorpusFile } from "./corpus.js";
import type { Logs } from "./logs.js";
import { Roster } from "./roster.js";

/** Turns a commit's captures into a revision, whose ids are those of the revisions made before it. */
export class Revisions {
  private readonly rosters: Map<CorpusFile, Roster>;
  /** Known once the first revision has been made. */
  private failing?: Map<CorpusFile, FailingFile>;
  private readonly mended = new Set<CorpusFile>();

  constructor(
    corpus: CorpusFile[],
    private readonly logs: Logs,
    /** Whether files that fail in the first revision are left out, since no commit is to blame for them. */
    private readonly excusesBase: boolean,
    private readonly assume?: Assumptions,
  ) {
    this.rosters = new Map(corpus.map((file) => [file, new Roster(file.name)]));
  }

  failingAtBase(): FailingFile[] {
    return [...(this.failing?.values() ?? [])];
  }

  async of(built: Built, intrinsics?: IntrinsicFlags): Promise<Revision> {
    const shaders: Revision["shaders"] = new Map();
    const mended = new Set<string>();
    const isBase = this.excusesBase && !this.failing;
    this.failing ??= this.excusesBase ? excusable(built) : new Map();
    if (!("captures" in built)) {
      const failure = isBase ? built.reason.replace(/^the commit/, "the base") : built.reason;
      return { shaders, failure, cause: built.cause };
    }
    for (const [file, roster] of this.rosters) {
      const capture = built.captures.get(file)!;
      const isExcused = this.failing.has(file) && !this.mended.has(file);
      if ("log" in capture) {
        for (const [id, entry] of await this.entries(roster, capture.log, intrinsics)) {
          shaders.set(id, entry);
          if (isExcused) mended.add(id);
        }
        if (isExcused) this.mended.add(file);
      } else if (!isExcused) {
        for (const { id, stage } of roster.expected()) shaders.set(id, { kind: "failed", stage, ...capture.failure });
      }
    }
    return { shaders, mended };
  }

  private async entries(
    roster: Roster,
    log: string,
    intrinsics?: IntrinsicFlags,
  ): Promise<Map<string, Compiled | Failed>> {
    const { logs, assume } = this;
    const logged = await logs.shaders(log);
    if (!logged) throw new Error("the cache was cleared during the run");
    const pairs = [...roster.identify(logged)].map(([id, it]) => ({ id, stage: it.stage, before: it, after: it }));
    const programs = programsOf(pairs);
    const stages = new Map(pairs.map(({ id, after }) => [after.last, [id, entryFor(after.last) as Compiled] as const]));

    return new Map(
      pairs.map((pair): [string, Compiled | Failed] => {
        const entry = entryFor(pair.after.last);
        if (entry.kind === "failed") return [pair.id, entry];
        const { stages: dumps, isSeparable } = programs.get(pair) ?? {};
        const linked = dumps?.map(([dump]) => stages.get(dump)!);
        const passes = passesIn(() => logs.passes(log), pair.after.id);
        return [pair.id, { ...entry, assume, intrinsics, ...passes, isSeparable, program: linked && new Map(linked) }];
      }),
    );
  }
}

/** When every file fails, or the wrong Mesa ran, the fault is in the set-up, and the run must not pass. */
function excusable(built: Built): Map<CorpusFile, FailingFile> {
  const captures = "captures" in built ? [...built.captures] : [];
  const failing = captures.flatMap(([file, capture]) =>
    "failure" in capture ? [[file, { file: file.name, ...capture.failure }] as const] : [],
  );
  const isSetUp = failing.length < captures.length && failing.every(([, { cause }]) => cause.kind !== "wrong-mesa");
  return new Map(isSetUp ? failing.sort(([a], [b]) => (a.name < b.name ? -1 : 1)) : []);
}
