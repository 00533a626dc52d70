import { Unsupported, type Pair, type Program } from "../core/program.js";
import { cellId, isByName, type Location } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import { interfaceChanges } from "../link/doubts.js";
import { LearnedBinding } from "../link/learned.js";
import { lowerPair } from "../link/pair.js";
import { InputError } from "../nir/tree/input-error.js";
import type { Shader } from "../nir/tree/types.js";
import type { Source } from "../search/source.js";
import { Tester } from "../search/tester.js";

const idOf = ({ space, keys, address }: Location): string => cellId(space.name, keys, address);

const liveSpaces = ({ footprint }: Program): string =>
  [...footprint.spaces]
    .flatMap(([name, { live }]) => (live.size > 0 ? [name] : []))
    .sort()
    .join();

function opaqueOperations({ body }: Program): Set<string> {
  const names = new Set<string>();
  forEachStmt(body, (stmt) => stmt.kind === "opaque" && names.add(stmt.space.name));
  return names;
}

/** The words of `build` and of the source that stand for each other, beyond equal ids. Undefined if they cannot be told. */
function relate(shader: Shader, build: Program, seed: number): { program: Program; pairs: Location[][] } | undefined {
  const pair = lowerPair(shader, build.source.shader, build.source.reading);
  if (liveSpaces(pair.after) !== liveSpaces(build)) return undefined;
  // An operation without a model may define what the source seems to leave undefined.
  const kept = opaqueOperations(pair.after);
  if ([...opaqueOperations(pair.before)].some((name) => !kept.has(name))) return undefined;
  const changes = interfaceChanges(pair, true);
  const agrees = (learned?: LearnedBinding): boolean => {
    const tester = new Tester([pair], changes, [new Set(), new Set()], seed, learned).explore();
    return tester.agrees && (learned !== undefined || !tester.dropped);
  };
  if (changes.doubts.size === 0 || agrees()) return { program: pair.before, pairs: [] };
  const learned = new LearnedBinding(pair, new Set([...changes.doubts.keys()].filter((family) => family !== "driver")));
  return agrees(learned) ? { program: pair.before, pairs: learned.pairs } : undefined;
}

function sourceFrom(shader: Shader, { before, after }: Pair, seed: number): Source | undefined {
  const [older, newer] = [relate(shader, before, seed), relate(shader, after, seed)];
  if (!older) return undefined;
  // One build may have stopped reading an input that the other still reads.
  const pairs = [...(newer?.pairs ?? []), ...older.pairs];
  const places = new Map(pairs.map(([from, to]) => [idOf(from), to]));
  const placed = new Set([...places.values()].map(idOf));
  const { program } = older;
  const has = (location: Location): boolean => {
    const { space, address } = location;
    const cells = program.footprint.spaces.get(space.name)?.present;
    const isOwn = cells && (space.kind === "memory" || isByName(space) || cells.has(`@${address}`) || cells.has("@*"));
    return placed.has(idOf(location)) || (Boolean(isOwn) && !places.has(idOf(location)));
  };
  return { program, has, relocate: places.size > 0 ? (location) => places.get(idOf(location)) ?? location : undefined };
}

/** The first of these dumps whose resources can be matched with the pair's. Linking may rule out the earliest. */
export function findSource(shaders: () => Shader[], pair: Pair, seed: number): Source | undefined {
  for (const shader of orNone(shaders) ?? []) {
    const source = shader.stage === pair.before.stage && orNone(() => sourceFrom(shader, pair, seed));
    if (source) return source;
  }
  return undefined;
}

function orNone<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof Unsupported || error instanceof InputError) return undefined;
    throw error;
  }
}
