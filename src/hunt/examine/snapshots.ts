import { followDumps, type FollowedDump } from "../../nir/logs/follow.js";
import type { Dump } from "../../nir/logs/log.js";
import type { Program } from "../program/tree.js";

/** A dump, and the latest of every stage at that point. A stage that has printed none yet has its first. */
export interface Snapshot {
  step: FollowedDump;
  dumps: Dump[];
}

/** One for each dump of a log, or none if some stage has no whole dump. */
export function snapshotsOf({ stages }: Program, dumps: Dump[]): Snapshot[] {
  const steps = followDumps(dumps).filter(({ dump }) => !dump.damage && stages.some(({ kind }) => kind === dump.stage));
  let latest = stages.flatMap(({ kind }) => steps.find(({ dump }) => dump.stage === kind)?.dump ?? []);
  if (latest.length < stages.length) return [];
  return steps.map((step) => {
    latest = latest.map((dump) => (dump.stage === step.dump.stage ? step.dump : dump));
    return { step, dumps: latest };
  });
}
