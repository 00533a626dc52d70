/** Lists the fields in which two syntax trees differ. It reads every property, and knows no fates. */
import { blocksOf, forEachNode } from "../../src/nir/tree/traverse.js";
import type { Func, Instr, Shader, Variable } from "../../src/nir/tree/types.js";

type Site =
  | { of: "header" }
  | { of: "variable"; variable: Variable; mutated?: Variable }
  | { of: "function" | "control flow"; func: Func; twin: Func }
  | { of: "instruction"; func: Func; twin: Func; instr: Instr; mutated: Instr };

/** A word of a set is a field of its own, such as `access:coherent`, and has the value `true`. */
export type Change = Site & { field: string; was: string | undefined; is: string | undefined };

type Fields = Map<string, string>;

const textOf = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value, (_, each) => (typeof each === "bigint" ? `${each}` : each));

function addFields(fields: Fields, item: object): Fields {
  const addWords = (set: string, words: string[]): void => {
    for (const [word, value = "true"] of words.map((each) => each.split("=")))
      if (word !== "none") fields.set(`${set}:${word}`, value);
  };
  for (const [key, value] of Object.entries(item)) {
    if (key === "line" || key === "impl" || value === undefined) continue;
    if (key === "def" || key === "indices") addFields(fields, value);
    else if (key === "step")
      addFields(fields, Object.fromEntries(Object.entries(value).map(([k, v]) => [`step.${k}`, v])));
    else if (key === "qualifiers" || key === "flags" || key === "attributes") addWords(key, [value].flat());
    else if (key === "io")
      addWords(key, value.replace(/\(x=(.*)\)/, (_, all) => `=${all.replace(/ .=/g, ",")}`).split(" "));
    else if (/^(?:src_|dst_)?access$/.test(key)) addWords(key, value.split("|"));
    else fields.set(key, textOf(value));
  }
  return fields;
}

function compare(site: Site, before: object, after: object): Change[] {
  const [was, is] = [before, after].map((each) => addFields(new Map(), each));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((field) => was.get(field) !== is.get(field))
    .map((field) => ({ ...site, field, was: was.get(field), is: is.get(field) }));
}

function compareVariables(before: Variable[], after: Variable[]): Change[] {
  const isKept = before.length === after.length;
  const twinOf = (variable: Variable, i: number): Variable | undefined =>
    isKept ? after[i] : after.findLast(({ name }) => name === variable.name);
  const twins = before.map(twinOf);
  const alone = (variable: Variable, isNew: boolean): Change => ({
    of: "variable",
    variable,
    field: "declared",
    was: isNew ? undefined : "true",
    is: isNew ? "true" : undefined,
  });
  return [
    ...before.flatMap((variable, i) => {
      const mutated = twins[i];
      return mutated ? compare({ of: "variable", variable, mutated }, variable, mutated) : [alone(variable, false)];
    }),
    ...after.filter((variable) => !twins.includes(variable)).map((variable) => alone(variable, true)),
  ];
}

function outlineOf({ impl }: Func): { shape: string; conditions: string; labels: string; hints: string } {
  const outline = { shape: "", conditions: "", labels: "", hints: "" };
  forEachNode(impl?.body ?? [], (node) => {
    outline.shape += node.kind === "block" ? `${node.instrs.length} ` : `${node.kind} `;
    if (node.kind === "block") outline.labels += `${node.id} `;
    if (node.kind === "if") outline.conditions += `${node.condition} `;
    if (node.kind === "if") outline.hints += `${node.hint ?? ""};`;
  });
  return outline;
}

function compareFunctions(func: Func, after: Func): Change[] {
  const flow = compare({ of: "control flow", func, twin: after }, outlineOf(func), outlineOf(after));
  const [older, newer] = [func, after].map(({ impl }) => blocksOf(impl?.body ?? []).flatMap(({ instrs }) => instrs));
  return [
    ...compare({ of: "function", func, twin: after }, func, after),
    ...compareVariables(func.impl?.locals ?? [], after.impl?.locals ?? []),
    ...flow,
    ...(older.length === newer.length ? older : []).flatMap((instr, i) =>
      compare({ of: "instruction", func, twin: after, instr, mutated: newer[i] }, instr, newer[i]),
    ),
  ];
}

const bodiesOf = ({ functions }: Shader): Func[] => functions.filter(({ impl }) => impl);

export function changesBetween(before: Shader, after: Shader): Change[] {
  const [older, newer] = [before, after].map(bodiesOf);
  const headerOf = (shader: Shader): object => ({
    ...shader.info,
    "(stage)": shader.stage,
    "(bodies)": bodiesOf(shader).length,
  });
  const paired = older.length === newer.length ? older : [];
  const stubsOf = ({ functions }: Shader): object => ({ "(stubs)": functions.filter(({ impl }) => !impl) });
  return [
    ...compare({ of: "header" }, stubsOf(before), stubsOf(after)),
    ...compare({ of: "header" }, headerOf(before), headerOf(after)),
    ...compareVariables(before.variables, after.variables),
    ...paired.flatMap((func, i) => compareFunctions(func, newer[i])),
  ];
}

export type InstrChange = Extract<Change, { of: "instruction" }>;
export type VariableChange = Extract<Change, { of: "variable" }>;
