import { existsSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { globSync } from "tinyglobby";
import which from "which";
import type { GitSettings, PresetName } from "./settings.js";

interface Driver {
  /** For `-Dgallium-drivers`. */
  drivers: string;
  /** The drm-shim library that stands in for the GPU. */
  shim?: string;
  env: Record<string, string>;
  /** Libraries that it needs beyond those of every preset, by their pkg-config names. */
  libraries?: string[];
}

const DRIVERS: Record<PresetName, Driver> = {
  softpipe: { drivers: "softpipe", env: { GALLIUM_DRIVER: "softpipe", LIBGL_ALWAYS_SOFTWARE: "1" } },
  r600: {
    drivers: "r600",
    shim: "radeon",
    env: { MESA_LOADER_DRIVER_OVERRIDE: "r600", RADEON_GPU_ID: "CAYMAN" },
    libraries: ["libdrm_radeon"],
  },
  nouveau: {
    drivers: "nouveau",
    shim: "nouveau",
    env: { MESA_LOADER_DRIVER_OVERRIDE: "nouveau", NOUVEAU_CHIPSET: "124" },
  },
};

/** shader-db's `run` insists on a render node, and shims are built only beside a hardware driver. */
const SOFTPIPE_ON_A_NODE: Driver = {
  drivers: "softpipe,r600",
  shim: "radeon",
  env: { GALLIUM_DRIVER: "softpipe", GBM_ALWAYS_SOFTWARE: "1", RADEON_GPU_ID: "CAYMAN" },
  libraries: ["libdrm_radeon"],
};

/** Variables that choose the GPU to pretend to be. The user's values win. */
const CHIP = ["RADEON_GPU_ID", "NOUVEAU_CHIPSET"];

/** Variables with which the user's shell could swap the driver under us. */
const DRIVER_CHOICE = ["GALLIUM_DRIVER", "LIBGL_ALWAYS_SOFTWARE", "MESA_LOADER_DRIVER_OVERRIDE", "DRI_PRIME"];

/** Without a capture command of the user's own, there is always a preset. */
export function presetOf({ preset, capture }: GitSettings): PresetName | undefined {
  return preset ?? (capture === undefined ? "softpipe" : undefined);
}

export function driverOf(preset: PresetName, { shaderDb }: GitSettings): Driver {
  return preset === "softpipe" && shaderDb ? SOFTPIPE_ON_A_NODE : DRIVERS[preset];
}

/** No optimisation, since the build takes longer than the shaders; assertions, since NIR_DEBUG needs them. */
export function presetBuild({ drivers, shim }: Driver): string {
  const options = [
    "-Dbuildtype=plain -Db_ndebug=false -Dlibdir=lib -Dllvm=disabled -Dvulkan-drivers= -Dplatforms=",
    `-Dglx=disabled -Degl=enabled -Dglvnd=enabled -Dgallium-drivers=${drivers}`,
    shim ? "-Dgbm=enabled -Dtools=drm-shim" : "-Dgbm=disabled",
  ];
  return [
    "set -e",
    // With the hash compiled in, every commit would link again.
    "export MESA_GIT_SHA1_OVERRIDE=nirvet",
    'if ! test -f "$NIRVET_BUILD/build.ninja"; then',
    '  rm -rf "$NIRVET_BUILD"',
    `  meson setup "$NIRVET_BUILD" --prefix "$NIRVET_PREFIX" ${options.join(" ")}`,
    "fi",
    'ninja -C "$NIRVET_BUILD"',
    'rm -rf "$NIRVET_PREFIX"',
    'meson install -C "$NIRVET_BUILD" --no-rebuild --quiet',
  ].join("\n");
}

/** The environment in which the Mesa under `prefix` loads and prints its passes. */
export function presetEnvironment({ env, shim }: Driver, prefix: string): NodeJS.ProcessEnv {
  const lib = path.join(prefix, "lib");
  const chips = CHIP.filter((name) => name in env && process.env[name]).map((name) => [name, process.env[name]]);
  return {
    ...Object.fromEntries(DRIVER_CHOICE.map((name) => [name, undefined])),
    ...env,
    ...Object.fromEntries(chips),
    NIR_DEBUG: "print",
    PIGLIT_PLATFORM: "surfaceless_egl",
    LD_LIBRARY_PATH: [lib, process.env.LD_LIBRARY_PATH].filter(Boolean).join(":"),
    LIBGL_DRIVERS_PATH: path.join(lib, "dri"),
    GBM_BACKENDS_PATH: path.join(lib, "gbm"),
    __EGL_VENDOR_LIBRARY_FILENAMES: path.join(prefix, "share/glvnd/egl_vendor.d/50_mesa.json"),
    // By name alone, since the loader splits this variable at spaces.
    ...(shim && { LD_PRELOAD: `lib${shim}_noop_drm_shim.so` }),
  };
}

/** The folder that holds piglit's `bin/shader_runner`. */
export function findPiglit({ piglit }: GitSettings): string | undefined {
  const onPath = which.sync("shader_runner", { nothrow: true });
  const candidates = piglit
    ? [piglit]
    : [
        process.env.PIGLIT_BUILD_DIR,
        onPath && path.join(onPath, "../.."),
        ...globSync(["lib*/piglit", "lib/*/piglit", "local/lib*/piglit"], {
          cwd: "/usr",
          absolute: true,
          onlyDirectories: true,
          expandDirectories: false,
          deep: 3,
        }).sort(),
      ];
  const found = candidates.find((folder) => folder && existsSync(path.join(folder, "bin/shader_runner")));
  return found ? path.resolve(found) : undefined;
}

export function piglitCapture(piglit: string): string {
  return `${quote([path.join(piglit, "bin/shader_runner")])} {} -auto -fbo`;
}

export function shaderDbCapture(shaderDb: string): string {
  return `${quote([path.resolve(shaderDb, "run")])} -j 1 {}`;
}
