import { mkdtemp, readFile, rm } from "node:fs/promises";
import path from "node:path";
import type { Cause } from "../../series/series.js";
import { canonicalText } from "../../nir/diff/canonical.js";
import type { LoggedShader } from "../../nir/logs/follow.js";
import { parseShader } from "../../nir/syntax/parse.js";
import { InputError } from "../../nir/tree/input-error.js";
import { digest, type Cache } from "./cache.js";
import { describeEnding, isStarved, mayBeTransient, type Ending, type Run } from "./command.js";
import type { CorpusFile } from "./corpus.js";
import { failure, type Failure } from "./failure.js";
import { loadedMesa, tracingEnvironment, wrongMesa } from "./loaded-mesa.js";
import type { Logs } from "./logs.js";
import { isSkipped } from "./piglit.js";
import { plainPath } from "./plain-path.js";
import type { Recipe } from "./recipe.js";
import type { Workspace } from "./workspace.js";

/** What compiling one corpus file at one commit gave: the key of a log, or a failure. A log `varies` if its
 * last dumps repeat and those before them do not.
 */
export type Capture = { log: string; varies?: true } | { failure: Failure; transient?: boolean };

/** Compiles corpus files with whatever is built in the workspace. */
export class Capturer {
  /** Outputs that a file has given repeatedly. */
  private readonly confirmed = new Set<string>();

  constructor(
    private readonly recipe: Recipe,
    private readonly workspace: Workspace,
    private readonly cache: Cache,
    private readonly logs: Logs,
    private readonly repeat: number,
  ) {}

  /** Notes a capture from the cache, which was confirmed when it was made. */
  async trust(file: CorpusFile, capture: Capture): Promise<void> {
    if (!("varies" in capture)) this.confirmed.add(await this.signature(file, capture));
  }

  /** An output that the file has not given before might be blamed on the commit, so it has to come again. */
  async capture(file: CorpusFile, run: Run): Promise<Capture> {
    const first = await this.once(file, run);
    if ("failure" in first && (first.transient || first.failure.cause.kind === "timeout")) return first;
    const signature = await this.signature(file, first);
    let varies = false;
    for (let count = 1; count < this.repeat && !this.confirmed.has(signature); count++) {
      const again = await this.once(file, run);
      if ("failure" in again && again.transient) return again;
      if ((await this.signature(file, again)) === signature) continue;
      if (!(await this.endAlike(first, again))) return { failure: await this.variation(first, again) };
      varies = true;
    }
    if (varies && "log" in first) return { ...first, varies };
    this.confirmed.add(signature);
    return first;
  }

  /** Once, and with other variables than those that print every pass. */
  captureWith(variables: NodeJS.ProcessEnv, file: CorpusFile, run: Run): Promise<Capture> {
    return this.once(file, (command) => run({ ...command, env: { ...command.env, ...variables } }));
  }

  /** `claims` are the variables of a second try, after piglit has skipped the file. */
  private async once(file: CorpusFile, run: Run, claims?: NodeJS.ProcessEnv): Promise<Capture> {
    const { recipe, workspace } = this;
    let script: string;
    try {
      script = await recipe.runner.script(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { failure: { reason: error.message, cause: { kind: "no-nir" } } };
    }
    const folder = await mkdtemp(path.join(workspace.scratch, "capture-"));
    const [stdout, stderr] = ["stdout", "stderr"].map((name) => path.join(folder, name));
    const env = { ...recipe.captureEnvironment(workspace.prefix), ...claims, ...tracingEnvironment(folder) };
    // Two files, since a message on one stream would otherwise land inside a dump on the other.
    const NIRVET_FILE = recipe.runner.needsPlainPaths ? plainPath(file.path, workspace.scratch) : file.path;
    const ending = await run({ script, env: { ...env, NIRVET_FILE }, stdout, stderr });
    const output = Buffer.concat([await readFile(stdout), Buffer.from("\n"), await readFile(stderr)]);
    const loaded = await loadedMesa(folder);
    await rm(folder, { recursive: true });
    const mayRetry = isSkipped(output) && !claims && recipe.runner.claiming;
    if (mayRetry) return this.once(file, run, await mayRetry(file));
    const wrong = wrongMesa(loaded, recipe.runner.isStatic ? undefined : recipe.preset && workspace.prefix);

    const failed = async (kind: Cause["kind"], sentence: string, transient = false): Promise<Capture> => ({
      failure: await failure(this.cache, kind, claims ? `${sentence}, with the GL version raised` : sentence, output),
      transient,
    });
    if (wrong) return failed("wrong-mesa", wrong, true);
    if (!ranToItsEnd(ending, output)) {
      const kind = ending.kind === "timed-out" || ending.kind === "flooded" ? "timeout" : "crash";
      const asserted = kind === "crash" && /Assertion .* failed|NIR validation failed/.test(output.toString());
      const sentence = `the compiler ${asserted ? "failed an assertion and " : ""}${describeEnding(ending)}`;
      return failed(kind, sentence, mayBeTransient(ending) || isStarved(output));
    }
    const log = await this.logs.add(output);
    const shaders = await this.shadersOf({ log });
    if (shaders.some(({ last }) => last.damage === "cut"))
      return failed("crash", "the output ends inside a dump", true);
    return shaders.length > 0 ? { log } : failed("no-nir", whyNoNir(output), isStarved(output));
  }

  /** Numbering may vary, as it does where a pass walks a table of pointers. */
  private async endAlike(first: Capture, again: Capture): Promise<boolean> {
    if ("failure" in first || "failure" in again) return false;
    const [one, other] = [await this.shadersOf(first), await this.shadersOf(again)];
    return digest(one.map(canonical).sort()) === digest(other.map(canonical).sort());
  }

  private async signature(file: CorpusFile, capture: Capture): Promise<string> {
    if ("failure" in capture) return digest([file.name, capture.failure.cause.kind]);
    return digest([file.name, await this.logs.fingerprints(capture.log)]);
  }

  private async shadersOf({ log }: { log: string }): Promise<LoggedShader[]> {
    return (await this.logs.shaders(log)) ?? [];
  }

  private async variation(...captures: Capture[]): Promise<Failure> {
    const logs = captures.map((it) => ("log" in it ? this.logs.logFile(it.log) : it.failure.cause.log));
    const sentence = "the output varies between captures of one commit, so no commit is blamed for it";
    return {
      reason: [sentence, ...logs.map((log) => `log: ${log}`)].join("\n"),
      cause: { kind: "unstable", log: logs[0] },
    };
  }
}

/** piglit exits 1 when a probe fails, as it does on a miscompile and wherever nothing is drawn. The NIR is whole then. */
function ranToItsEnd(ending: Ending, output: Buffer): boolean {
  if (ending.kind !== "exited") return false;
  if (ending.status !== 1) return ending.status === 0;
  const gaveUp = ["Failed to link", "Failed to compile"].some((message) => output.includes(message));
  return output.includes('PIGLIT: {"result": "fail"') && !gaveUp;
}

function whyNoNir(output: Buffer): string {
  if (!isSkipped(output)) {
    return "the capture printed no NIR; NIR_DEBUG=print needs a Mesa built with assertions";
  }
  const why = /^.*\b(?:requires?|supported)\b.*$/im.exec(output.toString())?.[0].slice(0, 200);
  return `piglit skipped the test on this driver${why ? `: ${why}` : ""}`;
}

function canonical({ last }: LoggedShader): string {
  try {
    return canonicalText(parseShader(last.text));
  } catch {
    return last.text;
  }
}
