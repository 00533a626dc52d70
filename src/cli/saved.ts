import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { count, plain } from "../report/style.js";
import { messageOf } from "../series/judge.js";
import type { Result } from "../series/result.js";
import type { Answer } from "./session.js";

export type Saveable = Pick<Result, "shader" | "stage" | "step" | "counterexample">;

export function addSaveOption(command: Command): Command {
  return command.option("--save <folder>", "write each counterexample to a file, for run --input");
}

export function savedText({ shader, stage, step, counterexample }: Saveable): string {
  return `${JSON.stringify({ format: 1, shader, stage, step, counterexample }, undefined, 2)}\n`;
}

/** Names come from logs and mail, so nothing in them may lead out of the folder. */
function fileNames(results: Saveable[]): string[] {
  const taken = new Set<string>();
  return results.map(({ shader, step }) => {
    const stem = shader.replace(/[^\w.-]+|^[.-]+/g, "_").slice(-120) + (step ? `.step-${step.index}` : "");
    let name = stem;
    for (let n = 2; taken.has(name.toLowerCase()); n++) name = `${stem}-${n}`;
    taken.add(name.toLowerCase());
    return `${name}.json`;
  });
}

/** Writes an answer's counterexamples, and has the answer say so. A failure to write does not lose the answer. */
export function withSaving(answer: Answer, folder: string | undefined): Answer {
  if (folder === undefined) return answer;
  // A bisection lists its hangs apart from its results.
  const found = [...answer.json.results, ...((answer.json.undecided as Result[] | undefined) ?? [])] as Result[];
  const results = found.flatMap(({ declared, ...result }) => {
    // A fix need not differ from the step before it. Its evidence is then against the source.
    const counterexample = [result, declared?.after, declared?.before].find((it) => it?.counterexample)?.counterexample;
    return counterexample ? [{ ...result, counterexample }] : [];
  });
  const files = fileNames(results).map((name) => path.join(folder, name));
  try {
    if (files.length > 0) mkdirSync(folder, { recursive: true });
    files.forEach((file, i) => writeFileSync(file, savedText(results[i])));
  } catch (error) {
    return { ...answer, problems: [...(answer.problems ?? []), `${folder}: cannot write it: ${messageOf(error)}`] };
  }
  const what = files.length === 1 ? files[0] : `${count(files.length, "counterexample")} in ${folder}`;
  const note = files.length > 0 ? `\nSaved ${plain(what)}, for nirvet run --input.\n` : "";
  return { ...answer, json: { ...answer.json, saved: files }, text: (style) => answer.text(style) + note };
}
