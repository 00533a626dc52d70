import path from "node:path";
import { isNarrowed, selectedSteps, selectsShader, type Selection } from "./selection.js";
import type { Compiled, Failed, Series } from "./series.js";
import * as files from "./snapshot-files.js";

/** A shader at a revision where it has a file, or should have one. */
export interface Slot {
  series: Series;
  id: string;
  index: number;
  current: Compiled;
  file: string;
  /** Whether the step changed its text, so that it should have a file. */
  due: boolean;
  /** The nearest file at or before this revision. */
  recorded?: { file: string; index: number };
}

/** Finds the slots, and the snapshots that belong to no shader or step. */
export class Survey {
  /** How the log is damaged, if it is. A lost dump shifts the names of the files after it. */
  damage?: string;
  private readonly existing: Set<string>;
  private readonly unclaimed: Set<string>;
  /** A narrowed or broken run has not seen everything, so it cannot say that a file belongs to nothing. */
  private sawEverything: boolean;

  constructor(
    private readonly root: string,
    existing: string[],
    private readonly selection: Selection,
  ) {
    [this.existing, this.unclaimed] = [new Set(existing), new Set(existing)];
    this.sawEverything = !isNarrowed(selection);
  }

  async slotsOf(window: Series[]): Promise<Slot[]> {
    const { existing, selection } = this;
    const slots: Slot[] = [];
    for (const series of window) {
      const names = files.revisionFileNames(series.steps);
      const base = selection.step?.length || series.resumesAt ? [] : [0];
      for (const index of [...base, ...selectedSteps(selection, series)]) {
        const older = index > 0 ? await series.revision(index - 1) : undefined;
        const revision = await series.revision(index);
        if (revision.failure !== undefined || series.failingAtBase?.().length) this.sawEverything = false;
        for (const [id, current] of revision.shaders) {
          const folder = path.join(this.root, files.shaderFolder(id));
          const file = path.join(folder, names[index]);
          this.unclaimed.delete(file);
          if (current.kind === "failed") this.noteFailure(current);
          if (current.kind === "failed" || !selectsShader(selection, id, current.stage)) continue;
          const before = older?.shaders.get(id);
          const due = before?.kind !== "compiled" || before.text !== current.text;
          if (!due && !existing.has(file)) continue;
          const at = names.findLastIndex((name, i) => i <= index && existing.has(path.join(folder, name)));
          const recorded = at < 0 ? undefined : { file: path.join(folder, names[at]), index: at };
          slots.push({ series, id, index, current, file, due, recorded });
        }
      }
    }
    return slots;
  }

  /** A log or a capture that breaks off may have had more shaders than it shows. */
  private noteFailure({ origin, cause, reason }: Failed): void {
    if (origin) this.damage ??= reason;
    if (origin || cause) this.sawEverything = false;
  }

  async strays(): Promise<string[]> {
    const strays: string[] = [];
    for (const file of this.sawEverything ? [...this.unclaimed].sort() : []) {
      if ((await files.readSnapshot(file)) !== undefined) strays.push(file);
    }
    return strays;
  }
}
