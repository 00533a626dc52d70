import type { Dispatch } from "../core/program.js";
import { cellId } from "../core/resources.js";
import { CHOICES, commonDispatch } from "../execute/launch.js";
import { idOf, type Pins } from "../execute/world.js";
import type { Chain } from "../search/chain.js";
import type { Difference } from "../search/compare.js";
import type { Witness } from "../search/tester.js";
import { plainest, plainWorld, type GivenWorld } from "./given.js";
import { offerInHalves } from "./in-halves.js";
import { inputsOf, type Input } from "./inputs.js";
import { bitsIn, otherValues, simplerChoices, simplerValues } from "./simpler.js";

/** Counted in runs and operations, never in time, so that a counterexample does not depend on the machine. */
const MAX_RUNS = 1500;
const MAX_COST = 4_000_000;
/** The rest is kept for telling which inputs matter. */
const SHARE_FOR_VALUES = 0.75;
const ROUNDS = 3;

type Changes = [id: string, bits: number][];

const setTo = (input: Input, bits: bigint): Changes =>
  input.map((cell, i) => [idOf(cell), Number(BigInt.asUintN(32, bits >> BigInt(32 * i)))]);

const isPlain = (input: Input): boolean => input.every((cell) => cell.bits === plainest(cell));

/** What differs, whichever lane it is in. */
export function subjectOf({ word, observable }: Difference): string {
  if (!word) return observable.replace(/ of .*/, "");
  const { space, keys, address } = word.location;
  return space.describe(keys, address);
}

/** Makes a witness's inputs plainer for as long as its tester finds the same difference, and believes it as much. */
export class Shrinker {
  world: GivenWorld;
  difference: Difference;
  readonly dispatch: Dispatch;
  private readonly isFirm: boolean;
  private runs = 0;
  private cost = 0;

  constructor(private readonly witness: Witness) {
    const { world, difference, stages, tester } = witness;
    this.dispatch = commonDispatch([stages[stages.length - 1].before, stages[stages.length - 1].after]);
    this.isFirm = tester.doubtful !== witness;
    this.world = plainWorld(world.seed, new Map(world.cells.map((cell) => [idOf(cell), cell.bits])));
    this.difference = this.differenceIn(this.world) ?? difference;
  }

  get pins(): Pins {
    return new Map(this.world.cells.map((cell) => [idOf(cell), cell.bits]));
  }

  shrink(): this {
    const mayGoOn = (): boolean => this.hasSpentUnder(SHARE_FOR_VALUES);
    for (let round = 0, start; round < ROUNDS && start !== this.world; round++) {
      start = this.world;
      this.shrinkLaunch(mayGoOn);
      const reset = (some: Input[]): boolean => this.adopt(some.flat().map((cell) => [idOf(cell), plainest(cell)]));
      const needed = offerInHalves(
        this.values().filter((input) => !isPlain(input)),
        reset,
        mayGoOn,
      );
      for (const input of needed) simplerValues(input).some((bits) => mayGoOn() && this.adopt(setTo(input, bits)));
    }
    return this;
  }

  /** All but those that have their plainest value and, with others, leave both results as they are. */
  inputsThatMatter(): Input[] {
    const { before, after } = this.difference;
    const changesNothing = (some: Input[]): boolean =>
      [0, 1].every((i) => {
        // Neighbours get different values, so that changes do not cancel out.
        const changes = some.flatMap((input, n) => setTo(input, otherValues(input)[(i + n) % 2]));
        const found = this.differenceIn(this.worldWith(changes));
        return found?.before === before && found.after === after;
      });
    const plain = this.values().filter(isPlain);
    const kept = new Set(offerInHalves(plain, changesNothing, () => this.hasSpentUnder(1)).map(([cell]) => cell));
    return inputsOf(this.world).filter((input) => {
      const [cell] = input;
      if (!this.world.isChoice(cell)) return kept.has(cell) || !isPlain(input);
      if (cell.space.name === CHOICES.subgroupSize) return true;
      return cell.bits !== (simplerChoices({ ...cell, bits: 2 ** 31 }, this.dispatch)[0] ?? 0);
    });
  }

  differenceIn(world: GivenWorld, traced?: [Chain, Chain]): Difference | undefined {
    const { witness, doubtful, cost } = this.witness.tester.retry(world, traced);
    this.runs++;
    this.cost += cost;
    const [found, wanted] = [(witness ?? (this.isFirm ? undefined : doubtful))?.difference, this.witness.difference];
    const isAlike = found?.isUndefined === wanted.isUndefined && found?.hang === wanted.hang;
    return found && isAlike && subjectOf(found) === subjectOf(wanted) ? found : undefined;
  }

  private shrinkLaunch(mayGoOn: () => boolean): void {
    const done = new Set<string>();
    for (let cell; (cell = this.world.cells.find((it) => this.world.isChoice(it) && !done.has(it.space.name)));) {
      const [id, { name }] = [idOf(cell), cell.space];
      if (name === CHOICES.activeLanes && cell.bits !== 1) this.moveToFirstLane(id, cell.bits, mayGoOn);
      const present = this.world.cells.find((it) => idOf(it) === id) ?? cell;
      const candidates = simplerChoices(present, this.dispatch);
      if (!candidates.some((bits) => mayGoOn() && this.adopt([[id, bits]]))) done.add(name);
    }
  }

  /** Runs the first lane alone, on the inputs of another. */
  private moveToFirstLane(choice: string, active: number, mayGoOn: () => boolean): void {
    const inputsOfLane = (lane: number): Changes =>
      this.world.cells.flatMap(({ space, keys, address, element, bits }): Changes => {
        if (space.name === CHOICES.coverage(lane)) return [[cellId(CHOICES.coverage(0), [], 0), bits]];
        return element === lane ? [[cellId(space.name, keys, address, 0), bits]] : [];
      });
    const lanes = this.difference.lanes ? [this.difference.lanes[0].element] : bitsIn(active).slice(0, 4);
    lanes.some((lane) => mayGoOn() && this.adopt([...inputsOfLane(lane), [choice, 1]]));
  }

  private values(): Input[] {
    return inputsOf(this.world).filter(([cell]) => !this.world.isChoice(cell));
  }

  private worldWith(changes: Changes): GivenWorld {
    return plainWorld(this.world.seed, new Map([...this.pins, ...changes]));
  }

  private adopt(changes: Changes): boolean {
    const world = this.worldWith(changes);
    const difference = this.differenceIn(world);
    if (difference) [this.world, this.difference] = [world, difference];
    return difference !== undefined;
  }

  private hasSpentUnder(share: number): boolean {
    return this.runs < share * MAX_RUNS && this.cost < share * MAX_COST;
  }
}
