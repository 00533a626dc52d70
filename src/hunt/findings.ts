/** A cause as it is reported, and its files. */
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import { messageOf } from "../series/judge.js";
import type { Cause, Moment } from "./causes.js";
import { pipelineFiles } from "./drivers/vulkan.js";
import type { Place } from "./examine/locate.js";
import type { Symptom } from "./examine/symptoms.js";
import type { Api } from "./program/glsl.js";
import { bufferWords, uniformWords } from "./program/layout.js";
import { VERTEX_ID, type Input } from "./program/tree.js";
import { codeOf, namesIn } from "./program/walk.js";
import { shaderTest, type Test } from "./shader-test.js";

/** Plain JSON. */
export interface HuntFinding extends Omit<Place, "result"> {
  symptom: Symptom["kind"];
  message: string;
  /** What the checker says of the pass's step. */
  check?: { verdict: string; reason: string };
  constructs: string[];
  input: Input;
  /** How many reduced programs had this cause. */
  count: number;
  foundAt: Moment;
  files: string[];
  log: string;
  /** In a range: the commit from which it shows, or several if the others among them do not build. */
  commits?: { commit?: string; subject: string }[];
}

const PARTS: Record<Place["part"], string> = {
  "front-end": "before NIR",
  "back-end": "after the last NIR pass",
  pass: "in a pass",
  unknown: "",
};

const SYMPTOMS: Record<Symptom["kind"], string> = {
  wrong: "A probe fails",
  hang: "The shader never ends",
  crash: "Mesa crashes",
  refused: "Mesa refuses the shader",
  alarm: "The checker sees a change",
  disagreement: "nirvet's executor disagrees with Mesa",
};

export function headline({ symptom, part, pass }: Pick<HuntFinding, "symptom" | "part" | "pass">): string {
  const where = pass ? `in ${pass}` : PARTS[part];
  return where ? `${SYMPTOMS[symptom]}: the fault is ${where}` : SYMPTOMS[symptom];
}

function inputOf({ program, trials }: Test): Input {
  const words = [...uniformWords(program), ...bufferWords(program)].map(({ name }) => name);
  const names = namesIn(codeOf(program)).has(VERTEX_ID.name) ? [...words, VERTEX_ID.name] : words;
  return Object.fromEntries(Object.entries(trials[0]?.input ?? {}).filter(([name]) => names.includes(name)));
}

export function filesOf(test: Test, stem: string, api: Api, comment?: string[]): Map<string, string> {
  return api === "gl"
    ? new Map([[`${stem}.shader_test`, shaderTest(test, comment).text]])
    : pipelineFiles(test.program, stem);
}

export async function writeFiles(folder: string, files: Map<string, string>): Promise<string[]> {
  try {
    await mkdir(folder, { recursive: true });
    for (const [name, text] of files) await writeFile(path.join(folder, name), text);
  } catch (error) {
    throw new InputError(`cannot write there: ${messageOf(error)}`, folder);
  }
  return [...files.keys()].map((name) => path.join(folder, name));
}

export async function saveFinding(
  { smallest, seed, count, foundAt }: Cause,
  folder: string,
  api: Api,
): Promise<HuntFinding> {
  const { test, symptom, signature, place } = smallest;
  const { result, ...where } = place;
  const finding = { symptom: symptom.kind, ...where, message: "message" in symptom ? symptom.message : "" };
  const stem = `${(place.pass ?? (place.part === "unknown" ? symptom.kind : place.part)).replace(/\W/g, "-")}-${seed.toString(16)}`;
  const comment = [`${headline(finding)}.`, ...(finding.message ? [finding.message] : []), ""];
  const files = await writeFiles(folder, filesOf(test, stem, api, comment));
  const [log] = await writeFiles(folder, new Map([[`${stem}.log`, smallest.log]]));
  const check = result && { verdict: result.verdict, reason: result.reason };
  return { ...finding, check, constructs: signature, input: inputOf(test), count, foundAt, files, log };
}
