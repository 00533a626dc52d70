import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import which from "which";
import { InputError } from "../../nir/tree/input-error.js";
import { holdsAny } from "./corpus.js";
import { findPiglit } from "./piglit.js";
import { asset } from "./preset-files.js";
import type { Preset } from "./presets.js";
import type { GitSettings } from "./settings.js";

export interface Diagnosis {
  name: string;
  /** Its version or its place; absent if it is missing. */
  found?: string;
  /** The Debian package that has it. */
  package?: string;
  /** What to do, where installing a package is not all. */
  advice?: string;
  optional?: boolean;
}

/** By the names under which meson and pkg-config look for libraries and programs. */
const PACKAGES = new Map(
  Object.entries({
    ...{ libglvnd: "libglvnd-dev", expat: "libexpat1-dev", zlib: "zlib1g-dev", libelf: "libelf-dev" },
    ...{ libdrm: "libdrm-dev", libdrm_radeon: "libdrm-dev", libdrm_amdgpu: "libdrm-dev", libdrm_intel: "libdrm-dev" },
    ...{ libdrm_nouveau: "libdrm-dev", vulkan: "libvulkan-dev", glslangValidator: "glslang-tools" },
    ...{ llvm: "llvm-dev", LLVM: "llvm-dev", "clang-cpp": "libclang-cpp-dev", clangBasic: "libclang-dev" },
    ...{ libclc: "libclc-15-dev", LLVMSPIRVLib: "libllvmspirvlib-15-dev", "SPIRV-Tools": "spirv-tools" },
    ...{ "DirectX-Headers": "directx-headers-dev", libarchive: "libarchive-dev", rustc: "rustc", bindgen: "bindgen" },
    ...{ ninja: "ninja-build", cc: "gcc", "c++": "g++", bison: "bison", flex: "flex", flock: "util-linux" },
    ...{ "pkg-config": "pkg-config", ccache: "ccache", "ld.lld": "lld", git: "git", meson: "meson", cbindgen: "cbindgen" },
  }),
);

export function packageOf(name: string): Pick<Diagnosis, "package" | "advice"> {
  const debian = PACKAGES.get(name);
  return { package: debian, advice: debian?.includes("-15-") ? "or the one for your version of LLVM" : undefined };
}

/** The programs without which nothing can be tried. `meson` is the oldest version that will do. */
export async function programsFor(settings: GitSettings, preset?: Preset, meson = "0.53"): Promise<Diagnosis[]> {
  return Promise.all([
    versioned("git", "2.32"),
    program("flock"),
    ...(preset && settings.build === undefined ? buildTools(meson) : []),
    ...(preset && settings.capture === undefined ? await runnerTools(preset, settings) : []),
  ]);
}

/** What most commits need besides. Whether one does, only configuring it tells. */
export function librariesFor({ libraries, runner }: Preset): Promise<Diagnosis[]> {
  return Promise.all([
    ...(runner === "gl" ? ["bison", "flex"].map((name) => program(name)) : []),
    ...["mako", "yaml", "packaging"].map(pythonModule),
    ...[...new Set(libraries)].map(library),
  ]);
}

export function isMissing({ found, optional }: Diagnosis): boolean {
  return found === undefined && !optional;
}

/** Fails before the first build, and not minutes into it. */
export async function requireTools(settings: GitSettings, preset?: Preset): Promise<void> {
  const missing = (await programsFor(settings, preset)).filter(isMissing).map(({ name }) => name);
  if (missing.length > 0) throw new InputError(`missing: ${missing.join(", ")}; \`nirvet doctor\` names the packages`);
}

function buildTools(meson: string): Promise<Diagnosis>[] {
  return [
    versioned("meson", meson),
    program("ninja"),
    program("cc", process.env.CC),
    program("c++", process.env.CXX),
    program("pkg-config"),
    program("ccache").then((it) => ({ ...it, optional: true, advice: "it makes going back a commit cheap" })),
    program("ld.lld").then((it) => ({ ...it, optional: true, advice: "it links faster" })),
  ];
}

async function runnerTools({ runner }: Preset, settings: GitSettings): Promise<(Diagnosis | Promise<Diagnosis>)[]> {
  if (runner === "gl") return [glRunner(settings)];
  const holds = (pattern: string): Promise<boolean> => holdsAny(settings.corpus ?? asset("shaders"), [pattern]);
  const hasGlsl = await holds("**/*.{vert,tesc,tese,geom,frag,comp}");
  const isVulkan = runner === "vulkan";
  const fossilize = async (): Promise<Diagnosis> => ({
    ...(await program("fossilize-replay")),
    advice: "build Fossilize, and put it on PATH",
  });
  return [
    ...(hasGlsl ? [program("glslangValidator")] : []),
    ...(isVulkan && (hasGlsl || (await holds("**/*.spv"))) ? [library("vulkan")] : []),
    ...(isVulkan && (await holds("**/*.foz")) ? [fossilize()] : []),
  ];
}

function glRunner(settings: GitSettings): Diagnosis {
  if (!settings.shaderDb) {
    const advice = "or name a piglit build with --piglit";
    return { name: "shader_runner", found: findPiglit(settings), package: "piglit", advice };
  }
  const run = path.resolve(settings.shaderDb, "run");
  return { name: "shader-db's run", found: existsSync(run) ? run : undefined, advice: "run make in shader-db" };
}

async function program(name: string, override?: string): Promise<Diagnosis> {
  const found = await which(override?.split(" ")[0] || name, { nothrow: true });
  return { name, found: found ?? undefined, ...packageOf(name) };
}

async function versioned(name: string, least: string): Promise<Diagnosis> {
  const version = /\d+(?:\.\d+)+/.exec((await outputOf(name, ["--version"])) ?? "")?.[0];
  const isRecent = version !== undefined && version.localeCompare(least, "en", { numeric: true }) >= 0;
  const advice = version && !isRecent ? `${version} is too old; a backport has a newer one` : undefined;
  return { name: `${name} ${least} or later`, found: isRecent ? version : undefined, ...packageOf(name), advice };
}

async function pythonModule(name: string): Promise<Diagnosis> {
  const diagnosis = { name: `Python module ${name}`, package: `python3-${name}` };
  if ((await outputOf("python3", ["-c", `import ${name}`])) !== undefined) return { ...diagnosis, found: "python3" };
  const isHidden = (await outputOf("/usr/bin/python3", ["-c", `import ${name}`])) !== undefined;
  return isHidden ? { name: diagnosis.name, advice: "/usr/bin/python3 has it, but is not first on PATH" } : diagnosis;
}

async function library(name: string): Promise<Diagnosis> {
  return { name, found: await outputOf("pkg-config", ["--modversion", name]), ...packageOf(name) };
}

export function outputOf(command: string, args: string[], cwd?: string): Promise<string | undefined> {
  return promisify(execFile)(command, args, { cwd, maxBuffer: 256 << 20 }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}
