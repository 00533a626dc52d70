/** Runs a program's dumps in nirvet's executor, on the inputs of a test. */
import { doubtOfBits, FIRM, isUndefined } from "../../core/primitives/doubt.js";
import { FORMATS } from "../../core/primitives/float-format.js";
import { Unsupported } from "../../core/program.js";
import { USUAL_READING } from "../../core/reading.js";
import type { Location } from "../../core/resources.js";
import { guessedCall } from "../../execute/journal.js";
import type { Stored } from "../../execute/lane.js";
import { CHOICES } from "../../execute/launch.js";
import { Machine } from "../../execute/machine.js";
import { observedWords } from "../../execute/observables.js";
import { GivenWorld } from "../../explain/given.js";
import { lowerAlone } from "../../link/pair.js";
import type { Dump } from "../../nir/logs/log.js";
import { parseShader } from "../../nir/syntax/parse.js";
import { bufferWords } from "../program/layout.js";
import { featuresOf } from "../program/uses.js";
import { isPredictable, shownPixel, type Test, type Trial } from "../shader-test.js";
import { wordNames } from "./words.js";

export type Comparison =
  { kind: "agrees" } | { kind: "disagrees"; trial: number; message: string } | { kind: "incomparable"; reason: string };

const FUEL = 2_000_000;

class Incomparable extends Error {}

/** The same for an output and for the input that it feeds. */
const varyingKey = ({ space, address }: Location): string =>
  `${space.name.replace(/^(?:in|out)put |\[\]/g, "")}+${address}`;

/** An undefined word holds arbitrary bits, which may give the right result by chance. */
function definedBits({ bits, doubt }: Stored): number {
  if (isUndefined(doubt)) throw new Incomparable("the executor leaves a word open");
  return Number(bits);
}

class Pipeline {
  private readonly nameOf: (place: string) => string | undefined;

  constructor(
    private readonly test: Test,
    private readonly machines: Machine[],
  ) {
    this.nameOf = wordNames(test.program);
  }

  /** What the executor has that the trial does not expect. */
  difference({ input, expected }: Trial): string | undefined {
    const { program } = this.test;
    const choices: Record<string, number> = {
      [CHOICES.activeLanes]: 1,
      [CHOICES.invocation]: 0,
      [CHOICES.invocations]: program.invocations,
      [CHOICES.apart]: 1,
    };
    let [outputs, memory]: Stored[][] = [[], []];
    let isDiscarded = false;
    for (const machine of this.machines) {
      const handed = new Map(outputs.map((word) => [varyingKey(word), word]));
      const world = new GivenWorld(0, (cell, self) => {
        if (self.isChoice(cell)) return choices[cell.space.name];
        const place = cell.space.describe(cell.keys, cell.address);
        if (place.startsWith("uniform ")) throw new Incomparable("Mesa has moved constants into uniforms");
        const name = this.nameOf(place);
        const varying = handed.get(varyingKey(cell));
        const bits = name ? (input[name] ?? 0) >>> 0 : varying && definedBits(varying);
        // A load of a whole vector or slot also reads padding, which nothing uses.
        if (bits === undefined && cell.space.id.kind === "variable")
          throw new Incomparable("a stage reads a variable that nothing sets");
        return bits ?? 0;
      });
      const { finished, findings, journal, lanes, shared } = machine.run(world, {
        fuel: FUEL,
        role: "before",
        keepsJournal: true,
      });
      const guessed = guessedCall(journal);
      if (guessed) throw new Incomparable(`unsupported: ${guessed.cause}`);
      if (!finished) return "the executor does not finish";
      if (findings.undefinedBehaviour) return "the executor finds undefined behaviour";
      const [lane] = lanes;
      outputs = observedWords(lane.emitted.find((it) => it.outputs)?.outputs ?? lane.own);
      [memory, isDiscarded] = [observedWords(shared), lane.helper];
    }

    const stored = new Map(memory.map((word) => [this.nameOf(word.space.describe(word.keys, word.address)), word]));
    for (const [i, { name }] of bufferWords(program).entries()) {
      const word = stored.get(name);
      const value = word ? definedBits(word) | 0 : (input[name] ?? 0) | 0;
      if (word && doubtOfBits(word.doubt, word.bits, 32) !== FIRM && value !== expected.buffer[i])
        throw new Incomparable("the executor leaves a word open");
      if (value !== expected.buffer[i]) return `the executor has ${name} = ${value}, not ${expected.buffer[i]}`;
    }
    if (!expected.pixel) return undefined;
    const colour = outputs
      .sort((a, b) => a.address - b.address)
      .map((word) => (isDiscarded ? 0 : FORMATS[32].decode(definedBits(word))));
    const [found, wanted] = [
      shownPixel(isDiscarded ? "discarded" : colour).join(" "),
      shownPixel(expected.pixel).join(" "),
    ];
    return found === wanted ? undefined : `the executor has the pixel ${found}, not ${wanted}`;
  }
}

/** Holds the executor's buffer and pixel against the test's probes. `dumps` has one for each stage. */
export function compareExecutor(test: Test, dumps: Dump[]): Comparison {
  try {
    if (featuresOf(test.program).has("textures")) throw new Incomparable("the executor makes up its textures");
    if (!isPredictable(test.program)) throw new Incomparable("the result depends on the size of a subgroup");
    const lowered = dumps.map((dump) => lowerAlone(parseShader(dump.text, dump), USUAL_READING));
    // An early dump may not state the size of its workgroup.
    const pipeline = new Pipeline(
      test,
      lowered.map((it) => new Machine(it, { ...it.dispatch, groupSize: test.program.invocations })),
    );
    for (const [trial, each] of test.trials.entries()) {
      const message = pipeline.difference(each);
      const [caveat] = lowered.flatMap(({ caveats }) => caveats);
      if (message && caveat) throw new Incomparable(`the text omits something: ${caveat}`);
      if (message) return { kind: "disagrees", trial, message };
    }
    return { kind: "agrees" };
  } catch (error) {
    if (error instanceof Unsupported) return { kind: "incomparable", reason: `unsupported: ${error.message}` };
    if (error instanceof Incomparable) return { kind: "incomparable", reason: error.message };
    throw error;
  }
}
