import { Inquiry } from "../check/inquiry.js";
import type { CheckOptions } from "../check/outcome.js";
import { Unsupported } from "../core/program.js";
import type { Pins, World } from "../execute/world.js";
import { plainWorld } from "../explain/given.js";
import { recordingOf } from "../explain/recording.js";
import type { Tracer } from "../explain/trace.js";
import { LearnedBinding } from "../link/learned.js";
import type { Difference } from "../search/compare.js";
import { Tester } from "../search/tester.js";
import { validate } from "../targets/index.js";
import type { Shaders } from "./moves.js";

/** What stays the same while a pair is reduced. */
export interface Setup {
  options: CheckOptions;
  /** The witness. */
  seed: number;
  pins: Pins;
  /** Whether the original's resources had to be matched by use, so that a difference cannot be expected to be firm. */
  isMatched: boolean;
}

/** A valid pair, ready to be run in single worlds. */
export class Candidate {
  private readonly inquiry: Inquiry;
  private readonly tester: Tester;

  private constructor(
    readonly shaders: Shaders,
    private readonly setup: Setup,
  ) {
    this.inquiry = new Inquiry(shaders, setup.options);
    const { pair, changes } = this.inquiry;
    const open = new Set([...changes.doubts.keys()].filter((family) => family !== "driver"));
    const learned = setup.isMatched ? new LearnedBinding(pair, open) : undefined;
    this.tester = new Tester([pair], changes, [new Set(), new Set()], 0, learned);
  }

  static of(shaders: Shaders, setup: Setup): Candidate | undefined {
    try {
      return shaders.some((shader) => validate(shader).length > 0) ? undefined : new Candidate(shaders, setup);
    } catch (error) {
      if (error instanceof Unsupported) return undefined;
      throw error;
    }
  }

  get programs(): Inquiry["pair"] {
    return this.inquiry.pair;
  }

  /** The outputs that before writes and after does not. */
  get lostOutputs(): number {
    const { before, after } = this.programs;
    return [...before.footprint.spaces.values()]
      .filter(({ space }) => space.kind === "output")
      .flatMap(({ space, live }) => [...live].filter((cell) => !after.footprint.spaces.get(space.name)?.live.has(cell)))
      .length;
  }

  onWitness(): Difference | undefined {
    const { witness, doubtful } = this.tester.retry(plainWorld(this.setup.seed, this.setup.pins));
    return (witness ?? (this.setup.isMatched ? doubtful : undefined))?.difference;
  }

  agreesIn(world: World): boolean {
    const { witness, doubtful } = this.tester.retry(world);
    return !witness && !doubtful;
  }

  /** What each side does on the witness. */
  record(): Tracer[] {
    const { world, machines, tracers } = recordingOf([this.programs], this.setup.seed, this.setup.pins);
    this.tester.retry(world, machines);
    return tracers;
  }
}

/** Whether thorough testing finds that an edit of one shader changed nothing. */
export function behavesAlike(shaders: Shaders, { options }: Setup): boolean {
  const inquiry = new Inquiry(shaders, { ...options, linked: false });
  const tester = inquiry.test();
  return tester.agrees && inquiry.conclude(tester).verdict === "tested";
}
