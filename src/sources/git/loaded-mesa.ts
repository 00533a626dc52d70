import { readdir, readFile } from "node:fs/promises";
import path from "node:path";

/** The libraries that hold a compiler, or choose the one that loads. */
const MESA_LIBRARY = /\/(?:libgallium[^/]*|\w+_dri\.so|lib(?:EGL|GLX)_mesa\.so[^/]*|libvulkan_\w+\.so|libOSMesa[^/]*)$/;
const SYSTEM_FOLDER = /^(?:\/usr)?\/lib(?:32|64)?\//;

/** Makes the dynamic loader write what each process loads to a file in `folder`. */
export function tracingEnvironment(folder: string): NodeJS.ProcessEnv {
  return { LD_DEBUG: "files", LD_DEBUG_OUTPUT: path.join(folder, "loaded") };
}

export async function loadedMesa(folder: string): Promise<string[]> {
  const traces = (await readdir(folder)).filter((name) => name.startsWith("loaded."));
  const texts = await Promise.all(traces.map((name) => readFile(path.join(folder, name), "utf8")));
  const libraries = texts.flatMap((text) => Array.from(text.matchAll(/calling init: (.+)/g), (found) => found[1]));
  return [...new Set(libraries.filter((file) => MESA_LIBRARY.test(file)))];
}

/**
 * Says so if the Mesa that ran is not the one that was built. A preset installs to a known `prefix`. The user's own
 * commands may install anywhere, or use no shared Mesa at all, so for them only the system's Mesa alone is wrong.
 */
export function wrongMesa(loaded: string[], prefix: string | undefined): string | undefined {
  const isForeign = (file: string): boolean => (prefix ? !file.startsWith(`${prefix}/`) : SYSTEM_FOLDER.test(file));
  const foreign = loaded.filter(isForeign);
  if (foreign.length > 0 && (prefix || foreign.length === loaded.length)) {
    return `the capture loaded ${foreign[0]}, and not the Mesa that was just built`;
  }
  return prefix && loaded.length === 0 ? "the capture did not load the Mesa that was just built" : undefined;
}
