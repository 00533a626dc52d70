import { FLOAT_UPDATES, type AtomicOp } from "../nir/decode/indices.js";
import { CHAINED, doubtOfBits, FIRM, isUndefined, TINY, UNDEFINED, type Doubt } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Code, Hint, Noted, Operation, Place, Reg } from "../core/program.js";
import type { Site, Sites } from "./sites.js";
import { assign, valueOf } from "./cross-lane.js";
import { combine, formula } from "./formula.js";
import { originOf, type Lane } from "./lane.js";
import type { LaneStep, Running } from "./running.js";

type Of<Kind> = Extract<Operation, { kind: Kind }> & Noted;

const COMMUTING_ATOMICS = new Set<AtomicOp>(["iadd", "isub", "imin", "umin", "imax", "umax", "iand", "ior", "ixor"]);

const NO_KEYS: number[] = [];

function keysOf({ keys }: Place, { bits }: Lane): number[] {
  if (keys.length === 0) return NO_KEYS;
  if (keys.length === 1) return [bits[keys[0]] as number];
  const values: number[] = [];
  for (let i = 0; i < keys.length; i++) values.push(bits[keys[i]] as number);
  return values;
}

function doubtOfPlace({ keys, address }: Place, { bits, doubts }: Lane): Doubt {
  let doubt = doubts[address] === FIRM ? FIRM : doubtOfBits(doubts[address], bits[address], 32);
  for (let i = 0; i < keys.length; i++)
    if (doubts[keys[i]] !== FIRM) doubt += doubtOfBits(doubts[keys[i]], bits[keys[i]], 32);
  return doubt;
}

/** Remembers where each lane's latest load of a whole input word was, since the next is nearly always there too. */
function inputStep(dst: Reg, place: Place, hint: Hint, run: Running): LaneStep {
  const { space } = place;
  let sites: Sites | undefined;
  let byLane: (Site | undefined)[] = [];
  return (lane) => {
    const { world } = run.memory;
    if (world.sites !== sites) {
      sites = world.sites;
      byLane = [];
    }
    const element = space.perLane ? lane.element : 0;
    let site = byLane[element];
    if (site === undefined || !isAt(site, place, lane))
      site = byLane[element] = sites.at(space, keysOf(place, lane), lane.bits[place.address] as number, element);
    const cell = world.readSite(site, space, hint);
    lane.bits[dst] = cell.bits;
    lane.doubts[dst] = FIRM;
    lane.origins[dst] = originOf(cell);
  };
}

function isAt(site: Site, { keys, address }: Place, { bits }: Lane): boolean {
  for (let i = 0; i < keys.length; i++) if (site.keys[i] !== bits[keys[i]]) return false;
  return site.address === bits[address];
}

export function loadStep(
  { dst, place, annotations, hint = "bits" }: Of<"load">,
  { widths }: Code,
  run: Running,
): LaneStep {
  const { space } = place;
  const width = widths[dst];
  // A driver's registers are the same in all subgroups, unless a scenario says otherwise.
  const isRegister = space.family === "driver" && space.kind === "input" && !space.perLane && place.keys.length === 0;
  const input = space.kind === "input" && !space.scalars && width === 32 ? inputStep(dst, place, hint, run) : undefined;
  const isShown = !space.perLane;
  return (lane) => {
    const { memory, journal } = run;
    const address = lane.bits[place.address] as number;
    const doubt = doubtOfPlace(place, lane);
    const hasOwnValue = isRegister && lane.subgroup > 0 && memory.world.isPinned(space, [lane.subgroup], address);
    const isPlain = input !== undefined && !hasOwnValue && !memory.isRedirected && (address & 3) === 0;
    const keys = hasOwnValue ? [lane.subgroup] : isPlain && !(isShown && journal) ? NO_KEYS : keysOf(place, lane);
    if (isShown) journal?.push({ kind: "load", lane, space, keys, address, annotations, isAdrift: doubt !== FIRM });
    if (isPlain) input(lane);
    else assign(lane, dst, memory.load(lane, space, keys, address, width, hint, "read"));
    if (doubt !== FIRM) lane.doubts[dst] = doubt + Math.abs(lane.doubts[dst]);
  };
}

export function storeStep({ place, value, annotations }: Of<"store">, width: number, run: Running): LaneStep {
  const { space } = place;
  const isShown = space.kind === "output" || !space.perLane;
  return (lane) => {
    if (lane.helper && space.kind === "memory") return;
    run.findings.relyOn(doubtOfPlace(place, lane));
    const address = lane.bits[place.address] as number;
    const keys = keysOf(place, lane);
    const stored = valueOf(lane, value);
    const isPinned = stored.doubt === FIRM || stored.doubt === CHAINED;
    if (annotations?.ignoresZeroSign && isPinned && width === 32 && FORMATS[32].decode(stored.bits) === 0)
      stored.doubt = TINY;
    if (isShown)
      run.journal?.push({
        kind: "store",
        lane,
        space,
        keys,
        address,
        annotations,
        bits: isUndefined(stored.doubt) ? undefined : stored.bits,
      });
    run.memory.store(lane, space, keys, address, width, stored, "write");
  };
}

export function atomicStep(stmt: Of<"atomic">, width: number, run: Running): LaneStep {
  const { dst, place, op, data, compare = data } = stmt;
  const update = formula(
    [width, width, width],
    (s, [old, operand, expected]) => [combine(s, op, old, operand, expected)],
    run,
  );
  const access = stmt.resultUsed || !COMMUTING_ATOMICS.has(op) ? "atomic" : "commutes";
  const hint = FLOAT_UPDATES.has(op) ? "float" : "int";
  return (lane) => {
    if (lane.helper) return assign(lane, dst, { bits: run.garbage(width), doubt: UNDEFINED, origin: undefined });
    run.findings.relyOn(doubtOfPlace(place, lane));
    const keys = keysOf(place, lane);
    const address = lane.bits[place.address] as number;
    run.journal?.push({ kind: "atomic", lane, space: place.space, keys, address, annotations: stmt.annotations });
    const old = run.memory.load(lane, place.space, keys, address, width, hint, access);
    const result = update(old, valueOf(lane, data), valueOf(lane, compare))[0];
    run.memory.store(lane, place.space, keys, address, width, result, access);
    assign(lane, dst, old);
  };
}
