import { createHash, type Hash } from "node:crypto";
import type { Around } from "../series/around.js";
import type { Entry } from "../series/compare.js";
import type { Report, Reported, SourceRef } from "./report.js";

/** Counted from 1, as GitLab's `CI_NODE_INDEX` is. */
export interface Shard {
  index: number;
  count: number;
}

/** What every shard of one run has in common. */
export interface Whole {
  version: string;
  options: Record<string, unknown>;
  /** A digest of every shader and step, other shards' too. */
  input: string;
  /** How many results all the shards have together. */
  results: number;
}

export interface ShardReport extends Report {
  /** `flags` are those of the commands in the HTML report. */
  shard: Shard & Whole & { flags?: string[] };
  /** `position` orders a source's results as one machine would. */
  results: (Reported & { position: number })[];
}

/** A shader's steps stay together, so that each dump is parsed once. Adding a shader moves no other. */
export function shardOf(names: string[], count: number): number {
  return 1 + (createHash("sha256").update(JSON.stringify(names)).digest().readUInt32BE() % count);
}

/** Each machine builds its own compiler, whose output need not repeat byte for byte, so that is not digested. */
function textOf(entry: Entry): string {
  return entry?.kind === "compiled" && !entry.passes ? entry.text : "";
}

/** Picks one shard's comparisons out of a run, and takes note of the rest. */
export class ShardPlan {
  private results = 0;
  private readonly shaders = new Map<string, { isOurs: boolean; digest: Hash }>();

  constructor(private readonly shard: Shard) {}

  around({ name, kind }: SourceRef): Around {
    let sequence = 0;
    return ({ id, before, after, steps }, judge) => {
      const key = JSON.stringify([name, id]);
      let shader = this.shaders.get(key);
      if (!shader) {
        // Only the shaders of logs need their source to tell them apart.
        const isOurs = shardOf(kind === "passes" ? [name, id] : [id], this.shard.count) === this.shard.index;
        this.shaders.set(key, (shader = { isOurs, digest: createHash("sha256").update(textOf(before)) }));
      }
      shader.digest.update(`\0${steps.at(-1)?.name}\0${steps.at(-1)?.commit}\0`);
      if (textOf(after) !== textOf(before)) shader.digest.update(textOf(after));
      this.results++;
      const position = kind === "passes" ? (after?.origin?.line ?? 0) : sequence++;
      return shader.isOurs ? judge().then((result) => ({ ...result, position })) : undefined;
    };
  }

  /** A source's snapshots are compared by one shard, since only a view of all of them shows which are obsolete. */
  takesSnapshotsOf(source: string): boolean {
    return shardOf([source], this.shard.count) === this.shard.index;
  }

  whole(): Pick<Whole, "input" | "results"> {
    const digest = createHash("sha256");
    for (const key of [...this.shaders.keys()].sort())
      digest.update(key).update(this.shaders.get(key)!.digest.digest());
    return { input: digest.digest("hex"), results: this.results };
  }
}
