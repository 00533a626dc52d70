import { digest } from "./cache.js";
import type { Capture, Capturer } from "./capture.js";
import type { Run } from "./command.js";
import type { CorpusFile } from "./corpus.js";
import type { Logs } from "./logs.js";
import type { Results } from "./results.js";

/** A whole pass log, and a digest of its shaders' last dumps. */
interface Whole {
  capture: Capture;
  ending: string;
}

/**
 * Spares the pass log of a file whose shaders end as they do in the base. The driver prints its own last dumps. If they
 * have come before, from a build whose pass log ended as the base's does, the base's log stands in. So the checker sees
 * only pass logs, and a driver's dumps are compared only with one another.
 */
export class LastDumps {
  /** The base's logs, for the files that have not changed since. Absent until the base is known. */
  private unchanged?: Map<CorpusFile, Whole>;
  /** Files with a shader that the driver does not print. */
  private readonly unprinted = new Set<CorpusFile>();

  constructor(
    /** The variables that have the driver print them. */
    private readonly variables: NodeJS.ProcessEnv,
    private readonly capturer: Capturer,
    private readonly logs: Logs,
    private readonly results: Results,
  ) {}

  /** The first captures are the base's. A file that changes is captured whole from then on, for blame. */
  async note(captures: Map<CorpusFile, Capture>): Promise<void> {
    const isBase = !this.unchanged;
    const unchanged = (this.unchanged ??= new Map());
    for (const [file, capture] of captures) {
      const ending = await this.endingOf(capture);
      if (isBase && ending) unchanged.set(file, { capture, ending });
      else if (ending !== unchanged.get(file)?.ending) unchanged.delete(file);
    }
  }

  /** The base's capture, if an earlier run found that it stands in for this one. */
  async recall(origin: string, file: CorpusFile): Promise<Capture | undefined> {
    const base = this.unchanged?.get(file);
    return base && (await this.results.ending(origin, file)) === base.ending ? base.capture : undefined;
  }

  /** Captures the file with the build that `origins` name. `whole` takes and keeps its pass log. */
  async capture(origins: string[], file: CorpusFile, run: Run, whole: () => Promise<Capture>): Promise<Capture> {
    const { capturer, results } = this;
    const base = this.unchanged?.get(file);
    const isWorthTrying = (base || !this.unchanged) && !this.unprinted.has(file);
    const brief = isWorthTrying ? await capturer.captureWith(this.variables, file, run) : undefined;
    const printed = brief && "log" in brief ? digest(await this.logs.fingerprints(brief.log)) : undefined;
    if (base && printed && (await results.ending(printed, file)) === base.ending) {
      for (const origin of origins) await results.addEnding(origin, file, base.ending);
      return base.capture;
    }

    const capture = await whole();
    const ending = await this.endingOf(capture);
    if (!brief || !ending) return capture;
    if (printed && (await this.printsAll(brief, capture))) await results.addEnding(printed, file, ending);
    else this.unprinted.add(file);
    return capture;
  }

  private async endingOf(capture: Capture): Promise<string | undefined> {
    return "log" in capture ? digest((await this.logs.fingerprints(capture.log)).map(({ last }) => last)) : undefined;
  }

  /** A driver prints only what it compiles, and it need not compile a shader that is never drawn with. */
  private async printsAll(brief: Capture, whole: Capture): Promise<boolean> {
    const sourcesOf = async (capture: Capture): Promise<string[]> => {
      const shaders = "log" in capture ? await this.logs.shaders(capture.log) : [];
      return (shaders ?? []).map(({ stage, last }) => `${stage} ${last.hash}`);
    };
    const printed = new Set(await sourcesOf(brief));
    return (await sourcesOf(whole)).every((source) => printed.has(source));
  }
}
