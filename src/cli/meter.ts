import type { SourceRef } from "../report/report.js";
import type { Around } from "../series/around.js";
import type { Progress } from "../sources/git/settings.js";
import type { ReportOptions } from "./options.js";
import { progressOn, type Screen } from "./progress.js";

/** A run that ends sooner shows no progress. */
const PATIENCE_MS = 1500;

/** How far the checking is, on one line of a terminal: in comparisons or commits, or in sources if there are several. */
export class Meter {
  private readonly progress: Progress;
  private showFrom: number;
  private opened = 0;
  private sourcesDone = 0;
  private isShown = false;

  constructor(
    private readonly screen: Screen,
    private readonly sources: number,
    private readonly shards = 1,
    private readonly now = Date.now,
  ) {
    this.showFrom = now() + PATIENCE_MS;
    this.progress = progressOn(screen, () => 0, now);
  }

  around({ kind }: SourceRef, size: number): Around {
    const rank = this.opened++;
    const total = kind === "commits" ? size : Math.ceil(size / this.shards);
    let results = 0;
    return async ({ after }, judge) => {
      const result = await judge();
      const done = kind === "commits" ? result.step!.index : Math.min(++results, total || Infinity);
      this.sourcesDone = Math.max(this.sourcesDone, rank);
      // Commits that are being built have a line of their own.
      const isBuilt = kind !== "passes" && (after?.kind !== "compiled" || after.passes);
      if (isBuilt || this.now() < this.showFrom) return result;
      this.isShown = true;
      this.progress({
        phase: "checking",
        ...(this.sources > 1 ? { done: this.sourcesDone, total: this.sources } : { done, total }),
      });
      return result;
    };
  }

  /** Ends the display, even if work goes on, so that what is printed next has the line. */
  clear(): void {
    this.showFrom = Infinity;
    if (this.isShown) this.screen.write("\r\x1b[K");
  }
}

export function meterFor(
  { quiet, shard }: ReportOptions & { quiet?: boolean },
  sources: number,
  screen: Screen = process.stderr,
  env = process.env,
): Meter | undefined {
  const isWanted = screen.columns && !quiet && !env.NO_COLOR && env.TERM !== "dumb";
  return isWanted ? new Meter(screen, sources, shard?.count) : undefined;
}
