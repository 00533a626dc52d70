import { quote } from "shell-quote";
import { splitLog } from "../../nir/logs/log.js";
import { claiming } from "../../sources/git/piglit.js";
import { shaderTest, type Probe, type ShaderTest, type Test } from "../shader-test.js";
import type { Captured, Driver, Fate, RunSettings } from "./driver.js";
import { deathOf, type Installation, type Output } from "./installation.js";

/** Seconds of CPU for a process, and for each test in it. Unlike time by the clock, they do not depend on the load. */
const CPU_LIMITS = { hasty: [1, 0], usual: [1, 0.02], patient: [5, 0] };

/** Mesa's own shaders, for clears and the fixed function, are `GLSL0` or have other names. */
const OWN_NAME = /^GLSL[1-9]/;

/** Undefined if the test's output stops short of a result. */
export function fateOf(output: string, probes: Map<number, Probe>, executes: boolean): Fate | undefined {
  const result = /^PIGLIT: \{"(?:result":|subtest": \{"[^"]*" :) "(\w+)"/m.exec(output)?.[1];
  if (result === undefined) return undefined;
  if (result === "pass") return { kind: "passed" };
  const failure = /(?:^(?:SSBO|Probe color).*\n(?: .*\n)*)?^Test failure on line (\d+)/m.exec(output);
  const probe = failure && probes.get(Number(failure[1]));
  if (!probe)
    return {
      kind: "refused",
      message: /^(?!PIGLIT).*(?:error|require).*/im.exec(output)?.[0] ?? `piglit says ${result}`,
    };
  const message = failure[0].split("\n").slice(1, -1).join(",").replace(/\s+/g, " ").trim();
  return executes ? { kind: "wrong", trial: probe.trial, message } : { kind: "passed" };
}

/** Runs tests in piglit's shader_runner, many to a process, since starting Mesa costs more than a small shader. */
export class GlDriver implements Driver {
  readonly api = "gl";
  readonly executes: boolean;

  constructor(
    private readonly installation: Installation,
    private readonly shaderRunner: string,
  ) {
    this.executes = installation.recipe.preset?.shim === undefined;
  }

  async run(tests: Test[], settings: RunSettings = {}): Promise<Fate[]> {
    const fates: Fate[] = [];
    const written = tests.map((test) => shaderTest(test));
    while (fates.length < tests.length) fates.push(...(await this.start(written.slice(fates.length), settings)).fates);
    return fates;
  }

  async capture(test: Test): Promise<Captured> {
    const { fates, output } = await this.start([shaderTest(test)], { pace: "patient" }, true);
    const log = `${output.stdout}\n${output.stderr}`;
    return {
      fate: fates[0],
      log,
      dumps: splitLog(log).filter(({ name }) => name === undefined || OWN_NAME.test(name)),
    };
  }

  /** The fates of the first few tests, and at least of one. */
  private async start(
    tests: ShaderTest[],
    settings: RunSettings,
    prints = false,
  ): Promise<{ fates: Fate[]; output: Output }> {
    const { executes } = this;
    const [fixed, each] = CPU_LIMITS[settings.pace ?? "usual"];
    const limit = executes ? `ulimit -S -t ${Math.ceil(fixed + each * tests.length)}; ` : "";
    const options = ["-auto", "-fbo", ...(tests.length > 1 ? ["-report-subtests"] : [])];
    const output = await this.installation.perform(
      {
        files: new Map(tests.map(({ text }, i) => [`${i}.shader_test`, text])),
        script: async (paths) => `ulimit -c 0; ${limit}exec ${quote([this.shaderRunner, ...paths, ...options])}`,
        // The preset spares its captures the drawing, which probes need.
        env: executes
          ? { SOFTPIPE_DEBUG: undefined }
          : claiming("[require]\nGL_ARB_shader_storage_buffer_object\n[compute shader]"),
        prints,
      },
      settings,
    );

    const parts = (text: string): string[] => (tests.length > 1 ? text.split(/^PIGLIT TEST: .*/m).slice(1) : [text]);
    const errors = parts(output.stderr);
    const fates = parts(output.stdout).flatMap(
      (text, i) => fateOf(`${text}\n${errors[i]}`, tests[i].probes, executes) ?? [],
    );
    if (fates.length === tests.length) return { fates, output };
    const death = deathOf(output);
    // The tests before it may have used up its time, or piglit may have left at a change of context.
    const isSure =
      fates.length === 0 || (death.kind === "hang" ? settings.pace === "hasty" : output.ending.kind === "signalled");
    return { fates: isSure ? [...fates, death] : fates, output };
  }
}
