// A driver that compiles a program by rewriting its tree, and runs it with the interpreter.
import type { Builds } from "../../src/hunt/drivers/builds.js";
import type { Driver, Fate } from "../../src/hunt/drivers/driver.js";
import { interpret } from "../../src/hunt/program/interpret.js";
import type { Program } from "../../src/hunt/program/tree.js";
import { featuresOf } from "../../src/hunt/program/uses.js";
import { codeOf, expressionsIn, rewrite, statementsIn } from "../../src/hunt/program/walk.js";
import type { Test } from "../../src/hunt/shader-test.js";
import { judgeFor } from "../../src/series/judge.js";

type Bug = (program: Program) => Program;

export const continueBreaks: Bug = (program) => {
  const jumps = statementsIn(codeOf(program)).filter((it) => it.kind === "jump" && it.jump === "continue");
  return rewrite(program, { statements: new Map(jumps.map((it) => [it, [{ kind: "jump", jump: "break" }]])) });
};

export const atomicsVanish: Bug = (program) => {
  const atomics = statementsIn(codeOf(program)).filter((it) => it.kind === "atomic");
  return rewrite(program, { statements: new Map(atomics.map((it) => [it, []])) });
};

export const maxCrashes: Bug = (program) => {
  if (expressionsIn(codeOf(program)).some((it) => it.kind === "operation" && it.operator === "max"))
    throw new Error("no max");
  return program;
};

export function fakeDriver(...bugs: Bug[]): Driver {
  const fateOf = ({ program, trials }: Test): Fate => {
    const lacking = [...featuresOf(program)].find((it) => it !== "compute" && it !== "buffers");
    if (lacking) return { kind: "refused", message: `no ${lacking}` };
    try {
      const compiled = bugs.reduce((it, bug) => bug(it), program);
      const trial = trials.findIndex(
        (it) => JSON.stringify(interpret(compiled, it.input)) !== JSON.stringify(it.expected),
      );
      return trial < 0 ? { kind: "passed" } : { kind: "wrong", trial, message: "another result" };
    } catch (error) {
      return { kind: "crash", message: (error as Error).message };
    }
  };
  return {
    api: "gl",
    executes: true,
    run: async (tests) => tests.map(fateOf),
    capture: async (test) => {
      // Stands for NIR that changes with the compiler.
      const dump = { text: `${bugs.length}`, line: 1, stage: "none", passes: [], labelled: false };
      return { fate: fateOf(test), log: "", dumps: [dump] };
    },
  };
}

/** A commit for each driver. One without a driver does not build. */
export function fakeBuilds(...drivers: (Driver | undefined)[]): Builds {
  const history = drivers.map((_, i) => ({
    hash: `${i}`,
    tree: `${i}`,
    knownAs: `${i}`.repeat(40),
    subject: `commit ${i}`,
  }));
  return {
    history: history as Builds["history"],
    use: (i, work) =>
      work(drivers[i] ? { driver: drivers[i] } : { reason: "it does not build", cause: { kind: "build" } }),
  };
}

export const checker = { judge: judgeFor({ solver: false }), deliberate: async () => undefined };
