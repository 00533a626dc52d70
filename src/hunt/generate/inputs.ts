import { Random } from "../../core/random.js";
import { bufferWords, uniformWords } from "../program/layout.js";
import { VERTEX_ID, type Input, type Program } from "../program/tree.js";
import { drawEdge, drawNumber } from "./numbers.js";
import { times } from "./profile.js";

/** Small numbers steer loops and branches, and the edges of the range break arithmetic. */
const STYLES: ((random: Random) => bigint)[] = [
  (random) => BigInt(random.below(8)),
  (random) => drawNumber(random, "int"),
  (random) => drawEdge(random, 32),
  (random) => (random.oneIn(2) ? drawEdge(random, 32) : BigInt(random.below(8))),
];

export function drawInputs(program: Program, seed: number, count: number): Input[] {
  const random = new Random(seed);
  const uniforms = uniformWords(program);
  const memory = bufferWords(program).filter(({ name }) => name.startsWith("m"));
  return times(count, (index) => {
    const draw = STYLES[index % STYLES.length];
    const words = [...uniforms, ...memory].map(({ name }) => [name, Number(draw(random))]);
    return { ...Object.fromEntries(words), [VERTEX_ID.name]: random.below(8) };
  });
}
