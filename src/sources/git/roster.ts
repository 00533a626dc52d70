import type { LoggedShader } from "../../nir/logs/follow.js";
import { pairShaders } from "../../nir/logs/pair.js";

/**
 * Gives the shaders of one corpus file the same ids at every commit. A log's own ids count shaders in order, so one
 * that appears would shift the others, and unrelated shaders would be compared.
 */
export class Roster {
  /** Under their lasting ids, each as it was last seen. */
  private readonly members = new Map<string, LoggedShader>();
  private present: string[] = [];

  constructor(private readonly file: string) {}

  /** Returns a capture's shaders by their lasting ids. */
  identify(shaders: LoggedShader[]): Map<string, LoggedShader> {
    const ids = new Map<LoggedShader, string>();
    // Those last seen together go first, lest a shader that has vanished make the pairing ambiguous.
    const absent = [...this.members.keys()].filter((id) => !this.present.includes(id));
    for (const group of [this.present, absent]) {
      const candidates = group.map((id) => this.members.get(id)!);
      const free = shaders.filter((shader) => !ids.has(shader));
      for (const { before, after } of pairShaders(candidates, free)) {
        if (before && after && (group === this.present || isSameSource(before, after))) ids.set(after, before.id);
      }
    }

    const isOnly = shaders.length === 1 && this.members.size === 0;
    const identified = new Map<string, LoggedShader>();
    for (const shader of shaders) {
      const id = ids.get(shader) ?? (isOnly ? this.file : this.unusedId(shader));
      this.members.set(id, { ...shader, id });
      identified.set(id, shader);
    }
    if (shaders.length > 0) this.present = [...identified.keys()];
    return identified;
  }

  /** The shaders that a failed capture would have held, as far as is known. */
  expected(): { id: string; stage?: string }[] {
    return this.present.length > 0 ? this.present.map((id) => this.members.get(id)!) : [{ id: this.file }];
  }

  private unusedId(shader: LoggedShader): string {
    let id = `${this.file}/${shader.id}`;
    for (let count = 2; this.members.has(id); count++) id = `${this.file}/${count}-${shader.id}`;
    return id;
  }
}

function isSameSource({ last: one }: LoggedShader, { last: other }: LoggedShader): boolean {
  return one.hash === other.hash && (one.hash !== undefined || one.name === other.name);
}
