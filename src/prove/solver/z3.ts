import { spawn, type ChildProcess } from "node:child_process";
import { createRequire } from "node:module";
import { SolverUnavailable } from "../../core/solver-unavailable.js";

/** Runs SMT-LIB scripts, each in a context of its own so that no answer depends on an earlier one. */
const SERVER = `
// Most runs ask a few small questions, and optimising Z3's code as eagerly as usual costs more than answering them.
require("node:v8").setFlagsFromString("--wasm-tiering-budget=40000000 --wasm-lazy-validation");
const ready = require(process.argv[1]).init();
ready.then(() => process.send({ isReady: true }), (error) => process.send({ failure: String(error) }));
process.on("uncaughtException", (error) => process.send({ failure: String(error) }, () => process.exit(1)));
process.on("disconnect", () => process.exit());
process.on("message", async (script) => {
  const { Z3, em } = await ready;
  const config = Z3.mk_config();
  const context = Z3.mk_context(config);
  const answer = em.ccall("Z3_eval_smtlib2_string", "string", ["number", "string"], [context, script]);
  Z3.del_context(context);
  Z3.del_config(config);
  process.send(answer);
});`;

/** Scripts carry their own deterministic limit. This one only ends a query that ignores it. */
const HANG_MS = 60_000;
/** It never gives memory back, and holds as much as a worker does. Starting it again takes under a second. */
const IDLE_MS = 10_000;
const MAX_REMEMBERED = 500;

/** Z3 in a process of its own, started on first use. A hang or a crash costs one answer, and the next starts another. */
export class Z3Process {
  /** How often a caller has gone without an answer. */
  lostAnswers = 0;
  private child?: ChildProcess;
  private idling?: NodeJS.Timeout;
  private isReady = false;
  /** Why it cannot start. It is not tried again. */
  private unavailable?: SolverUnavailable;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly answers = new Map<string, Promise<string | undefined>>();

  constructor(private readonly idleMs = IDLE_MS) {}

  get isRunning(): boolean {
    return this.child !== undefined;
  }

  /** What the script prints, or undefined if the solver failed on it. It rejects if the solver cannot start. */
  async run(script: string, hangMs = HANG_MS): Promise<string | undefined> {
    let answer = this.answers.get(script);
    if (!answer) {
      if (this.answers.size >= MAX_REMEMBERED) this.answers.clear();
      answer = this.queue.then(() => this.ask(script, hangMs));
      this.queue = answer.catch(() => {});
      this.answers.set(script, answer);
    }
    if ((await answer) === undefined) this.lostAnswers++;
    return answer;
  }

  /** Between queries. The next starts it again. */
  stop(): void {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }

  private start(): ChildProcess {
    this.isReady = false;
    const library = createRequire(import.meta.url).resolve("z3-solver");
    const child = spawn(process.execPath, ["--input-type=commonjs", "--eval", SERVER, library], {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    const forget = (): void => void (this.child === child && (this.child = undefined));
    child.on("error", forget).on("exit", forget);
    // Only the timer of a pending query keeps the parent alive. The child ends when the channel closes.
    child.unref();
    child.channel?.unref();
    return child;
  }

  private ask(script: string, hangMs: number): Promise<string | undefined> {
    if (this.unavailable) return Promise.reject(this.unavailable);
    clearTimeout(this.idling);
    const child = (this.child ??= this.start());
    return new Promise((resolve, reject) => {
      const finish = (answer?: string): void => {
        clearTimeout(timer);
        this.idling = setTimeout(() => this.stop(), this.idleMs).unref();
        child.off("message", hear).off("exit", die).off("error", die);
        child.channel?.unref();
        if (this.unavailable) reject(this.unavailable);
        else resolve(answer);
      };
      const fail = (): void => {
        child.kill("SIGKILL");
        this.child = undefined;
        finish();
      };
      const die = (cause: unknown): void => {
        if (!this.isReady)
          this.unavailable = new SolverUnavailable(typeof cause === "string" ? cause : "its process died");
        fail();
      };
      const hear = (message: string | { isReady?: true; failure?: string }): void => {
        if (typeof message === "string") finish(message);
        else if (message.isReady) this.isReady = true;
        else die(message.failure);
      };
      const timer = setTimeout(fail, hangMs);
      child.on("message", hear).on("exit", die).on("error", die);
      if (child.connected) child.send(script);
      else die(undefined);
    });
  }
}

export const z3 = new Z3Process();
