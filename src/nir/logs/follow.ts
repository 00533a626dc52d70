import { definedFunctions } from "../syntax/function-names.js";
import { MAX_OPEN_SHADERS } from "../syntax/limits.js";
import { Forks } from "./forks.js";
import { Lineage } from "./lineage.js";
import { detached, isFromPass, type Dump } from "./log.js";

/** One shader of a log, as far as it has been read. */
export interface LoggedShader {
  /** Unique in its log and fixed at the first dump: `GLSL3.frag`, or `shader.frag` and `shader-2.frag` without a name. */
  id: string;
  stage: string;
  last: Dump;
  /** The line of its first dump that has a name or a hash. */
  since?: number;
  /** A compilation unit without an entry point, which cannot run by itself. */
  library: boolean;
  /** The shader that it branched from, where a driver compiles one shader in several ways. */
  variantOf?: LoggedShader;
}

/** A dump's place in its log. */
export interface FollowedDump {
  dump: Dump;
  shader: LoggedShader;
  /** The dump to compare it with; absent for a shader's first. */
  previous?: Dump;
  /** The pass that made it, where the log tells. */
  pass?: string;
  /** The dump has no label, and `pass` is the latest name that had not yet printed one. */
  passInferred?: true;
  /** `previous` is an unlinked compilation unit, so linking happened in this step too. */
  linked?: true;
  /** Work on another stage came between the two dumps, so linking may have changed this one unseen. */
  afterGap?: true;
  /** Nothing but its header and content ties it to `previous`, as when another thread printed below its pass's name. */
  isDoubtful?: true;
  /** Why a dump without `previous` is compared with none, although an earlier one may be of the same shader. */
  detachedBy?: "restart" | "linking";
}

interface Track {
  shader: LoggedShader;
  lineage: Lineage;
  /** Recent passes that printed no dump. One that calls others prints its own after theirs. */
  silent: string[];
  forks: Forks;
}

/** A shader that has neither name nor hash yet. Linking copies it, perhaps into several programs. */
interface Unit {
  track: Track;
  dump: Dump;
  functions: string[];
  linked: boolean;
}

const EXTENSIONS = new Map([
  ["vertex", "vert"],
  ["tess_ctrl", "tesc"],
  ["tess_eval", "tese"],
  ["geometry", "geom"],
  ["fragment", "frag"],
  ["compute", "comp"],
]);
const MAX_SILENT = 8;

export const extensionOf = (stage: string): string => EXTENSIONS.get(stage) ?? stage;

const isAnonymous = (dump: Dump): boolean => dump.name === undefined && dump.hash === undefined;
/** No part holds a line feed. */
const keyOf = ({ stage, hash, name, label }: Pick<Dump, "stage" | "hash" | "name" | "label">): string =>
  `${stage}\n${hash}\n${name === undefined ? "" : `=${name}`}\n${label === undefined ? "" : `=${label}`}`;
