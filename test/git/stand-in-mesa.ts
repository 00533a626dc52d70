// A repository that presets take for Mesa, with scripts for meson, ninja, piglit and Fossilize.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { onTestFinished, vi } from "vitest";
import { json, scratch } from "../cli/nir.js";
import { captureNotices, makeRepo, plus0 } from "./repo.js";

export const OLD_OPTIONS = `
option('gallium-drivers', type : 'array', choices : ['auto', 'swrast', 'radeonsi'], description : 'see option(\\'x\\')')
option('glvnd', type : 'boolean', value : false)
option('llvm', type : 'combo', choices : ['auto', 'true', 'false', 'enabled', 'disabled'])
# option('amd-use-llvm', type : 'boolean')
`;

export const NEW_OPTIONS = `
option(
  'gallium-drivers',
  type : 'array',
  choices : ['auto', 'softpipe', 'radeonsi'],
)
option('glvnd', type : 'feature')
option('llvm', type : 'feature')
option('amd-use-llvm', type : 'boolean')
`;

/** Loads the library that was built, as the dynamic loader would record it, and prints the NIR that the file names. */
const compiling = (file) => `echo "calling init: $NIRVET_PREFIX/lib/libgallium.so" > "$LD_DEBUG_OUTPUT.1"
. "$NIRVET_PREFIX/lib/$(head -n 1 "${file}")"`;

const TOOLS = {
  meson: `case $1 in
--version) echo 1.3.2;;
setup) if test -f complaint; then cat complaint; exit 1; fi; mkdir "$2";;
install) mkdir "$NIRVET_PREFIX"; cp -r passes "$NIRVET_PREFIX/lib";;
esac`,
  ...Object.fromEntries(["ninja", "cc", "c++", "pkg-config"].map((name) => [name, ""])),
  shader_runner: compiling("$1"),
  "fossilize-replay": compiling("$3"),
};

export function standInMesa(shaders: Record<string, string> = { a: plus0 }) {
  const repo = makeRepo(shaders);
  const corpus = Object.keys(shaders).flatMap((name) =>
    ["shader_test", "foz"].map((it) => [`${it}/${name}.${it}`, name]),
  );
  const scripts = Object.entries(TOOLS).map(([name, text]) => [
    `bin/${name}`,
    `#!/bin/sh\necho "${name} $*" >> "$(dirname "$0")/calls"\n${text}\n`,
  ]);
  const at = scratch(Object.fromEntries([...corpus, ...scripts]));
  for (const [name] of scripts) chmodSync(at(name), 0o755);
  vi.stubEnv("PATH", `${at("bin")}:${process.env.PATH}`);
  for (const name of ["CC", "CXX", "PIGLIT_BUILD_DIR"]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  repo.commit("be Mesa", {
    "meson.build": "project('mesa', meson_version : '>= 0.53')",
    "meson_options.txt": OLD_OPTIONS,
    "src/compiler/nir/meson.build": "",
    "src/amd/drm-shim/amdgpu_noop_drm_shim.c": "",
  });
  repo.git("tag", "--force", "base");
  const flags = ["--repo", repo.folder, "--corpus", at("shader_test"), "--cache", repo.at("cache")];
  return {
    ...repo,
    tool: at,
    flags,
    notices: captureNotices(),
    run: (command, ...args) => json(command, ...flags, ...repo.general, "--repeat", "1", ...args),
    /** The command lines that start so. */
    calls: (start) =>
      (existsSync(at("bin/calls")) ? readFileSync(at("bin/calls"), "utf8") : "")
        .split("\n")
        .filter((line) => line.startsWith(start)),
  };
}
