import type { FollowedDump } from "../nir/logs/follow.js";
import { selectsShader, type Selection } from "../series/selection.js";
import type { NotCompared } from "../series/series.js";
import { isStep } from "./pass-log.js";

const REASONS = {
  alone: "the only dump of its shader",
  restart: "taken for the start of another variant, and not compared with the earlier dump of that name",
  linking: "not compared with its compilation unit, which could not be told from the others",
};

/** Keeps account of the dumps of a log that no step leads to, unless they plainly start a shader that has steps. */
export class Ledger {
  private readonly entries = new Map<string, NotCompared>();

  constructor(private readonly selection: Selection) {}

  add(followed: FollowedDump): void {
    const { shader, dump, detachedBy } = followed;
    if (isStep(followed)) {
      if (this.entries.get(shader.id)?.reason === REASONS.alone) this.entries.delete(shader.id);
    } else if (selectsShader(this.selection, shader.id, shader.stage)) {
      this.entries.set(shader.id, { file: dump.file ?? "", line: dump.line, reason: REASONS[detachedBy ?? "alone"] });
    }
  }

  notCompared(): NotCompared[] | undefined {
    return this.entries.size > 0 ? [...this.entries.values()] : undefined;
  }
}
