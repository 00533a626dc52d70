import { FLOAT_UPDATES, type AtomicOp } from "../nir/decode/indices.js";
import { CHAINED, doubtOfBits, FIRM, isUndefined, TINY, UNDEFINED, type Doubt } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Code, Noted, Operation, Place } from "../core/program.js";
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
  const values: number[] = [];
  for (let i = 0; i < keys.length; i++) values.push(bits[keys[i]] as number);
  return values;
}

function doubtOfPlace({ keys, address }: Place, { bits, doubts }: Lane): Doubt {
  let doubt = doubtOfBits(doubts[address], bits[address], 32);
  for (let i = 0; i < keys.length; i++) doubt += doubtOfBits(doubts[keys[i]], bits[keys[i]], 32);
  return doubt;
}

export function loadStep(
  { dst, place, annotations, hint = "bits" }: Of<"load">,
  { widths, constants }: Code,
  run: Running,
): LaneStep {
  const { space } = place;
  const width = widths[dst];
  // A driver's registers are the same in all subgroups, unless a scenario says otherwise.
  const isRegister = space.family === "driver" && space.kind === "input" && !space.perLane && place.keys.length === 0;
  const hasOwnValue = ({ subgroup, bits }: Lane): boolean =>
    isRegister && subgroup > 0 && run.memory.world.isPinned(space, [subgroup], bits[place.address] as number);
  const anyLoad: LaneStep = (lane) => {
    const address = lane.bits[place.address] as number;
    const keys = hasOwnValue(lane) ? [lane.subgroup] : keysOf(place, lane);
    const doubt = doubtOfPlace(place, lane);
    if (!space.perLane)
      run.journal?.push({ kind: "load", lane, space, keys, address, annotations, isAdrift: doubt !== FIRM });
    assign(lane, dst, run.memory.load(lane, space, keys, address, width, hint, "read"));
    if (doubt !== FIRM) lane.doubts[dst] = doubt + Math.abs(lane.doubts[dst]);
  };
  const isFixed = constants.has(place.address) && place.keys.every((key) => constants.has(key));
  const address = Number(constants.get(place.address));
  if (!isFixed || space.kind !== "input" || space.scalars || width !== 32 || address % 4 !== 0) return anyLoad;

  // Most loads are of a whole input word at a fixed place, whose site need be looked up only once.
  const keys = place.keys.map((key) => Number(constants.get(key)));
  let sites: Sites | undefined;
  let byLane: Site[] = [];
  return (lane) => {
    const { world, isRedirected } = run.memory;
    if (isRedirected || run.journal || hasOwnValue(lane)) return anyLoad(lane);
    if (world.sites !== sites) {
      sites = world.sites;
      byLane = [];
    }
    const element = space.perLane ? lane.element : 0;
    const site = (byLane[element] ??= sites.at(space, keys, address, element));
    const cell = world.readSite(site, space, keys, address, hint);
    lane.bits[dst] = cell.bits;
    lane.doubts[dst] = FIRM;
    lane.origins[dst] = originOf(cell);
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
