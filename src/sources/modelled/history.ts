import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../nir/tree/input-error.js";
import { parseRule, type Rule } from "./rules/parse.js";
import type { CommitSpec, ImplementationSpec, PartSpec } from "./schema.js";
import type { Path, SeriesFile } from "./series-file.js";
import { unknownName } from "./suggest.js";
import type { Options } from "./transform.js";

export type Renames = Record<string, string>;

/** One piece of a stage or of a migration. `since` is the revision whose vocabulary it is written in. */
export type Part = { since: number } & (
  { kind: "file"; file: string; label: string } | { kind: "rules"; rules: Rule[] } | { kind: "rename"; names: Renames }
);

export interface Target {
  options: Options;
  pipeline: string[];
  illegal: string[];
}

/** The compiler as of one revision. */
export interface State {
  stages: ReadonlyMap<string, Part[]>;
  targets: ReadonlyMap<string, Target>;
  retired: string[];
  /** What the commit that led here renamed. */
  renames: Renames;
  /** That commit's explicit migration. */
  migration?: Part[];
}

/** The state before the first commit, and after each. */
export function historyOf(series: SeriesFile): State[] {
  const { stages = {}, targets, commits } = series.spec;
  const reader = new PartReader(series);
  const states: State[] = [
    {
      stages: new Map(Object.entries(stages).map(([name, spec]) => [name, reader.parts(spec, ["stages", name], 0)])),
      targets: new Map(
        Object.entries(targets).map(([name, { options = {}, pipeline, illegal = [] }]) => [
          name,
          { options, pipeline, illegal },
        ]),
      ),
      retired: [],
      renames: {},
    },
  ];
  for (const [index, commit] of commits.entries()) {
    const [before, path, since] = [states[index], ["commits", index], index + 1];
    const renames = commit.rename ?? {};
    states.push({
      stages: stagesAfter(before, commit, reader, path, since),
      targets: targetsAfter(before, commit),
      retired: [...before.retired.map((it) => renamed(it, renames)), ...(commit.retires ?? [])],
      renames,
      migration:
        commit.migration === undefined ? undefined : reader.parts(commit.migration, [...path, "migration"], since),
    });
  }
  return states;
}

function stagesAfter(
  before: State,
  commit: CommitSpec,
  reader: PartReader,
  path: Path,
  since: number,
): State["stages"] {
  const stages = new Map(before.stages);
  for (const [name, spec] of Object.entries(commit.stages ?? {})) {
    const at = [...path, "stages", name];
    if (spec === null) {
      stages.delete(name);
    } else if (typeof spec === "object" && "add_rules" in spec) {
      const parts = [...(stages.get(name) ?? [])];
      const added = reader.rules(spec.add_rules, [...at, "add_rules"]);
      // Old and new rules run together, so that each can feed the other.
      const last = parts.at(-1);
      if (last?.kind === "rules") parts.pop();
      const kept = last?.kind === "rules" ? last.rules : [];
      stages.set(name, [...parts, { kind: "rules", rules: [...kept, ...added], since }]);
    } else {
      stages.set(name, reader.parts(spec, at, since));
    }
  }
  return stages;
}

function targetsAfter(before: State, commit: CommitSpec): State["targets"] {
  return new Map(
    [...before.targets].map(([name, target]) => {
      const change = commit.targets?.[name];
      const options = Object.entries({ ...target.options, ...commit.options, ...change?.options });
      return [
        name,
        {
          options: Object.fromEntries(options.filter(([, value]) => value !== null)) as Options,
          pipeline: change?.pipeline ?? target.pipeline,
          illegal: change?.illegal ?? target.illegal.map((it) => renamed(it, commit.rename ?? {})),
        },
      ];
    }),
  );
}

function renamed(operation: string, names: Renames): string {
  return operation.replace(/^\w+/, (name) => (Object.hasOwn(names, name) ? names[name] : name));
}

class PartReader {
  /** Every option that the series sets anywhere, even to false. */
  private readonly options: Set<string>;

  constructor(private readonly series: SeriesFile) {
    const { targets, commits } = series.spec;
    const setters = [
      ...Object.values(targets),
      ...commits,
      ...commits.flatMap((it) => Object.values(it.targets ?? {})),
    ];
    this.options = new Set(setters.flatMap((setter) => Object.keys(setter.options ?? {})));
  }

  parts(spec: ImplementationSpec, path: Path, since: number): Part[] {
    if (!Array.isArray(spec)) return [this.part(spec, path, since)];
    return spec.map((part, index) => this.part(part, [...path, index], since));
  }

  rules(texts: string[], path: Path): Rule[] {
    return texts.map((text, index) => {
      try {
        const rule = parseRule(text);
        const unset = rule.condition?.options.find((name) => !this.options.has(name));
        if (unset) throw new InputError(`no target or commit sets it: ${unknownName("option", unset, this.options)}`);
        return rule;
      } catch (error) {
        throw error instanceof InputError ? this.series.error([...path, index], error.problem) : error;
      }
    });
  }

  private part(spec: PartSpec, path: Path, since: number): Part {
    if (typeof spec !== "string") {
      if ("rename" in spec) return { kind: "rename", names: spec.rename, since };
      return { kind: "rules", rules: this.rules(spec.rules, [...path, "rules"]), since };
    }
    const file = resolve(this.series.folder, spec);
    if (!/\.[cm]?[jt]s$/.test(spec)) throw this.series.error(path, `a transform is a .ts or .js file, not "${spec}"`);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw this.series.error(path, `there is no file ${spec}`);
    return { kind: "file", file, label: spec, since };
  }
}
