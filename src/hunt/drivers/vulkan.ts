import { extensionOf } from "../../nir/logs/follow.js";
import { splitLog } from "../../nir/logs/log.js";
import { InputError } from "../../nir/tree/input-error.js";
import { stageText } from "../program/glsl.js";
import type { Program } from "../program/tree.js";
import type { Test } from "../shader-test.js";
import type { Captured, Driver, Fate, RunSettings } from "./driver.js";
import { deathOf, type Installation } from "./installation.js";

/** The files of one pipeline, by name. */
export function pipelineFiles(program: Program, stem: string): Map<string, string> {
  return new Map(
    program.stages.map(({ kind }, i) => [`${stem}.${extensionOf(kind)}`, stageText(program, i, "vulkan")]),
  );
}

/** Compiles pipelines with the preset's own runner. Nothing executes them. */
export class VulkanDriver implements Driver {
  readonly api = "vulkan";
  readonly executes = false;

  constructor(private readonly installation: Installation) {}

  async run(tests: Test[], settings: RunSettings = {}): Promise<Fate[]> {
    const fates: Fate[] = [];
    for (const test of tests) fates.push((await this.compile(test, settings, false)).fate);
    return fates;
  }

  capture(test: Test): Promise<Captured> {
    return this.compile(test, {}, true);
  }

  private async compile({ program }: Test, settings: RunSettings, prints: boolean): Promise<Captured> {
    const { installation } = this;
    let refusal: string | undefined;
    const script = (parts: string[]): Promise<string> =>
      installation.recipe.runner.script({ name: "generated", path: parts[0], parts, digest: "" }).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        refusal = error.message;
        return "false";
      });
    const output = await installation.perform({ files: pipelineFiles(program, "generated"), script, prints }, settings);
    const log = `${output.stdout}\n${output.stderr}`;
    const { ending, stderr } = output;
    const message = refusal ?? stderr.trim().split("\n")[0];
    const exited: Fate =
      ending.kind === "exited" && ending.status === 0 ? { kind: "passed" } : { kind: "refused", message };
    return { fate: ending.kind === "exited" ? exited : deathOf(output), log, dumps: splitLog(log) };
  }
}
