import { InputError } from "../nir/tree/input-error.js";

export interface Numbering {
  version: number;
  /** From `[PATCH 3/7]`. */
  place?: { number: number; of: number };
}

export interface Posted extends Numbering {
  title: string;
  file: string;
  /** Where its message starts. */
  line?: number;
}

/** Reads a subject's tags, such as `[PATCH v2 3/7]`. */
export function numberingOf(tags: string): Numbering {
  const [, number, of] = /(\d+)\/(\d+)/.exec(tags) ?? [];
  return {
    version: Number(/(?:\b|PATCH)v(\d+)/i.exec(tags)?.[1] ?? 1),
    place: number === undefined ? undefined : { number: Number(number), of: Number(of) },
  };
}

/** The patches that count, in order. One sent again alone, as `[PATCH v2 2/3]`, replaces only its namesake. */
export function latestSeries<Patch extends Posted>(found: Patch[], source: string): Patch[] {
  const newestFirst = found.toReversed().sort((a, b) => b.version - a.version);
  const numbered = newestFirst.find(({ place }) => place);
  if (!numbered) {
    const latest = found.map(({ title }) => newestFirst.find((patch) => patch.title === title)!.version);
    return found.filter((patch, i) => patch.version === latest[i]);
  }

  const { of } = numbered.place!;
  const patches: Patch[] = [];
  for (let number = 1; number <= of; number++) {
    const [patch, ...older] = newestFirst.filter(({ place }) => place?.of === of && place.number === number);
    if (!patch) throw new InputError(`patch ${number}/${of} of version ${numbered.version} is missing`, source);
    const rival = older.find((other) => other.version === patch.version && other.title !== patch.title);
    if (rival) throw new InputError(`"${rival.title}" and "${patch.title}" are both patch ${number}/${of}`, source);
    const resent = newestFirst.find((it) => !it.place && it.title === patch.title && it.version > patch.version);
    patches.push(resent ?? patch);
  }
  // Dropping one silently would clear a series that was not checked.
  const { version } = newestFirst[0];
  const stray = found.find((patch) => patch.version === version && !patches.some(({ title }) => title === patch.title));
  if (stray) throw new InputError(`"${stray.title}" is not one of the series' ${of} patches`, stray.file, stray.line);
  return patches;
}
