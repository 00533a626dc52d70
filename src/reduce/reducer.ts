import { implsOf } from "../nir/edit/rewrite.js";
import type { Shader } from "../nir/tree/types.js";
import { savedPins, type Saved } from "../explain/given.js";
import { poolOf, type Pool } from "../execute/values.js";
import { World } from "../execute/world.js";
import { offerInHalves } from "../explain/in-halves.js";
import type { Difference } from "../search/compare.js";
import { behavesAlike, Candidate, type Setup } from "./candidate.js";
import { edited, itemsOf, type Tag } from "./edits.js";
import { Moves, type Move, type Shaders } from "./moves.js";
import { tidied, usedVariables, without } from "./tidy.js";

/** Counted in instructions of the pairs tried, never in time, so that the result does not depend on the machine. */
const BUDGET = 600_000;
/** What one thorough test of an edited side costs, in those terms. */
const TEST_COST = 1500;
const SAMPLES = 30;
/** A pass that matches a pattern looks about this far up from the instruction that it rewrites. */
const PATTERN_DEPTH = 2;

/** What a move must keep, besides a valid pair that differs in the same observable on the witness. */
interface Demands {
  /** Both sides' values there. */
  values?: boolean;
  /** Agreement on the sampled inputs on which the pair agrees now. */
  agreement?: boolean;
  /** The behaviour of this side, on every input tried. */
  side?: 0 | 1;
}

/** Falls with every move that is worth making, so that reduction ends. */
function weightOf(shader: Shader): number {
  const declarations = [shader.variables, shader.functions, ...implsOf(shader).map(({ locals }) => locals)].flat();
  return itemsOf(shader).reduce(
    (sum, item) => sum + (item.kind === "const" ? 1 : item.kind === "alu" && item.op === "mov" ? 2 : 3),
    declarations.length,
  );
}

/** The word's name changes when a declaration goes, and its address does not. */
function placeOf({ word, observable }: Difference): string {
  return word
    ? `${word.location.space.name} ${word.location.keys} ${word.location.address}`
    : observable.replace(/ of .*/, "");
}

/**
 * Cuts a pair down without making up a difference. Deleting at will would soon leave one side empty, so an edit is
 * either made to both sides alike, or shown not to change the side that it is made to.
 */
export class Reducer {
  /** The pair after each pass that made it smaller, starting with the original. */
  readonly history: Shaders[];
  private spent = 0;
  private readonly pool: Pool;
  /** What is left alone: the cause, and whatever the pair needs in order to agree where it does. */
  private readonly kept: Set<Tag>;

  constructor(
    private current: Candidate,
    private difference: Difference,
    private readonly setup: Setup,
    cause: Tag[],
  ) {
    this.history = [current.shaders];
    this.pool = poolOf([current.programs.before, current.programs.after]);
    const moves = new Moves(current.shaders, []);
    this.kept = new Set([...moves.around(cause, PATTERN_DEPTH), ...moves.around(moves.overwriting(cause), 0)]);
  }

  get isExhausted(): boolean {
    return this.spent >= BUDGET;
  }

  reduce(): this {
    this.pass(() => [[]], { values: true });
    for (let start; start !== this.current && !this.isExhausted;) {
      start = this.current;
      for (const side of [0, 1] as const) this.pass((moves) => moves.outputs(side), { values: true, agreement: true });
      this.pass((moves) => moves.sharedEffects(), { agreement: true });
      this.pass((moves) => moves.sharedBranches(true), { values: true, agreement: true });
      this.pass((moves) => moves.sharedBranches(false), { values: true });
      this.pass((moves) => moves.sharedConstants(), { values: true });
      for (const index of [0, 1, 2]) this.pass((moves) => moves.sharedOperands(index), {});
      this.pass((moves) => [...moves.loneMoves(), ...moves.loneBranches()], { values: true });
      if (start !== this.current) continue;
      for (const side of [0, 1] as const) this.pass((moves) => moves.alone(side), { values: true, side });
    }
    this.dropDeclarations();
    return this;
  }

  /** Whether another counterexample, of a reduced pair, is in the observable that was to be kept. */
  isKeptBy(shaders: Shaders, saved: Saved): boolean {
    const found = Candidate.of(shaders, { ...this.setup, seed: saved.seed, pins: savedPins(saved) })?.onWitness();
    return found !== undefined && placeOf(found) === placeOf(this.difference);
  }

  private pass(propose: (moves: Moves) => Move[], demands: Demands): void {
    if (this.isExhausted) return;
    const start = this.current;
    const moves = propose(new Moves(start.shaders, start.record())).filter(
      (move) => !move.some(([tag]) => this.kept.has(tag)),
    );
    const samples = demands.agreement && moves.length > 0 ? this.agreeingSeeds() : [];
    const accept = (some: Move[]): boolean => {
      const edits = new Map(some.flat());
      const shaders = this.current.shaders.map((shader) => tidied(edited(shader, edits))) as Shaders;
      return this.adopt(shaders, demands, (candidate) => {
        const agrees = samples.every((seed) => candidate.agreesIn(new World(seed, this.pool)));
        if (!agrees && some.length === 1) for (const tag of edits.keys()) this.kept.add(tag);
        return agrees;
      });
    };
    offerInHalves(moves, accept, () => !this.isExhausted);
    if (this.current !== start) this.history.push(this.current.shaders);
  }

  private agreeingSeeds(): number[] {
    return [...Array(SAMPLES).keys()].filter((seed) => this.current.agreesIn(new World(seed, this.pool)));
  }

  /** A declaration that neither side uses may still say where the others are. */
  private dropDeclarations(): void {
    const { shaders } = this.current;
    const used = new Set(shaders.flatMap((shader) => [...usedVariables(shader)]));
    const unused = shaders.flatMap((shader) => [
      ...shader.variables.filter(
        ({ name, mode }) => !(mode === "shader_temp" ? usedVariables(shader) : used).has(name),
      ),
      ...implsOf(shader).flatMap(({ locals }) => locals),
    ]);
    const accept = (names: string[]): boolean =>
      this.adopt(
        this.current.shaders.map((shader) => {
          const own = usedVariables(shader);
          return without(shader, new Set(names.filter((name) => !own.has(name))));
        }) as Shaders,
        { values: true },
        (candidate) => candidate.onWitness()?.observable === this.difference.observable,
      );
    accept([]);
    const limit = this.spent + BUDGET / 10;
    offerInHalves([...new Set(unused.map(({ name }) => name))], accept, () => this.spent < limit);
    this.history.push(this.current.shaders);
  }

  private adopt(shaders: Shaders, { values, side }: Demands, isFaithful: (candidate: Candidate) => boolean): boolean {
    const weight = (pair: Shaders): number => weightOf(pair[0]) + weightOf(pair[1]);
    this.spent += itemsOf(this.current.shaders[0]).length + itemsOf(this.current.shaders[1]).length;
    const candidate = weight(shaders) < weight(this.current.shaders) ? Candidate.of(shaders, this.setup) : undefined;
    const [found, wanted] = [candidate?.onWitness(), this.difference];
    if (!candidate || !found || placeOf(found) !== placeOf(wanted) || found.isUndefined !== wanted.isUndefined)
      return false;
    if (values && (found.before !== wanted.before || found.after !== wanted.after)) return false;
    if (candidate.lostOutputs > this.current.lostOutputs || !isFaithful(candidate)) return false;
    if (side !== undefined) {
      this.spent += TEST_COST;
      if (!behavesAlike([this.current.shaders[side], shaders[side]], this.setup)) return false;
    }
    [this.current, this.difference] = [candidate, found];
    return true;
  }
}
