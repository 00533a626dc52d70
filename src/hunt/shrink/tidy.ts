import {
  COLOUR,
  INVOCATION,
  VERTEX_ID,
  type Expression,
  type Jump,
  type Program,
  type Stage,
  type Statement,
} from "../program/tree.js";
import { childrenOf, codeOf, expressionsIn, namesIn, rewrite, statementsIn, subexpressions } from "../program/walk.js";
import { sizeOf, writtenPlaces } from "./edits.js";

function isWellScoped(block: Statement[], outer: ReadonlySet<string>, jumps: Jump[]): boolean {
  const names = new Set(outer);
  return block.every((it) => {
    const { expressions, blocks } = childrenOf(it);
    const inner: Jump[] = it.kind === "loop" ? ["break", "continue"] : it.kind === "switch" ? ["break"] : [];
    const isSound =
      (it.kind !== "jump" || jumps.includes(it.jump)) &&
      expressions
        .flatMap((each) => subexpressions(each))
        .every((each) => each.kind !== "variable" || names.has(each.name)) &&
      blocks.every((each) => isWellScoped(each, names, [...jumps, ...inner]));
    if (it.kind === "declare") names.add(it.variable.name);
    return isSound;
  });
}

/** Whether every variable is declared, and every jump has somewhere to go. */
export function isWellFormed({ stages, uniforms, buffer, shared }: Program): boolean {
  const globals = [VERTEX_ID, INVOCATION, ...uniforms, ...buffer, ...shared, ...stages.flatMap((it) => it.outputs)];
  return stages.every(({ routines, body }) =>
    [...routines, { parameters: [], body }].every((it) => {
      const names = new Set([...globals, ...it.parameters].map(({ name }) => name));
      return isWellScoped(it.body, names, ["return", "discard"]);
    }),
  );
}

/** Without the functions, members and varyings that nothing names. */
export function withoutUnused(program: Program): Program {
  const called = statementsIn(codeOf(program)).flatMap((it) => (it.kind === "call" ? it.name : []));
  const stages = program.stages.map((it): Stage => ({
    ...it,
    routines: it.routines.filter(({ name }) => called.includes(name)),
  }));
  const names = namesIn(codeOf({ stages }));
  const isUsed = ({ name }: { name: string }): boolean => names.has(name);
  return {
    ...program,
    stages: stages.map((it) => ({ ...it, outputs: it.outputs.filter(isUsed) })),
    uniforms: program.uniforms.filter(isUsed),
    buffer: program.buffer.filter(isUsed),
    shared: program.shared.filter(isUsed),
  };
}

/** Without the local variables and the varyings that are only written. */
function withoutUnread(program: Program): Program {
  const all = statementsIn(codeOf(program));
  const kept = new Set([COLOUR, ...program.buffer, ...program.shared].map(({ name }) => name));
  const writtenBy = (it: Statement): string | undefined => {
    const root =
      it.kind === "declare"
        ? it.variable
        : it.kind === "assign"
          ? subexpressions(it.target).find((each) => each.kind === "variable")
          : undefined;
    return root?.name;
  };
  for (const { routines } of program.stages) for (const { parameters } of routines) kept.add(parameters[0].name);
  for (let size = -1; size < kept.size;) {
    size = kept.size;
    for (const it of all) {
      const name = writtenBy(it);
      if (name !== undefined && !kept.has(name)) continue;
      for (const each of childrenOf(it).expressions.flatMap((each) => subexpressions(each)))
        if (each.kind === "variable") kept.add(each.name);
    }
  }
  const dead = all.filter((it) => !kept.has(writtenBy(it) ?? COLOUR.name));
  return rewrite(program, { statements: new Map(dead.map((it) => [it, []])) });
}

/** For each local variable that is read once: the program with the last value given to it in the place of that read. */
export function withOneInlined(program: Program): Program[] {
  const code = codeOf(program);
  const [all, expressions] = [statementsIn(code), expressionsIn(code)];
  return all.flatMap((declaration) => {
    if (declaration.kind !== "declare") return [];
    const isIt = (it: Expression): boolean => it.kind === "variable" && it.name === declaration.variable.name;
    const writes = [declaration, ...all.filter((it) => it.kind === "assign").filter(({ target }) => isIt(target))];
    const isTarget = (use: Expression): boolean => writes.some((it) => it.kind === "assign" && it.target === use);
    const [read, ...others] = expressions.filter((it) => isIt(it) && !isTarget(it));
    const { value } = writes.at(-1)!;
    const isPlace = (it: Statement): boolean => writtenPlaces(it).some((place) => subexpressions(place).includes(read));
    if (!read || others.length > 0 || subexpressions(value).includes(read) || all.some(isPlace)) return [];
    return rewrite(program, {
      statements: new Map(writes.map((it) => [it, []])),
      expressions: new Map([[read, value]]),
    });
  });
}

/** The same program with less around what it computes. */
export function plainerPrograms(program: Program): Program[] {
  const read = withoutUnread(program);
  const { stages, invocations, bufferQualifier } = program;
  const isIdle = ({ kind, outputs }: Stage): boolean => kind === "geometry" && outputs.length === 0;
  return [
    ...(sizeOf(codeOf(read)) < sizeOf(codeOf(program)) ? [read] : []),
    ...(bufferQualifier ? [{ ...program, bufferQualifier: undefined }] : []),
    ...(invocations > 1 ? [{ ...program, invocations: 1 }] : []),
    ...(stages.some(isIdle) ? [{ ...program, stages: stages.filter((it) => !isIdle(it)) }] : []),
  ];
}