/** Several functions may share a name, so each is numbered among its namesakes. */
function functionsOf(dump: Dump): string[] {
  const counts = new Map<string, number>();
  return definedFunctions(dump.text).map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return detached(`${count} ${name}`);
  });
}
const hasEntryPoint = (dump: Dump): boolean =>
  /^[ \t]*(?:decl_function .*\(entrypoint\)|impl main\s*\{)/m.test(dump.text);

/** A pass named three times without a dump: more optimisation loops ran dry than one shader accounts for. */
function hasIdled({ passes }: Dump): boolean {
  const counts = new Map<string, number>();
  return passes.some((pass) => counts.set(pass, (counts.get(pass) ?? 0) + 1).get(pass) === 3);
}

/** Assigns dumps to shaders, one at a time and in order. In doubt it starts a new shader. */
export class Follower {
  /** The least recently printed first. */
  private readonly tracks = new Map<string, Track>();
  private readonly units: Unit[] = [];
  private readonly idCounts = new Map<string, number>();
  private readonly ids = new Set<string>();
  /** What is left of the shaders that were dropped to save memory, with the first pass of each. */
  private readonly forgotten = new Map<string, Dump>();
  private hasForgottenUnits = false;
  private hasPasses = false;
  private latest: Track | undefined;

  add(dump: Dump): FollowedDump {
    const variant = this.variant(dump);
    const namesake = variant ? undefined : namesakeIn(this.tracks, dump);
    // Many passes print a dump that they left as it was. One copy serves, and is quick to compare.
    if (dump.text === namesake?.shader.last.text) dump.text = namesake.shader.last.text;
    const isUntied = namesake !== undefined && !this.isTied(dump, namesake);
    const continued = variant?.track ?? (isUntied && !this.hasPasses ? undefined : continuing(dump, namesake));
    const units = continued || isAnonymous(dump) || dump.damage ? undefined : this.unitsIn(dump);
    const unit = units && this.linkedUnit(dump, units);
    const previous = variant?.origin ?? continued?.shader.last ?? unit?.dump ?? this.forgottenBefore(dump);
    const isDoubtful = continued ? isUntied : unit?.functions.length === 1 && !dump.labelled;
    const detachedBy = previous || dump.damage ? undefined : this.whyDetached(dump, namesake, units);
    this.hasPasses ||= isFromPass(dump);
    if (continued && !variant) continued.forks.note(continued.shader.last, dump);
    const track = continued ?? (unit && !unit.linked ? unit.track : this.start(dump));
    if (unit) {
      unit.linked = true;
      track.lineage = new Lineage(dump);
    }

    const afterGap = previous !== undefined && !variant && (track !== this.latest || hasIdled(dump));
    const oldKey = keyOf(track.shader.last);
    if (this.tracks.get(oldKey) === track) this.tracks.delete(oldKey);
    const key = keyOf(dump);
    this.tracks.delete(key);
    this.tracks.set(key, track);
    if (this.tracks.size > MAX_OPEN_SHADERS) this.forgetOldest();
    track.shader.last = dump;
    this.latest = track;
    if (isAnonymous(dump)) this.noteUnit(track, dump);
    else track.shader.since ??= dump.line;
    return {
      dump,
      shader: track.shader,
      ...(previous && { previous }),
      ...passOf(track, dump),
      ...(unit && { linked: true }),
      ...(afterGap && { afterGap }),
      ...(isDoubtful && { isDoubtful }),
      ...(detachedBy && { detachedBy }),
    };
  }

  private forgetOldest(): void {
    const [[key, { shader, lineage }]] = this.tracks;
    this.tracks.delete(key);
    this.forgotten.set(key, { ...shader.last, text: "", passes: [lineage.firstPass ?? ""], damage: "forgotten" });
  }

  /** A stand-in for the dump that a pass was given, unless that pass starts the shader afresh. */
  private forgottenBefore(dump: Dump): Dump | undefined {
    const last = isFromPass(dump) && !namesakeIn(this.tracks, dump) ? namesakeIn(this.forgotten, dump) : undefined;
    return last?.passes[0] === dump.passes.at(-1) ? undefined : last;
  }

  private whyDetached(dump: Dump, namesake: Track | undefined, units: Unit[] | undefined): FollowedDump["detachedBy"] {
    if (units && this.hasPasses && (this.hasForgottenUnits || units.some(({ linked }) => !linked))) return "linking";
    const isFresh = dump.labelled && namesake?.lineage.firstPass === dump.passes.at(-1);
    return namesake && !isFresh ? "restart" : undefined;
  }

  /** A new shader, if `dump` starts another variant of the latest one. */
  private variant(dump: Dump): { track: Track; origin: Dump } | undefined {
    if (!this.latest || keyOf(this.latest.shader.last) !== keyOf(dump)) return undefined;
    const { shader, forks } = this.latest;
    const origin = forks.originOf(dump, shader.last);
    if (!origin) return undefined;
    const track = { ...this.start(dump), forks };
    track.shader.variantOf = shader.variantOf ?? shader;
    return { track, origin };
  }

  /** Whether the log's layout says that `dump` follows the track's last. Drivers print each variant whole, without pass names. */
  private isTied(dump: Dump, track: Track): boolean {
    const { last } = track.shader;
    if (dump.labelled || dump.damage || last.damage || dump.text === last.text) return true;
    const inPass = track.silent.length > 0 && dump.passes.length === 0;
    return track === this.latest && (dump.hash !== undefined || inPass);
  }

  /** The compilation units that `dump` may be linked from. Linking keeps their functions, one of them named by a hash. */
  private unitsIn(dump: Dump): Unit[] {
    const functions = new Set(functionsOf(dump));
    return this.units.filter(
      (unit) =>
        unit.dump.stage === dump.stage &&
        !unit.track.shader.library &&
        !unit.dump.damage &&
        unit.functions.every((name) => functions.has(name)),
    );
  }

  private linkedUnit(dump: Dump, contained: Unit[]): Unit | undefined {
    const recognised = contained.filter((unit) => unit.functions.length > 1);
    if (recognised.length > 0) {
      if (recognised.some((unit) => unit.dump.text !== recognised[0].dump.text)) return undefined;
      return recognised.find((unit) => !unit.linked) ?? recognised[0];
    }
    // With `main` alone to go by, there must be no other candidate.
    const [only, ...others] = contained.filter((unit) => !unit.linked);
    const mayFollow = only && others.length === 0 && (dump.labelled || (this.hasPasses && dump.hash !== undefined));
    return mayFollow && only.track.lineage.advance(dump) ? only : undefined;
  }

  private noteUnit(track: Track, dump: Dump): void {
    const state = { dump, functions: functionsOf(dump) };
    const unit = this.units.findLast((it) => it.track === track);
    if (unit) Object.assign(unit, state);
    else this.units.push({ track, linked: false, ...state });
    if (this.units.length > MAX_OPEN_SHADERS && !this.units.shift()!.linked) this.hasForgottenUnits = true;
    track.shader.library = !dump.damage && !hasEntryPoint(dump);
  }

  private start(dump: Dump): Track {
    const stem = (dump.label ?? dump.name ?? "").replace(/[^\w.+-]+/g, "_").slice(0, 60) || "shader";
    const extension = extensionOf(dump.stage);
    const plain = `${stem}.${extension}`;
    let count = this.idCounts.get(plain) ?? 1;
    let id = plain;
    while (this.ids.has(id)) id = `${stem}-${++count}.${extension}`;
    this.idCounts.set(plain, count);
    this.ids.add(id);
    const shader = { id, stage: dump.stage, last: dump, library: false };
    return { shader, lineage: new Lineage(dump), silent: [], forks: new Forks() };
  }
}

function namesakeIn<T>(shaders: Map<string, T>, dump: Dump): T | undefined {
  const unnamed = dump.hash === undefined ? undefined : keyOf({ stage: dump.stage, hash: dump.hash });
  // A shader that has just been linked is about to get its name, even if an older one has that name already.
  return (unnamed === undefined ? undefined : shaders.get(unnamed)) ?? shaders.get(keyOf(dump));
}

/** The track, if by its content `dump` is that shader's next state. */
function continuing(dump: Dump, track: Track | undefined): Track | undefined {
  if (!track) return undefined;
  const { last } = track.shader;
  if (dump.damage || last.damage) return dump.hash === undefined ? undefined : track;
  if (dump.name === undefined && bringsFunctions(dump, last)) return undefined;
  return track.lineage.advance(dump) ? track : undefined;
}

/** A function that was not there before means another compilation unit, or the same one linked again. */
function bringsFunctions(dump: Dump, last: Dump): boolean {
  const hasSeveral = dump.text.includes("\nimpl ", dump.text.indexOf("\nimpl ") + 1);
  if (!hasSeveral && !isAnonymous(dump)) return false;
  const known = new Set(functionsOf(last));
  return functionsOf(dump).some((name) => !known.has(name));
}

function passOf(track: Track, dump: Dump): Pick<FollowedDump, "pass" | "passInferred"> {
  if (dump.labelled) {
    track.silent = [...track.silent, ...dump.passes.slice(0, -1)].slice(-MAX_SILENT);
    return { pass: dump.passes[dump.passes.length - 1].replace(" (finished)", "") };
  }
  // Other output came between a name and its dump, or Mesa 25.0 left out the name of an outer pass.
  const pass =
    dump.passes.length > 0 && track.silent.length === 0 ? undefined : (dump.passes.at(-1) ?? track.silent.pop());
  return pass === undefined ? {} : { pass: pass.replace(" (finished)", ""), passInferred: true };
}

export function followDumps(dumps: Dump[]): FollowedDump[] {
  const follower = new Follower();
  return dumps.map((dump) => follower.add(dump));
}

/** Keeps each shader's last dump, and no other. */
export class LastDumps {
  private readonly follower = new Follower();
  private readonly seen = new Set<LoggedShader>();

  add(dumps: Iterable<Dump>): this {
    for (const dump of dumps) this.seen.add(this.follower.add(dump).shader);
    return this;
  }

  /** In order of first appearance. Libraries are left out unless there is nothing else. */
  shaders(): LoggedShader[] {
    const all = [...this.seen];
    const runnable = all.filter((shader) => !shader.library);
    return runnable.length > 0 ? runnable : all;
  }
}

export function lastDumps(dumps: Iterable<Dump>): LoggedShader[] {
  return new LastDumps().add(dumps).shaders();
}
