import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import which from "which";
import { InputError } from "../../nir/tree/input-error.js";
import { driverOf, findPiglit, presetOf } from "./presets.js";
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

const LIBRARY_PACKAGES: Record<string, string> = {
  libglvnd: "libglvnd-dev",
  libdrm: "libdrm-dev",
  libdrm_radeon: "libdrm-dev",
  expat: "libexpat1-dev",
  zlib: "zlib1g-dev",
};

/** Looks for everything that these settings need. */
export function diagnose(settings: GitSettings): Promise<Diagnosis[]> {
  const preset = presetOf(settings);
  return Promise.all([
    versioned("git", "2.32", "git"),
    program("flock", "util-linux"),
    ...(preset && settings.build === undefined ? buildTools(driverOf(preset, settings).libraries) : []),
    ...(settings.capture === undefined ? [runner(settings)] : []),
  ]);
}

export function isMissing({ found, optional }: Diagnosis): boolean {
  return found === undefined && !optional;
}

/** Fails before the first build, and not minutes into it. */
export async function requireTools(settings: GitSettings): Promise<void> {
  const missing = (await diagnose(settings)).filter(isMissing).map(({ name }) => name);
  if (missing.length > 0) throw new InputError(`missing: ${missing.join(", ")}; \`nirvet doctor\` names the packages`);
}

function buildTools(libraries: string[] = []): Promise<Diagnosis>[] {
  return [
    versioned("meson", "1.1", "meson"),
    program("ninja", "ninja-build"),
    program("cc", "gcc", process.env.CC),
    program("c++", "g++", process.env.CXX),
    program("bison", "bison"),
    program("flex", "flex"),
    program("pkg-config", "pkg-config"),
    ...["mako", "yaml", "packaging"].map(pythonModule),
    ...["libglvnd", "libdrm", "expat", "zlib", ...libraries].map(library),
    program("ccache", "ccache").then((it) => ({ ...it, optional: true, advice: "it makes going back a commit cheap" })),
  ];
}

function runner(settings: GitSettings): Diagnosis {
  if (!settings.shaderDb) {
    const advice = "or name a piglit build with --piglit";
    return { name: "shader_runner", found: findPiglit(settings), package: "piglit", advice };
  }
  const run = path.resolve(settings.shaderDb, "run");
  return { name: "shader-db's run", found: existsSync(run) ? run : undefined, advice: "run make in shader-db" };
}

async function program(name: string, debian: string, override?: string): Promise<Diagnosis> {
  const found = await which(override?.split(" ")[0] || name, { nothrow: true });
  return { name, found: found ?? undefined, package: debian };
}

async function versioned(name: string, least: string, debian: string): Promise<Diagnosis> {
  const version = /\d+(?:\.\d+)+/.exec((await outputOf(name, ["--version"])) ?? "")?.[0];
  const isRecent = version !== undefined && version.localeCompare(least, "en", { numeric: true }) >= 0;
  const advice = version && !isRecent ? `${version} is too old; a backport has a newer one` : undefined;
  return { name: `${name} ${least} or later`, found: isRecent ? version : undefined, package: debian, advice };
}

async function pythonModule(name: string): Promise<Diagnosis> {
  const diagnosis = { name: `Python module ${name}`, package: `python3-${name}` };
  if ((await outputOf("python3", ["-c", `import ${name}`])) !== undefined) return { ...diagnosis, found: "python3" };
  const isHidden = (await outputOf("/usr/bin/python3", ["-c", `import ${name}`])) !== undefined;
  return isHidden ? { name: diagnosis.name, advice: "/usr/bin/python3 has it, but is not first on PATH" } : diagnosis;
}

async function library(name: string): Promise<Diagnosis> {
  return { name, found: await outputOf("pkg-config", ["--modversion", name]), package: LIBRARY_PACKAGES[name] };
}

function outputOf(command: string, args: string[]): Promise<string | undefined> {
  return promisify(execFile)(command, args).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}
