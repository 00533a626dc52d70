import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../nir/tree/input-error.js";
import { describeEnding, type Ending, type Run } from "../../sources/git/command.js";
import { loadedMesa, tracingEnvironment, wrongMesa } from "../../sources/git/loaded-mesa.js";
import type { Recipe } from "../../sources/git/recipe.js";
import type { Fate, RunSettings } from "./driver.js";

export interface Job {
  /** By name. */
  files: Map<string, string>;
  script(paths: string[]): Promise<string>;
  env?: NodeJS.ProcessEnv;
  prints?: boolean;
}

export interface Output {
  ending: Ending;
  stdout: string;
  stderr: string;
}

/** A Mesa under a prefix, and the means to run commands on it. */
export class Installation {
  private isVerified = false;

  constructor(
    readonly recipe: Recipe,
    private readonly prefix: string,
    private readonly scratch: string,
    private readonly run: Run,
  ) {}

  async perform({ files, script, env, prints }: Job, { validates, counts }: RunSettings): Promise<Output> {
    const { recipe, prefix, scratch, isVerified } = this;
    const folder = await mkdtemp(path.join(scratch, "hunt-"));
    try {
      const within = (name: string): string => path.join(folder, name);
      for (const [name, text] of files) await writeFile(within(name), text);
      const [stdout, stderr] = [within("stdout"), within("stderr")];
      const ending = await this.run({
        script: await script([...files.keys()].map(within)),
        env: {
          ...recipe.captureEnvironment(prefix),
          ...env,
          ...(!prints && { NIR_DEBUG: validates ? undefined : "novalidate" }),
          ...(!counts && { GCOV_PREFIX: within("counts"), GCOV_PREFIX_STRIP: "99" }),
          ...(!isVerified && tracingEnvironment(folder)),
        },
        stdout,
        stderr,
      });
      const wrong = !isVerified && wrongMesa(await loadedMesa(folder), recipe.runner.isStatic ? undefined : prefix);
      if (wrong) throw new InputError(wrong);
      this.isVerified = true;
      return { ending, stdout: await readFile(stdout, "utf8"), stderr: await readFile(stderr, "utf8") };
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}

/** The fate of the test that was running when a command ended badly. The message is the same for one cause. */
export function deathOf({ ending, stderr }: Output): Fate {
  const isStopped = ending.kind === "timed-out" || ending.kind === "flooded";
  if (isStopped || (ending.kind === "signalled" && ending.signal === "SIGXCPU")) return { kind: "hang" };
  const rejection = /^NIR validation failed.*/m.exec(stderr)?.[0];
  const assertion = /\w+\.\w+:\d+: (.*Assertion .* failed)/.exec(stderr)?.[1];
  return { kind: "crash", message: rejection ?? assertion ?? `the compiler ${describeEnding(ending)}` };
}
