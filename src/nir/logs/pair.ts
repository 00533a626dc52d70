import type { LoggedShader } from "./follow.js";
import { subgroupSizesOf } from "./forks.js";
import type { Dump } from "./log.js";

/** One side is absent when the other log has no counterpart, or several equally likely ones. */
export interface ShaderPair {
  id: string;
  stage: string;
  before?: LoggedShader;
  after?: LoggedShader;
}

/** Mesa numbers programs and its own shaders as it creates them, so the number may shift between runs. */
const family = (dump: Dump): string | undefined => dump.name?.replace(/\d+$/, "");

/** What two dumps must share to be paired; `undefined` leaves a dump out. */
type Likeness = (dump: Dump) => unknown[] | undefined;

function groupBy(shaders: LoggedShader[], likeness: Likeness): Map<string, LoggedShader[]> {
  const groups = new Map<string, LoggedShader[]>();
  for (const shader of shaders) {
    const shared = likeness(shader.last);
    if (!shared) continue;
    const key = JSON.stringify([shader.stage, ...shared]);
    const group = groups.get(key);
    if (group) group.push(shader);
    else groups.set(key, [shader]);
  }
  return groups;
}

/**
 * Pairs the shaders of two logs within each stage. Shaders that are alike pair up in order, provided both logs have
 * equally many of them; if not, only those with equal text do.
 */
export function pairShaders(before: LoggedShader[], after: LoggedShader[]): ShaderPair[] {
  if (before.length === 1 && after.length === 1 && before[0].stage === after[0].stage) {
    return [{ id: before[0].id, stage: before[0].stage, before: before[0], after: after[0] }];
  }
  const partners = new Map<LoggedShader, LoggedShader>();
  const taken = new Set<LoggedShader>();
  const pairBy = (likeness: Likeness, evenIfUnequal = false): void => {
    const unpaired = before.filter((shader) => !partners.has(shader));
    const free = after.filter((shader) => !taken.has(shader));
    const candidates = groupBy(free, likeness);
    for (const [key, shaders] of groupBy(unpaired, likeness)) {
      const others = candidates.get(key) ?? [];
      if (others.length !== shaders.length && !evenIfUnequal) continue;
      others.slice(0, shaders.length).forEach((other, i) => {
        partners.set(shaders[i], other);
        taken.add(other);
      });
    }
  };

  // Two builds may choose different subgroup sizes to compile a shader at.
  const hasVariants = [...before, ...after].some(({ variantOf }) => variantOf);
  if (hasVariants)
    pairBy((dump) => (dump.hash === undefined ? undefined : [dump.hash, dump.name, subgroupSizesOf(dump)]));
  pairBy(({ hash, name }) => (hash === undefined ? undefined : [hash, name]));
  pairBy(({ hash }) => (hash === undefined ? undefined : [hash]));
  pairBy((dump) => [dump.text], true);
  const sources = (shaders: LoggedShader[]): Set<unknown> => new Set(shaders.map((shader) => shader.last.hash));
  const [older, newer] = [sources(before), sources(after)];
  // A source that both logs have is not the counterpart of another source.
  const isShared = ({ hash }: Dump): boolean => hash !== undefined && older.has(hash) && newer.has(hash);
  pairBy((dump) => (isShared(dump) ? undefined : [dump.name, dump.label]));
  pairBy((dump) => (isShared(dump) ? undefined : [family(dump)]));
  const only = (shaders: LoggedShader[], stage: string): boolean =>
    shaders.filter((it) => it.stage === stage).length === 1;
  pairBy(({ stage }) => (only(before, stage) && only(after, stage) ? [] : undefined));

  const pairs: ShaderPair[] = before.map((shader) => {
    const partner = partners.get(shader);
    return { id: shader.id, stage: shader.stage, before: shader, ...(partner && { after: partner }) };
  });
  const ids = new Set(before.map((shader) => shader.id));
  for (const shader of after) {
    if (taken.has(shader)) continue;
    pairs.push({ id: ids.has(shader.id) ? `${shader.id} (after)` : shader.id, stage: shader.stage, after: shader });
  }
  return pairs;
}
