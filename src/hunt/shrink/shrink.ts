import type { Expression, Program, Statement } from "../program/tree.js";
import { codeOf, expressionsIn, rewrite, statementsIn } from "../program/walk.js";
import { testOf, type Test } from "../shader-test.js";
import { expressionEdits, sectionEdits, sizeOf, statementEdits, type Edit } from "./edits.js";
import { isWellFormed, plainerPrograms, withOneInlined, withoutUnused } from "./tidy.js";

/** Which of the tests still show the fault. Asking about several at once is cheaper. */
export type StillFails = (tests: Test[]) => Promise<boolean[]>;

/** Large programs are tried a few at a time, since one success spares trying many others. */
const BATCH_NODES = 3000;

function edited(program: Program, edits: Edit[]): Program {
  const [statements, expressions] = [new Map<Statement, Statement[]>(), new Map<Expression, Expression>()];
  for (const edit of edits) {
    if ("statement" in edit) statements.set(edit.statement, edit.by);
    else expressions.set(edit.expression, edit.by);
  }
  return rewrite(program, { statements, expressions });
}

const nodesIn = (block: Statement[]): (Statement | Expression)[] => [...statementsIn(block), ...expressionsIn(block)];
const nodeOf = (edit: Edit): Statement | Expression => ("statement" in edit ? edit.statement : edit.expression);

/** The nodes that are gone once it is made. */
function removedBy(edit: Edit): (Statement | Expression)[] {
  const asBlock = (value: Expression): Statement[] => [{ kind: "jump", jump: "return", value }];
  const [before, after] =
    "statement" in edit ? [[edit.statement], edit.by] : [asBlock(edit.expression), asBlock(edit.by)];
  const kept = new Set(nodesIn(after));
  return nodesIn(before).filter((node) => !kept.has(node));
}

function withoutOverlaps(edits: Edit[]): Edit[] {
  const gone = new Set<Statement | Expression>();
  return edits.filter((edit) => {
    if (gone.has(nodeOf(edit))) return false;
    for (const node of removedBy(edit)) gone.add(node);
    return true;
  });
}

/** Cuts a failing test down. Every candidate is defined on the test's inputs, and has the interpreter's probes. */
export class Shrinker {
  constructor(
    public test: Test,
    private readonly stillFails: StillFails,
    /** The most candidates that are worth asking about at once. */
    private readonly batch: number,
    private readonly isOver: () => boolean = () => false,
  ) {
    this.test = { ...test, program: rewrite(test.program) };
  }

  /** Only removes inputs and whole sections, which is quick and says much about the cause. */
  async narrow(): Promise<Test> {
    const { program, trials } = this.test;
    for (const trial of trials.length > 1 ? trials : []) {
      const alone = { program, trials: [trial] };
      if (!(await this.stillFails([alone]))[0]) continue;
      this.test = alone;
      break;
    }
    await this.sweep(sectionEdits(this.test.program));
    return this.test;
  }

  async finish(): Promise<Test> {
    for (let before: Test | undefined; before !== this.test && !this.isOver();) {
      before = this.test;
      await this.tryPrograms(plainerPrograms(this.test.program));
      const { program, trials } = this.test;
      await this.sweep([...statementEdits(program), ...expressionEdits(program, trials[0]?.input ?? {})]);
      while ((await this.tryPrograms(withOneInlined(this.test.program).slice(0, this.batch))) >= 0);
    }
    return this.test;
  }

  private candidate(program: Program): Test | undefined {
    if (!isWellFormed(program)) return undefined;
    const inputs = this.test.trials.map(({ input }) => input);
    const test = testOf(withoutUnused(program), inputs);
    return test.trials.length === inputs.length ? test : undefined;
  }

  /** Takes the first that still fails, and returns its position, or -1. */
  private async tryPrograms(programs: Program[]): Promise<number> {
    const candidates = programs.map((program) => this.candidate(program));
    const tests = candidates.filter((test) => test !== undefined);
    const first = tests[tests.length > 0 ? (await this.stillFails(tests)).indexOf(true) : -1];
    this.test = first ?? this.test;
    return first ? candidates.indexOf(first) : -1;
  }

  /** Tries each edit, the largest first. Those of a batch that work alone are then made together, as far as they go. */
  private async sweep(edits: Edit[]): Promise<void> {
    const base = this.test.program;
    const made: Edit[] = [];
    let waiting = edits.sort((a, b) => b.saves - a.saves);
    while (waiting.length > 0 && !this.isOver()) {
      const batch = this.takeBatch(waiting, (edit) => edited(base, [...made, edit]));
      const fails = batch.length > 0 ? await this.stillFails(batch.map(({ test }) => test)) : [];
      const good = batch.filter((_, i) => fails[i]);
      if (good.length === 0) continue;
      this.test = good[0].test;
      const apart = withoutOverlaps(good.map(({ edit }) => edit));
      const lengths = [...new Set([1, 2, 4].map((part) => Math.ceil(apart.length / part)))].filter((it) => it > 1);
      const length =
        lengths[await this.tryPrograms(lengths.map((it) => edited(base, [...made, ...apart.slice(0, it)])))] ?? 1;
      made.push(...apart.slice(0, length));
      const gone = new Set(apart.slice(0, length).flatMap(removedBy));
      waiting = [...apart.slice(length), ...waiting].filter((edit) => !gone.has(nodeOf(edit)));
    }
  }

  private takeBatch(waiting: Edit[], make: (edit: Edit) => Program): { edit: Edit; test: Test }[] {
    const batch: { edit: Edit; test: Test }[] = [];
    const limit = Math.min(this.batch, Math.ceil(BATCH_NODES / sizeOf(codeOf(this.test.program))));
    while (waiting.length > 0 && batch.length < limit) {
      const edit = waiting.shift()!;
      const test = this.candidate(make(edit));
      if (test) batch.push({ edit, test });
    }
    return batch;
  }
}
