/** What GLSL says that a program does. It shares nothing with Mesa or with the executor, so it can judge both. */
import { bufferWords, uniformWords } from "./layout.js";
import { ATOMICS, OPERATORS } from "./operators.js";
import { COLOUR, INVOCATION, VERTEX_ID } from "./tree.js";
import type { Expression, Input, Jump, Program, Routine, Statement, Variable } from "./tree.js";
import { partsOf, scalarOf, type Type } from "./types.js";
import { convert, fit, flatten, ONE, specified, Unspecified, type Value } from "./values.js";

/** What can be seen after a run. */
export interface Effects {
  /** The buffer's words, as signed integers. */
  buffer: number[];
  /** Absent if there is no colour. */
  pixel?: number[] | "discarded";
}

interface Cell {
  value?: bigint;
  /** Who has touched it since the last barrier, and how: `read`, `write`, or an atomic whose result is unused. */
  touches?: Map<string, Set<number>>;
}

type Storage = Cell | Storage[];
type Variables = Map<string, Storage>;

const MAX_STEPS = 20_000;
const ORDERED_ATOMICS = ["atomicExchange", "atomicCompSwap"];

const cellsOf = (storage: Storage): Cell[] => (Array.isArray(storage) ? storage.flatMap(cellsOf) : [storage]);
const holding = (value: Value): Storage => (typeof value === "bigint" ? { value } : value.map(holding));

function allocate(type: Type): Storage {
  const parts = partsOf(type);
  return parts.length === 0 ? {} : parts.map(allocate);
}

class Invocation {
  ended?: Jump;
  private returned?: Value;
  private steps = 0;

  constructor(
    private readonly id: number,
    private readonly variables: Variables,
    private readonly routines: Routine[],
    private readonly seen?: Map<Expression, Value>,
  ) {}

  /** Returns the jump that left the block, if one did. */
  run(block: Statement[]): Jump | undefined {
    for (const statement of block) {
      const jump = this.execute(statement);
      if (jump) return jump;
    }
    return undefined;
  }

  private touch({ touches }: Cell, access: string): void {
    if (!touches) return;
    for (const [earlier, ids] of touches) {
      const isOwn = ids.size === 1 && ids.has(this.id);
      specified(isOwn || (earlier === access && access !== "write"), "invocations race");
    }
    touches.set(access, (touches.get(access) ?? new Set<number>()).add(this.id));
  }

  private load(storage: Storage, access = "read"): Value {
    if (Array.isArray(storage)) return storage.map((it) => this.load(it));
    this.touch(storage, access);
    specified(storage.value !== undefined, "a variable is read before it is written");
    return storage.value!;
  }

  private store(storage: Storage, value: Value): void {
    if (Array.isArray(storage)) return storage.forEach((it, i) => this.store(it, (value as Value[])[i]));
    this.touch(storage, "write");
    storage.value = value as bigint;
  }

  private locate(it: Expression): Storage {
    const parts = (base: Expression): Storage[] => this.locate(base) as Storage[];
    switch (it.kind) {
      case "variable":
        specified(this.variables.has(it.name), "a declaration is skipped");
        return this.variables.get(it.name)!;
      case "index": {
        const element = parts(it.operands[0])[Number(this.evaluate(it.operands[1]))];
        specified(element !== undefined, "an index is out of range");
        return element;
      }
      case "field":
        return parts(it.operands[0])[it.field];
      case "swizzle": {
        const all = parts(it.operands[0]);
        return it.components.length === 1 ? all[it.components[0]] : it.components.map((at) => all[at]);
      }
      case "literal":
      case "construct":
      case "operation":
        return holding(this.evaluate(it));
    }
  }

  private evaluate(expression: Expression): Value {
    const value = this.compute(expression);
    if (this.seen && !this.seen.has(expression)) this.seen.set(expression, value);
    return value;
  }

  private compute(it: Expression): Value {
    const shaped = (size: number, at: (i: number) => bigint): Value =>
      size === 1 ? at(0) : Array.from({ length: size }, (_, i) => at(i));
    switch (it.kind) {
      case "literal":
        return shaped(it.type.size, () => it.value);
      case "construct": {
        const { type, operands } = it;
        if (type.kind !== "vector") return operands.map((operand) => this.evaluate(operand));
        const scalars = operands.flatMap((operand) =>
          flatten(this.evaluate(operand)).map((value) => convert(value, scalarOf(operand.type), type.scalar)),
        );
        return shaped(type.size, (i) => scalars[i] ?? scalars[0]);
      }
      case "operation": {
        const operands = it.operands.map((operand) => this.evaluate(operand));
        const value = OPERATORS[it.operator].evaluate(operands, scalarOf((it.operands[0] ?? it).type));
        const scalar = scalarOf(it.type);
        return typeof value === "bigint" ? fit(value, scalar) : value.map((each) => fit(each as bigint, scalar));
      }
      case "variable":
      case "index":
      case "field":
      case "swizzle":
        return this.load(this.locate(it));
    }
  }

