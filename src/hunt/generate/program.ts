/** Whole programs: their interface, their stages, and the sections that make up each `main`. */
import { Random } from "../../core/random.js";
import type { Feature } from "../program/features.js";
import { assign, COLOUR, construct, indexed, INVOCATION, leavesOf, pinned, VERTEX_ID } from "../program/tree.js";
import type { Expression, Jump, Program, Routine, Stage, Statement, Variable } from "../program/tree.js";
import { INT, UINT, vector, type Type, type Vector } from "../program/types.js";
import { ONE } from "../program/values.js";
import { combined, digestOf, drawVector, expression, place, storable, withConstant } from "./expressions.js";
import { jumpStatement, loop } from "./loops.js";
import { drawProfile, times, weighted, type Theme } from "./profile.js";
import { fresh, freshName, narrowed, withRoots, type Scope } from "./scope.js";
import { after, block, declaration, drawType } from "./statements.js";

const WORKGROUP = 4;
/** The buffer's members that sections report to start with this, and no other code touches them. */
const RESULT = "r";
const TOTAL = "total";

const arrayOf = (element: Type, length: number): Type => ({ kind: "array", element, length });

export function emptyScope(random: Random, features: ReadonlySet<Feature>, firstName = 0): Scope {
  const profile = drawProfile(random, features, "mixed");
  const nothing = { roots: [], indices: [], jumps: [], routines: [] };
  return { random, features, profile, names: { next: firstName }, ...nothing, depth: 3, loops: 2 };
}

/** In a workgroup, each member of the buffer is an array with an element for each invocation. */
const ownPart = ({ invocations }: Program, member: Variable): Expression =>
  invocations > 1 ? indexed(member, INVOCATION) : member;

/** What every function of a stage may use. */
export function stageScope(base: Scope, program: Program, index: number): Scope {
  const { kind } = program.stages[index];
  const builtIn = kind === "vertex" ? [VERTEX_ID] : program.invocations > 1 ? [construct(INT, INVOCATION)] : [];
  const inputs = [...program.uniforms, ...(program.stages[index - 1]?.outputs ?? []), ...builtIn];
  const isLast = index === program.stages.length - 1;
  const members = program.buffer.filter(({ name }) => isLast && !name.startsWith(RESULT) && name !== TOTAL);
  const memory = members.map((member) => ownPart(program, member));
  const jumps: Jump[] =
    kind === "fragment" ? ["discard"] : kind === "compute" && program.invocations === 1 ? ["return"] : [];
  const features = new Set([...base.features].filter((it) => it !== "compute" || kind === "compute"));
  return { ...withRoots(withRoots(base, "input", inputs), "memory", memory), jumps, features };
}

function themed(scope: Scope): Scope {
  const { random, features } = scope;
  const memory = narrowed(scope, "memory").roots.length > 0 ? 2 : 0;
  const theme = weighted<Theme>(random, { arithmetic: 2, loops: 5, memory, mixed: 2 });
  const profile = drawProfile(random, features, theme);
  // Leaving `main` hides every later section.
  const jumps = random.oneIn(theme === "memory" ? 2 : 8) ? scope.jumps : [];
  if (theme !== "memory" || random.oneIn(3)) return { ...scope, profile, jumps };
  const inputs = narrowed(scope, "input");
  const cells = times(1 + random.below(2), () => place(inputs, INT, narrowed(scope, "memory"))!);
  return { ...withRoots(narrowed(scope, "input", "local"), "memory", cells), profile, jumps };
}

/** A block that computes on its own variables, and hands each to `report` as an int. */
function section(outer: Scope, report: (value: Expression) => Statement): Statement {
  let scope = themed(outer);
  const { random, profile } = scope;
  const types =
    profile.theme === "arithmetic"
      ? times(3 + random.below(3), () => drawVector(scope))
      : [INT, ...times(random.below(profile.theme === "mixed" ? 3 : 2), () => drawType(scope))];
  const declared = types.map((type) => {
    const made = declaration(scope, type);
    scope = after(scope, made);
    return made;
  });
  const code = {
    arithmetic: () => [],
    loops: () => loop(scope, block),
    memory: () => block(scope, 4 + random.below(3)),
    mixed: () => block(scope, 2 + random.below(2)),
  }[profile.theme]();
  const reports = declared.map(({ variable }) => report(combined(leavesOf(variable).map(digestOf))));
  return { kind: "block", body: [...declared, ...code, ...reports] };
}

function routine(outer: Scope): Routine {
  const parameters = [
    fresh(outer, "p", INT),
    ...times(outer.random.below(2), () => fresh(outer, "p", drawType(outer))),
  ];
  const returns = drawVector(outer);
  const scope: Scope = {
    ...withRoots(outer, "local", parameters),
    jumps: [...outer.jumps, "return"],
    returns,
    loops: 1,
  };
  const body = [...block(scope, 2), pinned(jumpStatement(scope, "return"))];
  return { name: freshName(scope, "fn"), returns, parameters, body };
}

