import { Random } from "../core/random.js";
import type { Pool } from "../execute/values.js";
import type { World } from "../execute/world.js";
import type { Trial } from "./examiner.js";
import { pull } from "./levers.js";
import type { Lead, Watch } from "./watch.js";

/** What a pursuit needs of the tester. */
export interface Pursuer {
  pool: Pool;
  random: Random;
  attempt(world: World): Trial;
  isDone(): boolean;
  /** The aim went further than before, so the search deserves more time. */
  onProgress(): void;
}

const RECIPES = 4;
/** The tries that the first blocker gets. Success earns more. */
const PATIENCE = 24;
/** Once a yield shows, it is given other operands so many times. */
const VARIATIONS = 5;

/** Climbs from `start` towards an input on which a yield is observed, by removing one blocker after another. */
export function pursue(watch: Watch, side: number, aim: number, start: World, tester: Pursuer): void {
  const { flow } = watch;
  const { pool, random } = tester;
  let best: { world: World; lead: Lead } | undefined;
  let trial: Trial | undefined;
  let recipes: number[] = [];
  flow.aim = aim;
  for (let tries = 0; tries < PATIENCE * (1 + recipes.length) && flow.pending[aim] && !tester.isDone(); tries++) {
    // Blockers come in series, so the choices that removed the last ones are made again first.
    const recipe = recipes[tries] ?? random.word();
    const choices = new Random(recipe);
    trial = tester.attempt(best ? best.world.with(pull(best.lead.pick(choices), pool, choices)) : start.with([]));
    const lead = trial.executions && flow.pending[aim] ? watch.lead() : undefined;
    if (!best && !lead) break;
    if (!lead || (best && lead.progress < best.lead.progress)) continue;
    if (best && lead.progress > best.lead.progress) {
      tries = -1;
      recipes = [recipe, ...recipes.filter((each) => each !== recipe)].slice(0, RECIPES);
      tester.onProgress();
    }
    best = { world: trial.world, lead };
  }
  flow.aim = undefined;
  if (flow.pending[aim] || !trial?.executions) return;

  const lane = trial.executions[side].lanes.find(({ helper }) => !helper);
  const levers = lane && watch.leversOf(aim, lane);
  for (let round = 0; levers?.cells.length && round < VARIATIONS && !tester.isDone(); round++)
    tester.attempt(trial.world.with(pull(levers, pool, random)));
}