  private execute(it: Statement): Jump | undefined {
    this.step();
    switch (it.kind) {
      case "declare":
        return void this.variables.set(it.variable.name, holding(this.evaluate(it.value)));
      case "assign":
        return void this.store(this.locate(it.target), this.evaluate(it.value));
      case "block":
        return this.run(it.body);
      case "if":
        return this.run(this.evaluate(it.condition) ? it.then : it.otherwise);
      case "loop":
        return this.loop(it);
      case "switch": {
        const labels = it.cases.map(({ label }) => label);
        const selector = Number(this.evaluate(it.selector));
        const first = labels.indexOf(labels.includes(selector) ? selector : "default");
        const jump = first < 0 ? undefined : this.run(it.cases.slice(first).flatMap(({ body }) => body));
        return jump === "break" ? undefined : jump;
      }
      case "jump":
        this.returned = it.value && this.evaluate(it.value);
        return it.jump;
      case "atomic":
        return void this.atomic(it);
      case "call":
        return this.call(it);
      case "barrier":
        return undefined;
    }
  }

  private step(): void {
    specified(++this.steps < MAX_STEPS, "it runs for too long");
  }

  private loop({ testsLast, condition, steps, body }: Statement & { kind: "loop" }): Jump | undefined {
    for (let isFirst = true; (isFirst && testsLast) || this.evaluate(condition); isFirst = false) {
      this.step();
      const jump = this.run(body);
      if (jump && jump !== "continue") return jump === "break" ? undefined : jump;
      this.run(steps);
    }
    return undefined;
  }

  private atomic({ name, target, operands, result }: Statement & { kind: "atomic" }): void {
    const [cell, destination] = [this.locate(target) as Cell, result && this.locate(result)];
    const values = operands.map((operand) => this.evaluate(operand) as bigint);
    const old = this.load(cell, result || ORDERED_ATOMICS.includes(name) ? "write" : name) as bigint;
    cell.value = fit(ATOMICS[name](old, values), scalarOf(target.type));
    if (destination) this.store(destination, old);
  }

  private call({ name, operands, result }: Statement & { kind: "call" }): Jump | undefined {
    const { parameters, body } = this.routines.find((it) => it.name === name)!;
    const values = operands.map((operand) => this.evaluate(operand));
    parameters.forEach((parameter, i) => this.variables.set(parameter.name, holding(values[i])));
    const jump = this.run(body);
    if (jump === "discard") return jump;
    specified(jump === "return", "a function returns no value");
    this.store(this.locate(operands[0]), this.evaluate(parameters[0]));
    return void this.store(this.locate(result), this.returned!);
  }
}

function phasesOf(body: Statement[]): Statement[][] {
  const phases: Statement[][] = [[]];
  for (const it of body) {
    if (it.kind === "barrier" && it.name === "barrier") phases.push([]);
    else phases.at(-1)!.push(it);
  }
  return phases;
}

function effectsOf(program: Program, input: Input, seen?: Map<Expression, Value>): Effects {
  const globals: Variables = new Map([[VERTEX_ID.name, holding(BigInt(input[VERTEX_ID.name] ?? 0))]]);
  const declare = (variables: Variable[]): Cell[] =>
    variables.flatMap(({ name, type }) => cellsOf(globals.set(name, allocate(type)).get(name)!));
  const [uniforms, buffer, shared] = [program.uniforms, program.buffer, program.shared].map(declare);
  const given = [...uniforms, ...buffer];
  [...uniformWords(program), ...bufferWords(program)].forEach(({ name, scalar }, i) => {
    given[i].value = fit(BigInt(input[name] ?? 0), scalar);
  });

  let isDiscarded = false;
  for (const { outputs, routines, body } of program.stages) {
    declare(outputs);
    const invocations = Array.from({ length: program.invocations }, (_, id) => {
      return new Invocation(id, new Map(globals).set(INVOCATION.name, holding(BigInt(id))), routines, seen);
    });
    for (const phase of phasesOf(body)) {
      specified(!invocations.some(({ ended }) => ended), "an invocation misses a barrier"); // prettier-ignore
      if (invocations.length > 1) for (const cell of [...buffer, ...shared]) cell.touches = new Map();
      for (const invocation of invocations) invocation.ended = invocation.run(phase);
    }
    isDiscarded = invocations[0].ended === "discard";
  }

  const words = buffer.map(({ value }) => Number(BigInt.asIntN(32, value!)));
  const colour = cellsOf(globals.get(COLOUR.name) ?? []).map(({ value }) => Number(value) / Number(ONE));
  if (colour.length === 0) return { buffer: words };
  specified(isDiscarded || !colour.some(Number.isNaN), "the colour is not written");
  return { buffer: words, pixel: isDiscarded ? "discarded" : colour };
}

/** The effects, or why GLSL does not fix them. `seen` gets the first value of each expression. */
export function interpret(program: Program, input: Input, seen?: Map<Expression, Value>): Effects | string {
  try {
    return effectsOf(program, input, seen);
  } catch (error) {
    if (error instanceof Unspecified) return error.message;
    throw error;
  }
}
