import type { SourceRef } from "../report/report.js";
import type { Around } from "../series/around.js";
import type { Progress } from "../sources/git/settings.js";
import type { ReportOptions } from "./options.js";
import { progressOn, type Screen } from "./progress.js";

/** A run that ends sooner shows no progress. */
const PATIENCE_MS = 1500;

/** How far the checking is, on one line of a terminal: in comparisons, or in commits for a series. */
export class Meter {
  private readonly progress: Progress;
  private showFrom: number;
  private opened = 0;
  private done = 0;
  private total = 0;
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
    const total = kind === "commits" ? size : Math.ceil(size / this.shards);
    let done = 0;
    this.opened++;
    this.total += total;
    return async ({ after }, judge) => {
      const result = await judge();
      const reached = Math.min(total, kind === "commits" ? Math.max(done, result.step!.index) : done + 1);
      this.done += reached - done;
      done = reached;
      // Commits that are being built have a line of their own.
      const isBuilt = kind !== "passes" && (after?.kind !== "compiled" || after.passes);
      if (isBuilt || this.now() < this.showFrom) return result;
      this.isShown = true;
      // Sources that are not open yet are taken to be like the others.
      this.progress({
        phase: "checking",
        done: this.done,
        total: Math.round((this.total * this.sources) / this.opened),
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
