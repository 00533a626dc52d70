/**
 * Logs the game shaders through a Mesa that was built with assertions.
 *
 *   npx tsx test/games/capture.ts MESA_PREFIX PIGLIT_BIN OUT [NAME...]
 *
 * Writes OUT/NAME.log. To refresh a log that the tests keep, compress it: gzip -9nc OUT/NAME.log > logs/NAME.log.gz
 */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";

const [prefix, piglit, out, ...names] = process.argv.slice(2);
const [library] = out ? globSync("lib*/**/libEGL_mesa.so.0", { cwd: prefix, absolute: true }) : [];
if (!library) {
  console.error(
    "usage: capture.ts MESA_PREFIX PIGLIT_BIN OUT [NAME...]\nMESA_PREFIX must hold a Mesa built for glvnd.",
  );
  process.exit(2);
}

const folder = fileURLToPath(new URL("shaders", import.meta.url));
const all = globSync("*.shader_test", { cwd: folder }).map((file) => basename(file, ".shader_test"));
mkdirSync(out, { recursive: true });

for (const name of names.length ? names : all) {
  const file = join(folder, `${name}.shader_test`);
  const test = readFileSync(file, "utf8");
  const runner = join(piglit, test.includes("GL ES >=") ? "shader_runner_gles3" : "shader_runner");
  const { stdout, stderr, error } = spawnSync(runner, [file, "-auto", "-fbo"], {
    encoding: "utf8",
    maxBuffer: Infinity,
    env: {
      PIGLIT_PLATFORM: "surfaceless_egl",
      LIBGL_ALWAYS_SOFTWARE: "1",
      GALLIUM_DRIVER: "softpipe",
      MESA_SHADER_CACHE_DISABLE: "true",
      MESA_GL_VERSION_OVERRIDE: "4.5",
      MESA_GLSL_VERSION_OVERRIDE: "450",
      MESA_EXTENSION_OVERRIDE: /^# extensions: (.*)$/m.exec(test)?.[1] ?? "",
      ...process.env,
      LD_LIBRARY_PATH: resolve(library, ".."),
      __EGL_VENDOR_LIBRARY_DIRS: resolve(prefix, "share/glvnd/egl_vendor.d"),
      NIR_DEBUG: "print",
    },
  });
  if (error) throw error;

  // Softpipe's back end gives up on tessellation and ballots, but only after the passes have been printed.
  const dumps = stdout.match(/^shader: /gm)?.length ?? 0;
  const linked = stdout.includes('"result": "pass"');
  writeFileSync(join(out, `${name}.log`), stdout);
  console.log(`${name}: ${dumps} dumps${linked ? "" : `, then Mesa stopped: ${stderr.trim().slice(0, 300)}`}`);
  if (!dumps) process.exitCode = 1;
}
