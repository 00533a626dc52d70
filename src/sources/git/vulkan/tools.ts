import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { InputError } from "../../../nir/tree/input-error.js";
import { messageOf } from "../../../series/judge.js";
import { digest, type Cache } from "../cache.js";
import { asset } from "../preset-files.js";

const RUNNER = asset("vulkan-runner.c");
const TIMEOUT_MS = 120_000;

/** Makes the runner and SPIR-V, which are the same for every commit, in the cache. */
export class VulkanTools {
  private readonly made = new Map<string, Promise<string>>();

  constructor(private readonly cache: Cache) {}

  runnerSource(): Promise<Buffer> {
    return readFile(RUNNER);
  }

  async runner(): Promise<string> {
    const output = this.cache.file("tools", digest(await this.runnerSource()), "bin");
    if (existsSync(output)) return output;
    return this.make(output, RUNNER, (to) => ["sh", "-c", '${CC:-cc} -o "$1" "$2" -lvulkan', "sh", to, RUNNER]);
  }

  /** Once in each run, since glslang or a file that the shader includes may have changed. */
  async compile(glsl: string): Promise<string> {
    const output = this.cache.file("tools", digest([glsl, digest(await readFile(glsl))]), "spv");
    return this.make(output, glsl, (to) => ["glslangValidator", "--target-env", "vulkan1.2", "-o", to, glsl]);
  }

  private make(output: string, source: string, command: (to: string) => string[]): Promise<string> {
    const run = async (): Promise<string> => {
      const temporary = `${output}.${randomUUID()}`;
      const [program, ...args] = command(temporary);
      await mkdir(path.dirname(output), { recursive: true });
      await promisify(execFile)(program, args, { timeout: TIMEOUT_MS }).catch((error) => {
        const lines = `${error.stdout ?? ""}\n${error.stderr ?? ""}`.split("\n");
        const complaint = lines.find((line) => /error/i.test(line)) ?? messageOf(error);
        throw new InputError(`it does not compile: ${complaint}`, source);
      });
      await rename(temporary, output);
      return output;
    };
    if (!this.made.has(output)) this.made.set(output, run());
    return this.made.get(output)!;
  }
}