/** The invocations trade a value through shared memory, and add one to a total. */
function exchange(scope: Scope, program: Program, sum: Variable): Statement[] {
  const [slots, total] = [program.shared[0], program.buffer.find(({ name }) => name === TOTAL)!];
  const barrier: Statement[] = [
    { kind: "barrier", name: "memoryBarrierShared" },
    { kind: "barrier", name: "barrier" },
  ];
  const neighbour = indexed(slots, withConstant("and", expression(scope, INT), WORKGROUP - 1));
  const statements: Statement[] = [
    assign(indexed(slots, INVOCATION), combined([sum, expression(scope, INT)])),
    ...barrier,
    assign(sum, combined([sum, neighbour])),
    { kind: "atomic", name: "atomicAdd", target: total, operands: [sum] },
    ...barrier,
  ];
  return statements.map(pinned);
}

/** Sixteenths, which eight bits of colour tell apart. Every bit of the sum counts. */
function colourOf(sum: Expression): Expression {
  const folded = withConstant("remainder", construct(UINT, sum), 65521);
  const digits = [1, 16, 256, 4096].map((unit) => withConstant("and", withConstant("divide", folded, unit), 15));
  return withConstant("scale", construct(COLOUR.type, ...digits), ONE / 16n);
}

function fillStage(base: Scope, program: Program, index: number): void {
  const stage = program.stages[index];
  const { random } = base;
  const isLast = index === program.stages.length - 1;
  let scope = stageScope(base, program, index);
  stage.routines = times(Number(random.oneIn(4)), () => routine(scope));
  const sum = declaration(scope, INT);
  scope = { ...scope, routines: stage.routines };

  const report = (value: Expression): Statement => {
    if (!isLast || program.buffer.length === 0) return assign(sum.variable, combined([sum.variable, value]));
    const result = fresh(scope, RESULT, program.invocations > 1 ? arrayOf(INT, program.invocations) : INT);
    program.buffer.push(result);
    return assign(ownPart(program, result), value);
  };
  const sections = times(isLast ? 3 + random.below(2) : 1, () => [
    section(scope, report),
    ...(program.invocations > 1 && random.oneIn(2) ? exchange(scope, program, sum.variable) : []),
  ]);

  // Varyings that are constant, uniform or equal are what linking removes.
  const late = withRoots(scope, "local", [sum.variable]);
  const outputs = stage.outputs.flatMap((output, at) => {
    if (output === COLOUR) return pinned(assign(output, colourOf(sum.variable)));
    return pinned(assign(output, at === 0 ? sum.variable : storable(late, output.type)));
  });
  const handed = program.stages[index - 1]?.outputs.filter((_, at) => at === 0 || !random.oneIn(4)) ?? [];
  const reads = handed.map((input) => report(combined(leavesOf(input).map(digestOf))));
  stage.body = [sum, ...reads, ...sections.flat(), ...outputs];
}

function varyings(scope: Scope, next: Stage["kind"]): Variable[] {
  const { random } = scope;
  const draw = (): Type => {
    const type = vector(random.pick(["int", "uint", "float"]), 1 + random.below(4));
    return next === "fragment" && random.oneIn(5) ? arrayOf(type, 2) : type;
  };
  return [INT, ...times(1 + random.below(3), draw)].map((type) => fresh(scope, "io", type));
}

/** The same seed and features always give the same program. */
export function generateProgram(seed: number, features: ReadonlySet<Feature>): Program {
  const random = new Random(seed);
  // Rare features are left out of most programs, which then run on more drivers.
  const used = new Set([...features].filter((it) => it === "compute" || it === "buffers" || random.oneIn(2)));
  const scope = emptyScope(random, used);
  const computes = Number(used.has("compute") && used.has("buffers"));
  const shape = weighted(random, { single: 6 * computes, workgroup: computes, draw: 3 });
  const kinds: Stage["kind"][] =
    shape === "draw"
      ? ["vertex", ...(used.has("geometry") && random.oneIn(2) ? ["geometry" as const] : []), "fragment"]
      : ["compute"];
  const invocations = shape === "workgroup" ? WORKGROUP : 1;

  const word = (): Vector => vector(random.pick(["int", "uint"]), random.pick([1, 1, 2, 3, 4]));
  const uniforms = [INT, INT, INT, arrayOf(INT, 2 + random.below(3)), word()].map((type) => fresh(scope, "u", type));
  const hasBuffer = shape !== "draw" || (used.has("buffers") && !random.oneIn(4));
  const members =
    invocations > 1 ? [INT, word()].map((it) => arrayOf(it, invocations)) : [INT, drawType(scope, word), word()];
  const program: Program = {
    stages: kinds.map((kind, i) => {
      const outputs = kind === "fragment" ? [COLOUR] : kind === "compute" ? [] : varyings(scope, kinds[i + 1]);
      return { kind, outputs, routines: [], body: [] };
    }),
    invocations,
    uniforms,
    buffer: hasBuffer ? members.map((type) => fresh(scope, "m", type)) : [],
    bufferQualifier: random.pick([undefined, undefined, undefined, "restrict", "restrict", "coherent", "volatile"]),
    shared: invocations > 1 ? [fresh(scope, "s", arrayOf(INT, invocations))] : [],
  };
  if (invocations > 1) program.buffer.push({ kind: "variable", name: TOTAL, type: INT });
  kinds.forEach((_, index) => fillStage(scope, program, index));
  return program;
}
