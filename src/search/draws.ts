/** *After* must draw the primitives of *before* in their order, and may leave out those that nothing would be seen of. */
import { RASTERISER } from "../core/draw.js";
import type { Contents, Value } from "../execute/lane.js";
import { Assembly, type Primitive } from "./assemble.js";
import { visibilityOf, type Visibility } from "./visibility.js";

/** The comparison of the rest of the run. */
export interface Judge {
  compared: number;
  skipped: number;
  readonly observed: Value[];
  /** Whether `compare` would find no difference. It notes nothing. */
  agrees(before: Contents, after: Contents): boolean;
  compare(before: Contents, after: Contents, owner: string): void;
  differ(observable: string, before: string, after: string): void;
}

export const hasDraw = (shared: Contents): boolean => shared.has(RASTERISER.name);

/** The rasteriser drops it, so a shader may send one where the hardware insists on a primitive. */
const isPlaceholder = ({ corners }: Primitive): boolean =>
  corners.every(({ position }) => Number.isNaN(position[0].value));

interface Alignment {
  /** For each primitive of *after* so far, the one of *before* that it stands for. */
  partners: number[];
  next: number;
}

/** The alignment that gets furthest. Several are kept, since one that is partly undefined may agree with any. */
function align(older: Visibility[], newer: number, agree: (was: number, is: number) => boolean): Alignment {
  const isDone = ({ next }: Alignment): boolean => !older.includes("visible", next);
  let open: Alignment[] = [{ partners: [], next: 0 }];
  for (let is = 0; is < newer; is++) {
    const longer: Alignment[] = [];
    let was = 0;
    for (const { partners, next } of open) {
      for (was = Math.max(was, next); was < older.length;) {
        if (older[was] !== "forbidden" && agree(was, is)) longer.push({ partners: [...partners, was], next: was + 1 });
        if (older[was++] === "visible") break;
      }
    }
    if (longer.length === 0) break;
    open = longer;
  }
  return open.find(isDone) ?? open[open.length - 1];
}

export function compareDraws(before: Contents, after: Contents, judge: Judge): void {
  const [was, is] = [new Assembly(before, false), new Assembly(after, true)];
  const { rasteriser } = was;
  const older = was.primitives(rasteriser.corners);
  if (!older) return void judge.skipped++;
  const exported = is.primitives(rasteriser.corners);
  const fault = is.fault ?? (exported ? undefined : "exports a primitive with a vertex that it has no room for");
  if (fault) return judge.differ("the workgroup's draw", "complete", `broken: the shader ${fault}`);

  const newer = exported!.filter((each) => !isPlaceholder(each));
  const visibilities = older.map(({ corners }) => visibilityOf(corners, rasteriser));
  const compare = ({ number, parts }: Primitive, other: Primitive): void =>
    parts.forEach((part, i) =>
      judge.compare(part, other.parts[i], `${i > 0 ? ` of corner ${i - 1}` : ""} of primitive ${number}`),
    );
  const agree = (i: number, j: number): boolean =>
    older[i].parts.every((part, k) => judge.agrees(part, newer[j].parts[k]));
  const { partners, next } = align(visibilities, newer.length, agree);
  partners.forEach((i, j) => compare(older[i], newer[j]));
  judge.observed.forEach((word, i) => (judge.observed[i] = was.originals.get(word) ?? is.originals.get(word) ?? word));
  for (const word of [...was.structure, ...is.structure]) judge.observed.push(word);
  judge.compared += visibilities.filter((each) => each === "invisible" || each === "forbidden").length;
  judge.skipped += visibilities.filter((each) => each === "uncertain").length;
  if (older.length === 0) judge.compared++;

  const missing = visibilities.indexOf("visible", next);
  const stray = partners.length < newer.length ? partners.length : undefined;
  const later = stray === undefined ? -1 : older.findIndex((_, i) => i >= next && agree(i, stray));
  if (later >= 0 && visibilities[later] === "forbidden")
    return judge.differ(`primitive ${older[later].number}`, "culled by a distance", "drawn");
  if (missing >= 0 && (stray === undefined || later >= 0))
    return judge.differ(`primitive ${older[missing].number}`, "visible", "not drawn");
  if (stray === undefined) return;
  // The one that it most likely stands for, which tells more than that it stands for none.
  const numbered = older.findIndex(({ number }, i) => i >= next && number === newer[stray].number);
  const likely = older[numbered >= 0 ? numbered : missing >= 0 ? missing : next];
  if (likely) compare(likely, newer[stray]);
  else judge.differ(`primitive ${newer[stray].number}`, "absent", "drawn");
}
