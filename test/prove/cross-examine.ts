import { Unsupported, type Pair } from "../../src/core/program.js";
import { poolOf } from "../../src/execute/values.js";
import { World } from "../../src/execute/world.js";
import { interfaceChanges } from "../../src/link/doubts.js";
import { lowerPair } from "../../src/link/pair.js";
import type { Shader } from "../../src/nir/tree/types.js";
import { analyse, isPlainlyRefined, solve } from "../../src/prove/index.js";
import { Tester } from "../../src/search/tester.js";

const WORLDS = 24;
/** In operations of the executor. */
const MAX_COST = 60_000;

export interface Examination {
  proved: boolean;
  bySolver: boolean;
  /** Whether the executor had something defined to compare. */
  compared?: boolean;
  /** What the executor saw that the prover had ruled out. */
  contradiction?: string;
}

function execute(pair: Pair): Pick<Examination, "compared" | "contradiction"> {
  // An output that vanished is a difference here, though a verdict may put it down to linking.
  const changes = { ...interfaceChanges(pair), doubts: new Map(), isDropped: () => false };
  const tester = new Tester([pair], changes, [new Set(), new Set()], 0);
  const pool = poolOf([pair.before, pair.after]);
  let difference;
  for (let seed = 0, cost = 0; seed < WORLDS && cost < MAX_COST && !difference; seed++) {
    const found = tester.retry(new World(seed, pool));
    difference = found.witness?.difference;
    cost += found.cost;
  }
  const contradiction =
    difference && `${difference.observable} was ${difference.before} and is now ${difference.after}`;
  return { compared: tester.informative > 0, contradiction };
}

async function examine(pair: Pair, useSolver: boolean): Promise<Examination> {
  const analysis = analyse(pair);
  analysis.proved ||= isPlainlyRefined(pair);
  const bySolver = !analysis.proved && useSolver && (await solve(pair, analysis)).kind === "proved";
  if (!analysis.proved && !bySolver) return { proved: false, bySolver };

  return { proved: true, bySolver, ...execute(pair) };
}

/** Lets the executor try to refute what the prover claims. Undefined if the machine has no meaning for the pair. */
export async function crossExamine(
  before: Shader,
  after: Shader,
  useSolver: boolean,
): Promise<Examination | undefined> {
  try {
    return await examine(lowerPair(before, after), useSolver);
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** What the executor finds, whatever the prover says. Nothing, if the machine has no meaning for the pair. */
export function differenceBetween(before: Shader, after: Shader): string | undefined {
  try {
    return execute(lowerPair(before, after)).contradiction;
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
