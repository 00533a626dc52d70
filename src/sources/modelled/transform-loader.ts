import { resolve } from "node:path";
import type { Jiti } from "jiti";
import type { Transform } from "./transform.js";

/** Loads .ts and .js transforms from anywhere, with `nirvet` standing for the running library. */
export class TransformLoader {
  private jiti?: Promise<Jiti>;
  private readonly loaded = new Map<string, Promise<Transform>>();

  /** `above` is the part of the library that uses this loader, and so cannot be imported by it. */
  constructor(private readonly above: object) {}

  /** Never rejects: a file that does not load gives a transform that throws, which fails only the shaders that need it. */
  load(file: string): Promise<Transform> {
    if (!this.loaded.has(file)) {
      const failing = (error: unknown) => () => {
        throw error;
      };
      this.loaded.set(file, this.import(file).catch(failing));
    }
    return this.loaded.get(file)!;
  }

  private async import(file: string): Promise<Transform> {
    const jiti = await (this.jiti ??= createLoader(this.above));
    // Loading synchronously keeps Node from importing a .js file itself, and so from finding some other nirvet.
    const exported = jiti(resolve(file)) as unknown;
    if (typeof exported === "function") return exported as Transform;
    const { default: main, ...named } = { ...(exported as Record<string, unknown>) };
    const functions = (typeof main === "function" ? [main] : Object.values(named)).filter(
      (it) => typeof it === "function",
    );
    if (functions.length !== 1) throw new Error(`it must export one transform, but exports ${functions.length}`);
    return functions[0] as Transform;
  }
}

async function createLoader(above: object): Promise<Jiti> {
  const [{ createJiti }, library] = await Promise.all([import("jiti"), import("../../library.js")]);
  const nirvet = { ...library, ...above };
  return createJiti(import.meta.url, { virtualModules: { nirvet }, moduleCache: false, interopDefault: false });
}
