/**
 * Compiles shaders with real Mesa and keeps one or two dumps of each, exactly as printed, in a .nir beside it.
 *
 *   npx tsx series/upstream/capture.ts MESA FILE...
 *
 * A .shader_test goes to shader_runner, and a .glsl compute shader to spirv2dxil. Only files whose `capture:` line names MESA are compiled; docs/upstream.md says how to set up each Mesa.
 */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const HEADERS: Record<string, string> = { frag: "shader: MESA_SHADER_FRAGMENT", comp: "shader: MESA_SHADER_COMPUTE" };

interface Dump {
  /** The log's line on which it starts. */
  start: number;
  text: string;
}

/** A dump runs from its header to the brace that closes its last function. */
function dumpsOf(lines: string[], header: string): Dump[] {
  return lines.flatMap((line, start) => {
    if (line !== header) return [];
    let end = lines.indexOf("}", start);
    while (/^(impl|decl_function) /.test(lines[end + 2] ?? "")) end = lines.indexOf("}", end + 1);
    return [{ start, text: `${lines.slice(start, end + 1).join("\n")}\n` }];
  });
}

/**
 * `before`: the last dump before a pass is first named. `after`: the first dump that it printed. `around`: that one,
 * after the one before it. Otherwise the first dump.
 */
function choose(lines: string[], dumps: Dump[], when?: string, pass?: string): string | undefined {
  if (when === "before") return dumps.findLast(({ start }) => start < lines.indexOf(pass!))?.text;
  const at = when ? dumps.findIndex(({ start }) => lines[start - 1] === pass) : 0;
  return when === "around" && at > 0 ? `${dumps[at - 1].text}${pass}\n${dumps[at].text}` : dumps[at]?.text;
}

function commandFor(file: string, folder: string): [command: string, args: string[]] {
  if (file.endsWith(".shader_test")) return ["shader_runner", [file, "-auto", "-fbo"]];
  const module = join(folder, "shader.spv");
  execFileSync("glslang", ["-V", "--target-env", "vulkan1.2", file, "-o", module]);
  return ["spirv2dxil", ["-s", "compute", module]];
}

const folder = mkdtempSync(join(tmpdir(), "nirvet-capture-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [mesa, ...files] = process.argv.slice(2);
for (const file of files) {
  const test = readFileSync(file, "utf8");
  const [wanted, when, pass] = /^(?:#|\/\/) capture: (.*)$/m.exec(test)?.[1].split(" ") ?? [];
  if (wanted !== mesa) continue;

  const { stdout, stderr, error } = spawnSync(...commandFor(file, folder), {
    encoding: "utf8",
    maxBuffer: Infinity,
    env: {
      ...process.env,
      PIGLIT_PLATFORM: "surfaceless_egl",
      MESA_SHADER_CACHE_DISABLE: "true",
      MESA_GL_VERSION_OVERRIDE: "4.5",
      MESA_GLSL_VERSION_OVERRIDE: "450",
      // Release builds have no NIR_DEBUG, but can print the linked shader.
      ...(when ? { NIR_DEBUG: "print" } : { MESA_GLSL: "dump" }),
      ...Object.fromEntries([...test.matchAll(/^# env: (\w+)=(.*)$/gm)].map(([, name, value]) => [name, value])),
    },
  });
  if (error) throw error;

  // The exit status is of no use: softpipe's back end gives up on 16-bit code long after the dump we want.
  const lines = `${stdout}\n${stderr}`.split("\n");
  const dump = choose(lines, dumpsOf(lines, HEADERS[file.split(".").at(-2)!]), when, pass);
  if (dump) {
    writeFileSync(file.replace(/\.\w+$/, ".nir"), dump);
  } else {
    console.error(`${file}: Mesa printed no such dump\n${stderr.slice(-400)}`);
    process.exitCode = 1;
  }
}
