// Programs written against the first release must keep compiling and running.
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import * as library from "../../src/index.js";
import { commit, outputOf, seriesOf } from "../modelled/fixture.js";

const VALUES =
  `Builder InputError alignedDiff bisect blocksOf check defOf defineTransform entryPoint forEachNode implsOf
  instrsOf isAlarm loadModelledSeries mapUses parseShader printShader reduce removeDeadCode renameOperations
  renumberBlocks replaceUses replay rewrite run splitLog usesOf validate variableOf`.split(/\s+/);

const TYPES =
  `Alu AluSrc Assumptions BaseType Bisection Block Call CheckOptions Compiled Const Counterexample Declaration
  Def Deref DerefStep DiffRow Dump ExplicitLayout Failed Func If Impl Initializer Instr Intrinsic Jump Loop Node Operand
  Options Outcome Param Phi Problem Reduction ReplayOptions Result Revision RunReport Series Shader Shape Stage Status
  Step Tex Transform Type Undef ValueId Variable Verdict Visitor`.split(/\s+/);

/** Types that were added since. */
const NEWER_TYPES = ["FloatEncoding", "IntrinsicFlags", "Purity"];

test("nirvet exports its values", () => {
  expect(Object.keys(library).sort()).toEqual(VALUES);
});

test("nirvet and nirvet/vitest export their types", () => {
  const files = ["index", "vitest"].map((name) => path.resolve(import.meta.dirname, `../../src/${name}.ts`));
  const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const [main, matchers] = files.map((file) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).map(({ name }) => name),
  );
  expect(main.sort()).toEqual([...VALUES, ...TYPES, ...NEWER_TYPES].sort());
  expect(matchers).toEqual(["ShaderLike"]);
});

test("a transform sees all of the library", async () => {
  const transform = `import * as nirvet from "nirvet";
    export default (shader) => { shader.info.label = Object.keys(nirvet).sort().join(" "); };`;
  const series = await seriesOf(commit("list", "list.ts"), { "list.ts": transform });
  expect((await outputOf(series, 1)).shader().info.label).toBe(VALUES.join(" "));
});
