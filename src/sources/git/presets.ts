import path from "node:path";
import { globSync } from "tinyglobby";
import { InputError } from "../../nir/tree/input-error.js";
import { unknownName } from "../modelled/suggest.js";
import { bundledPresets, readPresetFile, type MesonOptions, type PresetSpec } from "./preset-files.js";
import type { GitSettings } from "./settings.js";

/** A preset with its defaults, its chip and the user's meson options filled in. */
export interface Preset extends Omit<PresetSpec, "chips"> {
  name: string;
  meson: MesonOptions;
  /** The user's, which win over the preset's in every commit. */
  overrides: MesonOptions;
  libraries: string[];
  env: Record<string, string>;
}

export const DEFAULT_PRESET = "softpipe";

/** shader-db's `run` insists on a render node, and shims are built only beside a hardware driver. */
const SOFTPIPE_ON_A_NODE: PresetSpec = {
  runner: "gl",
  meson: { "gallium-drivers": ["softpipe|swrast", "r600"] },
  shim: "radeon",
  last_dumps: { NIR_DEBUG: "tgsi" },
  env: { GALLIUM_DRIVER: "softpipe", GBM_ALWAYS_SOFTWARE: "1", RADEON_GPU_ID: "CAYMAN" },
  libraries: ["libdrm_radeon"],
};

/** Variables with which the user's shell could swap the driver under us. */
const DRIVER_CHOICE = [
  ...["GALLIUM_DRIVER", "LIBGL_ALWAYS_SOFTWARE", "MESA_LOADER_DRIVER_OVERRIDE", "DRI_PRIME"],
  ...["VK_ADD_DRIVER_FILES", "VK_INSTANCE_LAYERS", "VK_LOADER_DRIVERS_SELECT"],
];

/** The user's own come first, and replace bundled ones of the same name. */
export async function knownPresets({ presets: own }: GitSettings): Promise<Map<string, PresetSpec>> {
  return new Map(Object.entries({ ...own, ...(await bundledPresets()).presets, ...own }));
}

/** Without a capture command of the user's own, there is always a preset. */
export async function presetOf(settings: GitSettings): Promise<Preset | undefined> {
  const name = settings.preset ?? (settings.capture === undefined ? DEFAULT_PRESET : undefined);
  if (settings.meson && (name === undefined || settings.build !== undefined)) {
    throw new InputError("--meson changes a preset's build, and this run has a build of its own");
  }
  if (name === undefined && settings.chip !== undefined) throw new InputError("--chip needs a --preset");
  if (name === undefined) return undefined;

  const { meson, runners } = await bundledPresets();
  const { chips, ...spec } = await specOf(name, settings);
  const runner = runners[spec.runner];
  return {
    ...spec,
    name,
    meson: { ...meson, ...runner.meson, ...(spec.shim && { tools: ["drm-shim"] }), ...spec.meson },
    overrides: settings.meson ?? {},
    libraries: [...runner.libraries, ...(spec.libraries ?? [])],
    env: { ...spec.env, ...chipVariable(name, chips, settings.chip) },
  };
}

async function specOf(name: string, settings: GitSettings): Promise<PresetSpec> {
  if (/\.ya?ml$/i.test(name)) return readPresetFile(name);
  if (name === DEFAULT_PRESET && settings.shaderDb) return SOFTPIPE_ON_A_NODE;
  const known = await knownPresets(settings);
  const spec = known.get(name);
  if (!spec) throw new InputError(unknownName("preset", name, known.keys()));
  return spec;
}

/** A shim falls back to its default on a name that it does not know, so `--chip` takes only the listed ones. */
function chipVariable(preset: string, chips: PresetSpec["chips"], chosen: string | undefined): Record<string, string> {
  if (!chips && chosen !== undefined) throw new InputError(`the preset ${preset} has no choice of chips`);
  if (!chips) return {};
  const { variable, values } = chips;
  const byName = new Map(Array.isArray(values) ? values.map((value) => [value, value]) : Object.entries(values));
  if (chosen === undefined) return { [variable]: process.env[variable] || [...byName.values()][0] };
  const value = byName.get(chosen);
  if (value !== undefined) return { [variable]: value };
  throw new InputError(`${preset} has the chips ${[...byName.keys()].join(", ")}; for another, set ${variable}`);
}

/** The environment in which the Mesa under `prefix` loads and prints its passes. */
export function presetEnvironment({ env, shim, runner }: Preset, prefix: string): NodeJS.ProcessEnv {
  const lib = path.join(prefix, "lib");
  return {
    ...Object.fromEntries(DRIVER_CHOICE.map((name) => [name, undefined])),
    ...env,
    NIR_DEBUG: "print",
    PIGLIT_PLATFORM: "surfaceless_egl",
    LD_LIBRARY_PATH: [lib, process.env.LD_LIBRARY_PATH].filter(Boolean).join(":"),
    LIBGL_DRIVERS_PATH: path.join(lib, "dri"),
    GBM_BACKENDS_PATH: path.join(lib, "gbm"),
    __EGL_VENDOR_LIBRARY_FILENAMES: path.join(prefix, "share/glvnd/egl_vendor.d/50_mesa.json"),
    ...(runner === "vulkan" && vulkanEnvironment(prefix)),
    // By name alone, since the loader splits this variable at spaces.
    ...(shim && { LD_PRELOAD: `lib${shim}_noop_drm_shim.so` }),
  };
}

/** Laid over that environment, it has the driver print each shader's last dump, and no pass. */
export function lastDumpsEnvironment({ last_dumps: flags, env }: Preset): NodeJS.ProcessEnv | undefined {
  if (!flags) return undefined;
  const given: NodeJS.ProcessEnv = { ...process.env, ...env, NIR_DEBUG: undefined };
  const joined = Object.entries(flags).map(([name, value]) => [name, [given[name], value].filter(Boolean).join(",")]);
  return { NIR_DEBUG: undefined, ...Object.fromEntries(joined) };
}

function vulkanEnvironment(prefix: string): NodeJS.ProcessEnv {
  const folder = path.join(prefix, "share/vulkan/icd.d");
  // Left empty, the variable would let the loader find the system's drivers.
  const drivers = globSync("*.json", { cwd: folder, absolute: true }).join(":") || folder;
  return {
    VK_DRIVER_FILES: drivers,
    VK_ICD_FILENAMES: drivers,
    VK_LOADER_LAYERS_DISABLE: "~implicit~",
    NODEVICE_SELECT: "1",
  };
}
