import { renameOperations } from "../../nir/edit/rewrite.js";
import type { Shader } from "../../nir/tree/types.js";
import type { Assumptions } from "../../core/assumptions.js";
import { messageOf } from "../../series/judge.js";
import type { Compiled, Failed } from "../../series/series.js";
import { parseShader } from "../../nir/syntax/parse.js";
import { printShader } from "../../nir/syntax/print.js";
import type { Job } from "./corpus.js";
import type { Part, Renames, State } from "./history.js";
import { illegalIn, KNOWN_OPERATIONS } from "./operations.js";
import { applyRules } from "./rules/apply.js";
import type { TransformLoader } from "./transform-loader.js";
import type { Options, Transform } from "./transform.js";

/** Runs the modelled compiler as of any revision. */
export class Compiler {
  private readonly transforms = new Map<string, Transform>();
  private readonly partIds = new Map<Part, number>();
  private readonly outputs = new Map<string, Omit<Compiled, "source"> | Failed>();

  constructor(
    private readonly states: State[],
    private readonly loader: TransformLoader,
  ) {}

  /** Loads the transforms of the stages in use at a revision, and those of every migration. */
  async prepare(revision: number): Promise<void> {
    const { stages, targets } = this.states[revision];
    const running = [...targets.values()].flatMap(({ pipeline }) => pipeline.flatMap((name) => stages.get(name) ?? []));
    for (const part of [...running, ...this.states.flatMap((state) => state.migration ?? [])]) {
      if (part.kind === "file") this.transforms.set(part.file, await this.loader.load(part.file));
    }
  }

  compile(job: Job, revision: number): Compiled | Failed {
    const key = `${job.id}\n${this.configuration(job.target, revision)}`;
    if (!this.outputs.has(key)) this.outputs.set(key, this.runPipeline(job, revision));
    const output = this.outputs.get(key)!;
    return output.kind === "failed" ? output : { ...output, source: () => this.lift(job, revision) };
  }

  /** The migration of the commit that leads to a revision, if the checker needs one. */
  migration(revision: number): ((shader: Shader, target: string) => Shader) | undefined {
    const { migration, renames } = this.states[revision];
    // A rename between two operations that the checker knows is left for it to judge: migrating would hide a wrong one.
    const names = Object.entries(renames).filter((pair) => !pair.every((name) => KNOWN_OPERATIONS.has(name)));
    if (!migration && names.length === 0) return undefined;
    const parts: Part[] = [{ kind: "rename", names: Object.fromEntries(names), since: revision }, ...(migration ?? [])];
    return (shader, target) => {
      // Old NIR means what the old options made it mean.
      const options = this.states[revision - 1].targets.get(target)?.options ?? {};
      return parts.reduce((lifted, part) => this.runPart(part, lifted, options), structuredClone(shader));
    };
  }

  /** Equal for two revisions in which a target compiles alike, as it does across most commits. */
  private configuration(target: string, revision: number): string {
    const { stages, targets, retired } = this.states[revision];
    const parts = targets.get(target)!.pipeline.flatMap((name) => stages.get(name) ?? []);
    for (const part of parts) if (!this.partIds.has(part)) this.partIds.set(part, this.partIds.size);
    const renames = this.states.slice(0, revision + 1).flatMap((state) => Object.entries(state.renames));
    return JSON.stringify([targets.get(target), parts.map((part) => this.partIds.get(part)), retired, renames]);
  }

  private runPipeline({ source, target }: Job, revision: number): Omit<Compiled, "source"> | Failed {
    const { stages, targets, retired } = this.states[revision];
    const { options, pipeline, illegal } = targets.get(target)!;
    const failed = (reason: string): Failed => ({ kind: "failed", stage: source.stage, reason });
    let [shader, vocabulary] = [structuredClone(source), 0];

    for (const name of pipeline) {
      for (const part of stages.get(name) ?? []) {
        try {
          this.translate(shader, vocabulary, part.since);
          [shader, vocabulary] = [this.runPart(part, shader, options), part.since];
        } catch (error) {
          return failed(`stage ${name}${part.kind === "file" ? ` (${part.label})` : ""} threw: ${messageOf(error)}`);
        }
      }
    }
    try {
      this.translate(shader, vocabulary, revision);
      const text = printShader(shader);
      // Text that does not parse would otherwise surface later, as bad input and not as this commit's fault.
      parseShader(text);
      const violations = illegalIn(shader, [...illegal, ...retired]).map((it) => `${it} is not legal on ${target}`);
      const assume = assumptionsOf(options);
      return { kind: "compiled", stage: source.stage, text, shader: () => parseShader(text), assume, violations };
    } catch (error) {
      return failed(`the pipeline left something that is not NIR: ${messageOf(error)}`);
    }
  }

  private runPart(part: Part, shader: Shader, options: Options): Shader {
    if (part.kind === "rules") applyRules(shader, part.rules, options);
    if (part.kind === "rename") renameOperations(shader, part.names);
    if (part.kind !== "file") return shader;

    const result: unknown = this.transforms.get(part.file)!(shader, Object.freeze({ ...options }));
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new Error("a transform cannot be async");
    }
    // A JavaScript one-liner may well return what `rewrite` does.
    if (typeof result !== "object" || result === null) return shader;
    if (!("functions" in result)) throw new Error("a transform returns a shader or nothing");
    return result as Shader;
  }

  /** A real rename also edits every pass, so each stage is shown the names that it was written for. */
  private translate(shader: Shader, from: number, to: number): void {
    const between = this.states.slice(Math.min(from, to) + 1, Math.max(from, to) + 1).map((state) => state.renames);
    for (const names of from < to ? between : between.reverse().map(inverse)) {
      if (Object.keys(names).length > 0) renameOperations(shader, names);
    }
  }

  private lift({ source, target }: Job, revision: number): Shader {
    let shader = structuredClone(source);
    for (let index = 1; index <= revision; index++) shader = this.migration(index)?.(shader, target) ?? shader;
    return shader;
  }
}

function inverse(names: Renames): Renames {
  return Object.fromEntries(Object.entries(names).map(([from, to]) => [to, from]));
}

/** The options that also say what a shader means. Mesa's default for each flag is false. */
export function assumptionsOf(options: Options): Assumptions {
  return {
    discardIsDemote: Boolean(options.discard_is_demote),
    hasBaseWorkgroupId: Boolean(options.has_base_workgroup_id),
    hasBaseGlobalInvocationId: Boolean(options.has_base_global_invocation_id),
    ...(typeof options.subgroup_size === "number" && { subgroupSize: options.subgroup_size }),
  };
}
