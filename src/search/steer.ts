import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import type { Pair } from "../core/program.js";
import { Random } from "../core/random.js";
import { cellId } from "../core/resources.js";
import type { Suggestion } from "../execute/lane.js";
import { CHOICES } from "../execute/launch.js";
import type { Cell } from "../execute/sites.js";
import { drawValue, STATE_LIMITS, STYLES, type Pool } from "../execute/values.js";
import type { Pins, World } from "../execute/world.js";

export type Changes = [id: string, bits: number][];

export function change(cell: Cell, bits: number, everyLane: boolean): Changes {
  const limits = STATE_LIMITS[cell.hint];
  if (
    (limits && (bits < limits[0] || bits > limits[1])) ||
    cell.hint === "bits" ||
    (cell.hint === "bool" && bits !== 0 && bits !== 0xffffffff)
  )
    return [];
  const changes: Changes = [[cell.site.id, bits]];
  return everyLane && cell.element !== undefined ? [...changes, [cell.site.laneless, bits]] : changes;
}

/** `nudge` moves the value by that many units in the last place, to land just beside the comparison. */
function follow({ origin, bits }: Suggestion, nudge: number, everyLane: boolean): Changes {
  const own = origin.widened ? floatBits(FORMATS[64].decode(bits), 32) : bits;
  if (typeof own === "number" && !origin.high) return change(origin.cell, (own + nudge) >>> 0, everyLane);
  const value = BigInt.asUintN(64, BigInt(own) + BigInt(nudge));
  const low = change(origin.cell, Number(value & 0xffffffffn), everyLane);
  return origin.high ? [...low, ...change(origin.high, Number(value >> 32n), everyLane)] : low;
}

/**
 * Makes the last few comparisons of a run come out equal, all at once. A shader that checks its result against an
 * expected one shows nothing until every component matches.
 */
export function satisfy(suggestions: Suggestion[], random: Random): Changes {
  const strong = suggestions.filter(({ weak }) => !weak);
  const chosen = strong.length && random.oneIn(2) ? strong : suggestions;
  const count = random.oneIn(2) ? chosen.length : random.pick([2, 3, 4, 5, 9, 17]);
  const changes: Changes = [];
  for (const suggestion of chosen.slice(-count)) for (const each of follow(suggestion, 0, false)) changes.push(each);
  return changes;
}

/** The solver does not compute floats, so it may pin a word of another texel than the run reads. This moves such pins. */
export function atKeysRead({ cells }: World, pins: Pins): Changes {
  const withoutKeys = (id: string): string => id.replace(/\[[\d,]*\](?=\+\d+$)/, "");
  const byWord = new Map([...pins].map(([id, bits]) => [withoutKeys(id), bits]));
  return cells.flatMap(({ keys, site: { id } }): Changes => {
    const bits = keys.length > 1 && !pins.has(id) ? byWord.get(withoutKeys(id)) : undefined;
    return bits === undefined ? [] : [[id, bits]];
  });
}

/** Lands on or beside one comparison, or failing that gives one input a new value. */
export function perturb(world: World, suggestions: Suggestion[], pool: Pool, random: Random): Changes {
  if (suggestions.length && !random.oneIn(3)) {
    const suggestion = random.pick(suggestions);
    const isFloat = suggestion.origin.cell.hint === "float";
    return follow(suggestion, random.pick([0, 1, -1]) * (isFloat && random.oneIn(2) ? 2 ** 20 : 1), random.oneIn(2));
  }
  if (world.cells.length === 0) return [];
  return redraw(random.pick(world.cells), pool, random);
}

export function redraw(cell: Cell, pool: Pool, random: Random): Changes {
  const value = drawValue(random, cell.hint, random.oneIn(4) ? "wild" : random.pick(STYLES), pool);
  return change(
    cell,
    typeof value === "number" ? value : Number(cell.address & 4 ? value >> 32n : value & 0xffffffffn),
    false,
  );
}

/** The world with the inputs that the shaders' scenarios ask for. The older shader has the last word. `again` is a seed for other ones. */
export function staged(world: World, { before, after }: Pair, again?: number): World {
  return [after, before].reduce((sofar, { footprint: { scenario } }) => {
    if (!scenario) return sofar;
    const { lanes, subgroupSize, words } = scenario(new Random(again ?? world.seed), again !== undefined);
    const pins: Changes = words.map(({ location: { space, keys, address }, lane, bits }) => [
      cellId(space.name, keys, address, lane),
      bits >>> 0,
    ]);
    pins.push(
      [cellId(CHOICES.activeLanes, [], 0), 2 ** Math.min(lanes, 32) - 1],
      [cellId(CHOICES.batch, [], 0), lanes],
    );
    if ([before, after].every(({ dispatch }) => dispatch.subgroupSizes.includes(subgroupSize)))
      pins.push([cellId(CHOICES.subgroupSize, [], 0), subgroupSize]);
    return sofar.with(pins);
  }, world);
}
