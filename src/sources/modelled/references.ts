import type { Job } from "./corpus.js";
import { KNOWN_OPERATIONS, operationsOf } from "./operations.js";
import type { CommitSpec, ImplementationSpec } from "./schema.js";
import type { Path, SeriesFile } from "./series-file.js";
import { isSlipFor, unknownName } from "./suggest.js";

const MODEL_KEYS = ["stages", "options", "targets", "rename", "retires"] as const;

/** Checks what the schema cannot: that each stage, target, shader and operation that the file names exists. */
export function checkReferences(series: SeriesFile, jobs: Job[]): void {
  checkStages(series);
  checkOperations(series, jobs);
  series.spec.commits.forEach((commit, index) => checkCommit(series, commit, ["commits", index], jobs));
}

function checkCommit({ spec, error }: SeriesFile, commit: CommitSpec, path: Path, jobs: Job[]): void {
  for (const name of Object.keys(commit.targets ?? {})) {
    const targets = Object.keys(spec.targets);
    if (!targets.includes(name)) throw error([...path, "targets", name], unknownName("target", name, targets));
  }
  const { declares, unmodelled } = commit;
  if (unmodelled !== undefined) {
    if (declares) throw error([...path, "declares"], "an unmodelled commit declares nothing: remove one of the two");
    return;
  }
  // A commit that touches nothing would replay as identical, which says nothing about the real one.
  if (!MODEL_KEYS.some((key) => Object.keys(commit[key] ?? {}).length > 0)) {
    throw error(path, `the commit changes nothing: give it one of ${MODEL_KEYS.join(", ")}, or mark it unmodelled`);
  }
  if (!declares) throw error(path, 'the commit needs "declares": preserves, {changes, reason} or {fixes, reason}');
  if (declares === "preserves") return;
  const [kind, shaders] = "fixes" in declares ? ["fixes", declares.fixes] : ["changes", declares.changes];
  const ids = jobs.map((job) => job.id);
  shaders.forEach((id, index) => {
    if (!ids.includes(id)) throw error([...path, "declares", kind, index], unknownName("shader", id, ids));
  });
}

function checkStages({ spec, error }: SeriesFile): void {
  const holders = [{ path: [] as Path, ...spec }, ...spec.commits.map((it, i) => ({ path: ["commits", i], ...it }))];
  const defined = holders.flatMap(({ path, stages = {} }) =>
    Object.keys(stages).map((name) => ({ name, path: [...path, "stages", name] })),
  );
  const used = holders.flatMap(({ path, targets = {} }) =>
    Object.entries(targets).flatMap(([target, { pipeline = [] }]) =>
      pipeline.map((name, index) => ({ name, path: [...path, "targets", target, "pipeline", index] })),
    ),
  );
  const [definedNames, usedNames] = [defined, used].map((list) => new Set(list.map(({ name }) => name)));
  for (const { name, path } of used) {
    if (!definedNames.has(name)) throw error(path, unknownName("stage", name, definedNames));
  }
  for (const { name, path } of defined) {
    if (!usedNames.has(name)) throw error(path, `no pipeline runs it: ${unknownName("stage", name, usedNames)}`);
  }
}

/**
 * NIR has operations that nirvet has never heard of, so a strange name is not yet wrong. One that is in neither our
 * tables nor the corpus, and is one slip of the finger from a name that is, is taken for a misspelling.
 */
function checkOperations({ spec, error }: SeriesFile, jobs: Job[]): void {
  const known = new Set([...KNOWN_OPERATIONS, ...jobs.flatMap((job) => operationsOf(job.source))]);
  const check = (name: string, path: Path, counterpart?: string): void => {
    const guess = known.has(name) ? undefined : [...known].find((it) => it !== counterpart && isSlipFor(name, it));
    if (guess) throw error(path, `unknown operation "${name}"; did you mean "${guess}"?`);
  };
  const checkList = (list: string[] = [], path: Path): void =>
    list.forEach((operation, index) => check(operation.split("@")[0], [...path, index]));
  const checkRenames = (names: Record<string, string> = {}, path: Path): void => {
    for (const [from, to] of Object.entries(names)) {
      check(from, [...path, from], to);
      check(to, [...path, from], from);
      known.add(from).add(to);
    }
  };
  const checkParts = (parts: ImplementationSpec | object | null | undefined, path: Path): void => {
    if (Array.isArray(parts)) parts.forEach((part, index) => checkParts(part, [...path, index]));
    else if (parts && typeof parts === "object" && "rename" in parts) checkRenames(parts.rename, [...path, "rename"]);
  };

  for (const [name, parts] of Object.entries(spec.stages ?? {})) checkParts(parts, ["stages", name]);
  for (const [name, target] of Object.entries(spec.targets)) checkList(target.illegal, ["targets", name, "illegal"]);
  spec.commits.forEach((commit, index) => {
    const path = ["commits", index];
    checkRenames(commit.rename, [...path, "rename"]);
    checkParts(commit.migration, [...path, "migration"]);
    for (const [name, parts] of Object.entries(commit.stages ?? {})) checkParts(parts, [...path, "stages", name]);
    checkList(commit.retires, [...path, "retires"]);
    for (const [name, target] of Object.entries(commit.targets ?? {})) {
      checkList(target.illegal, [...path, "targets", name, "illegal"]);
    }
  });
}
