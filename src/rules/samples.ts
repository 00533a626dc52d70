/** Inputs on which to test a claim. */
import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { wrapBits } from "../core/primitives/integer.js";
import type { Bits } from "../core/program.js";
import { Random } from "../core/random.js";
import { cone, isConstant, type Term } from "../prove/terms/graph.js";
import type { Claim } from "./claim.js";
import { Evaluator, type Assignment } from "./evaluate.js";
import { premisesOn } from "./exhaustion.js";
import type { Input } from "./meaning.js";

const PLAIN_FLOATS = [0, 1, -1, 0.5, -0.5, 2, -2, 1.5, 0.25, 3, -2.5, 0.75];
const PLAIN_INTEGERS = [0, 1, -1, 2, 3, 4, 7, 8, 16, 31, 32];
/** The first samples take only plain values, so that a counterexample is easy to read. */
const PLAIN_SAMPLES = 12;
/** After this many, some samples take floats around the limits of the integer types. */
const MODEST_SAMPLES = 48;
const TRIES_FOR_A_CONDITION = 40;

const anyBits = (random: Random): bigint => (BigInt(random.word()) << 32n) | BigInt(random.word());

function floatValue(random: Random, width: number): number {
  const { largest, smallestNormal, precision } = FORMATS[width];
  const sign = random.pick([1, -1]);
  switch (random.below(6)) {
    case 0:
      return sign * random.pick([0, 0, Infinity, NaN]);
    case 1:
      return sign * random.pick([0, NaN, largest, smallestNormal, smallestNormal / 4, 2 ** precision - 1]);
    case 2:
      return (sign * random.below(64)) / 8;
    case 3:
      return sign * random.fraction() * 2 ** (random.below(40) - 12);
    default:
      return random.pick(PLAIN_FLOATS);
  }
}

const largeFloat = (random: Random): number =>
  random.pick([1, -1]) * (1 + random.fraction()) * 2 ** (random.pick([8, 16, 32, 64]) - random.below(3));

function integerValue(random: Random, width: number): bigint {
  const power = (): bigint => 1n << BigInt(random.below(width));
  const nudge = BigInt(random.pick([0, 0, -1, 1]));
  switch (random.below(8)) {
    case 0:
      return (1n << BigInt(width - 1)) + nudge;
    case 1:
      return power() + nudge;
    case 2:
      return random.pick([0n, power(), -power()]) - power();
    case 3:
      return power() + power();
    case 4:
      return BigInt(random.below(70));
    case 5:
      return anyBits(random) & (random.oneIn(2) ? power() - 1n : -power());
    case 6:
      return anyBits(random);
    default:
      return BigInt(random.pick(PLAIN_INTEGERS));
  }
}

/** Repeatable, and usually within the variables' conditions. */
export function* samplesOf(claim: Claim, count: number, seed: number): Generator<Assignment> {
  const random = new Random(seed);
  const { inputs, premises, search, replace, truncatesHalves } = claim;
  const terms = cone([...search, ...replace].flatMap(({ bits, defined }) => [bits, defined]));
  const constants = terms.filter(isConstant);

  function draw({ term: { width }, types }: Input, n: number, isPlain: boolean, drawn: Assignment): Bits {
    if (width === 1 || types.has("bool")) return wrapBits(-random.below(2), width);
    const isFloat = width >= 16 && (types.has("float") || (claim.isFloat && types.has("moved") && !random.oneIn(4)));
    if (isPlain)
      return isFloat ? floatBits(random.pick(PLAIN_FLOATS), width) : wrapBits(random.pick(PLAIN_INTEGERS), width);
    if (isFloat && n >= MODEST_SAMPLES && random.oneIn(12)) return floatBits(largeFloat(random), width);
    const known = random.oneIn(4) ? [...constants, ...drawn.keys()].filter((term) => term.width === width) : [];
    if (known.length > 0) {
      const like = random.pick(known);
      return wrapBits(BigInt(like.value ?? drawn.get(like)!) + BigInt(random.pick([0, 0, 0, 1, -1])), width);
    }
    return isFloat ? floatBits(floatValue(random, width), width) : wrapBits(integerValue(random, width), width);
  }

  const conditions = inputs.map(({ term }) => {
    const own = premisesOn(term, premises);
    return { own, evaluator: new Evaluator(own) };
  });
  for (let n = 0; n < count; n++) {
    const sample = new Map<Term, Bits>([[truncatesHalves, Number(n >= PLAIN_SAMPLES && random.oneIn(4))]]);
    inputs.forEach((input, i) => {
      const { own, evaluator } = conditions[i];
      for (let tries = 0; tries < TRIES_FOR_A_CONDITION; tries++) {
        sample.set(input.term, draw(input, n, n < PLAIN_SAMPLES && tries < 8, sample));
        if (evaluator.run(sample).allHold(own)) break;
      }
    });
    yield sample;
  }
}
