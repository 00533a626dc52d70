/** Mesa renames, retypes and removes its options, so a preset's are fitted to each commit's own. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import { quote } from "shell-quote";
import which from "which";
import { WRAPPER } from "./coverage.js";
import type { MesonOptions } from "./preset-files.js";
import type { Preset } from "./presets.js";

export interface DeclaredOption {
  type: string;
  choices?: string[];
}

export const OPTION_FILES = ["meson.options", "meson_options.txt"];

/** Meson's own, which no project declares. */
const BUILT_IN =
  /^(?:buildtype|debug|optimization|\w*dir|wrap_mode|werror|warning_level|unity|strip|default_library|force_fallback_for|(?:pkg_config|cmake_prefix)_path|(?:b|c|cpp|rust)_\w+|(?:build|python)\..+|.+:.+)$/;
const STRING_OR_COMMENT = /'''[^]*?'''|'(?:[^'\\\n]|\\.)*'|#.*/g;

export function declaredOptions(text: string): Map<string, DeclaredOption> {
  // A description may hold anything, and no name or choice has a space.
  const code = text.replace(STRING_OR_COMMENT, (token) => (token[0] === "#" || /\s/.test(token) ? "" : token));
  const entries = code.split(/\boption\s*\(/).flatMap((call): [string, DeclaredOption][] => {
    const [name, type] = [/^\s*'([^']+)'/, /\btype\s*:\s*'(\w+)'/].map((pattern) => pattern.exec(call)?.[1]);
    const listed = /\bchoices\s*:\s*\[([^\]]*)\]/.exec(call)?.[1];
    const choices = listed === undefined ? undefined : Array.from(listed.matchAll(/'([^']*)'/g), ([, it]) => it);
    return name && type ? [[name, { type, choices }]] : [];
  });
  return new Map(entries);
}

export async function optionsOfTree(tree: string): Promise<Map<string, DeclaredOption>> {
  const texts = OPTION_FILES.map((name) => readFile(path.join(tree, name), "utf8").catch(() => ""));
  return declaredOptions((await Promise.all(texts)).join("\n"));
}

export function isKnownOption(name: string, declared: Map<string, DeclaredOption>): boolean {
  return declared.has(name) || BUILT_IN.test(name);
}

/** The `-D` arguments for a commit. An option that it does not have is left out. */
export function mesonArguments(preset: Preset, declared: Map<string, DeclaredOption>): string[] {
  const fallbacks = Object.entries(preset.meson_without ?? {}).filter(([name]) => !declared.has(name));
  const wanted: MesonOptions = Object.assign({}, preset.meson, ...fallbacks.map(([, it]) => it), preset.overrides);
  return Object.entries(wanted)
    .filter(([name]) => isKnownOption(name, declared))
    .map(([name, value]) => `-D${name}=${spelling(value, declared.get(name))}`);
}

function spelling(value: MesonOptions[string], option: DeclaredOption | undefined): string {
  const text = String(value);
  if (!option) return text;
  const { type, choices } = option;
  const offered = (...names: string[]): string => names.find((name) => choices?.includes(name)) ?? names[0];
  const items = type === "array" ? text.split(",") : undefined;
  if (items) return items.map((item) => offered(...item.split("|"))).join(",");
  const [isOn, isOff] = [/^(?:true|enabled)$/.test(text), /^(?:false|disabled)$/.test(text)];
  if ((!isOn && !isOff) || type === "string") return text;
  if (type === "boolean") return String(isOn);
  return isOn ? offered("enabled", "true") : offered("disabled", "false");
}

/** Configures `folder`, which is a word of the shell. */
export function setupCommand(folder: string, options: string[]): string {
  return `meson setup ${folder} --prefix "$NIRVET_PREFIX" ${quote(options)}`;
}

/** Meson would add ccache itself, but not to a compiler that it is given. */
function compiler(variable: string, usual: string): string {
  const given = process.env[variable] || usual;
  const isCached = /ccache/.test(given) || !which.sync("ccache", { nothrow: true });
  return `${variable}=${WRAPPER} ${isCached ? "" : "ccache "}${given}`;
}

/** Linking is most of a small edit's build, and lld is several times faster than GNU ld. */
function linker(): string[] {
  const isChosen = process.env.CC_LD || process.env.CXX_LD || /-fuse-ld/.test(process.env.LDFLAGS ?? "");
  return isChosen || !which.sync("ld.lld", { nothrow: true }) ? [] : ["CC_LD=lld", "CXX_LD=lld"];
}

/** Configures anew when the options differ from the last commit's, then builds and installs. */
export function presetBuild(options: string[], jobs: number | undefined): string {
  const stamp = '"$NIRVET_BUILD/nirvet-options"';
  const compilers = [compiler("CC", "cc"), compiler("CXX", "c++"), ...linker()];
  const spelt = quote([[...compilers, ...options.toSorted()].join(" ")]);
  return [
    "set -e",
    // With the hash compiled in, every commit would link again.
    "export MESA_GIT_SHA1_OVERRIDE=nirvet",
    // Some builds run the new compiler on their own OpenCL C. The captures are what is validated.
    "export NIR_DEBUG=novalidate",
    `export ${quote(compilers)}`,
    `if test "$(cat ${stamp} 2>/dev/null)" != ${spelt}; then`,
    '  rm -rf "$NIRVET_BUILD"',
    `  ${setupCommand('"$NIRVET_BUILD"', options)}`,
    `  printf %s ${spelt} > ${stamp}`,
    "fi",
    `ninja -C "$NIRVET_BUILD"${jobs ? ` -j ${jobs}` : ""}`,
    'rm -rf "$NIRVET_PREFIX"',
    'meson install -C "$NIRVET_BUILD" --no-rebuild --quiet',
  ].join("\n");
}
