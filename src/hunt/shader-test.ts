/** A program with its inputs, as a test for piglit's shader_runner. */
import { extensionsOf, expressionText, stageText, WINDOW } from "./program/glsl.js";
import { interpret, type Effects } from "./program/interpret.js";
import { bufferWords } from "./program/layout.js";
import { TEXTURE_SIZE } from "./program/operators.js";
import { leavesOf, part, VERTEX_ID, type Expression, type Input, type Program } from "./program/tree.js";
import { partsOf, typeName } from "./program/types.js";
import { featuresOf } from "./program/uses.js";

export interface Trial {
  input: Input;
  expected: Effects;
}

export interface Test {
  program: Program;
  /** Only inputs on which GLSL fixes the result. */
  trials: Trial[];
}

/** What the probe on one line of the test looks at: a word of the buffer, or the pixel. */
export interface Probe {
  trial: number;
  word?: number;
}

/** No program writes it. */
const BACKGROUND = [1, 1, 1, 1];

export const shownPixel = (pixel: NonNullable<Effects["pixel"]>): number[] =>
  pixel === "discarded" ? BACKGROUND : pixel.map((channel) => Math.min(Math.max(channel, 0), 1));

export function testOf(program: Program, inputs: Input[]): Test {
  const trials = inputs.flatMap((input) => {
    const expected = interpret(program, input);
    return typeof expected === "string" ? [] : { input, expected };
  });
  return { program, trials };
}

/** The interpreter knows subgroups of one invocation only. */
export function isPredictable(program: Program): boolean {
  const features = featuresOf(program);
  const isAlone = features.has("compute") && program.invocations === 1;
  return isAlone || !(features.has("votes") || features.has("subgroups"));
}

function uniformCommands(uniform: Expression, input: Input): string[] {
  const { type } = uniform;
  if (type.kind !== "vector") return partsOf(type).flatMap((_, at) => uniformCommands(part(uniform, at), input));
  const values = leavesOf(uniform).map((leaf) => input[expressionText(leaf)] ?? 0);
  const texts = values.map((value) => (type.scalar === "uint" ? value >>> 0 : value | 0));
  return [`uniform ${typeName(type)} ${expressionText(uniform)} ${texts.join(" ")}`];
}

export interface ShaderTest {
  text: string;
  /** By line number. */
  probes: Map<number, Probe>;
}

/** `comment` heads the file. */
export function shaderTest({ program, trials }: Test, comment: string[] = []): ShaderTest {
  const features = featuresOf(program);
  const [words, draws] = [bufferWords(program), !features.has("compute")];
  const lines = [
    ...comment.map((line) => `# ${line}`.trimEnd()),
    "[require]",
    "GLSL >= 3.30",
    ...extensionsOf(features, "gl"),
    `SIZE ${WINDOW} ${WINDOW}`,
    "",
    ...program.stages.flatMap(({ kind }, index) => [
      `[${kind} shader]`,
      ...stageText(program, index, "gl").split("\n"),
    ]),
    "[test]",
    ...(features.has("textures") ? [`texture rgbw 0 (${TEXTURE_SIZE}, ${TEXTURE_SIZE})`] : []),
    ...(draws ? [`clear color ${BACKGROUND.join(" ")}`] : []),
  ];
  const probes = new Map<number, Probe>();
  const hasProbes = isPredictable(program);
  trials.forEach(({ input, expected }, trial) => {
    if (trial > 0) lines.push("");
    lines.push(...program.uniforms.flatMap((uniform) => uniformCommands(uniform, input)));
    if (words.length > 0) lines.push(`ssbo 0 ${16 * Math.ceil((words.at(-1)!.offset + 4) / 16)}`);
    for (const { name, offset } of words)
      if (input[name]) lines.push(`ssbo 0 subdata int ${offset} ${input[name] | 0}`);
    lines.push(...(draws ? ["clear", `draw arrays GL_POINTS ${input[VERTEX_ID.name] ?? 0} 1`] : ["compute 1 1 1"]));
    if (!hasProbes) return;
    words.forEach(({ offset }, word) => {
      probes.set(lines.push(`probe ssbo int 0 ${offset} == ${expected.buffer[word]}`), { trial, word });
    });
    const centre = (WINDOW - 1) / 2;
    if (expected.pixel)
      probes.set(lines.push(`probe rgba ${centre} ${centre} ${shownPixel(expected.pixel).join(" ")}`), { trial });
  });
  return { text: `${lines.join("\n")}\n`, probes };
}
