/** The algebraic rules that differ between two states of a tree. */
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { SimpleGit } from "simple-git";
import { InputError } from "../../nir/tree/input-error.js";
import type { RuleOptions } from "../../rules/check.js";
import { loadRules, NIR_FOLDER } from "../../rules/load.js";
import type { RuleResult } from "../../rules/result.js";
import type { Rule, RuleFile } from "../../rules/rule.js";
import { filesChanged, readAt, Repository, type Commit } from "./repository.js";
import { uncommittedFiles } from "./uncommitted.js";

/** A commit, or the work tree. */
interface State {
  /** Empty if there is no such file. */
  read(file: string): Promise<string>;
  load(file: string): Promise<RuleFile>;
}

/** The generator and its tests name the class too, and hold no rules. */
const mayHoldRules = (file: string): boolean =>
  file.endsWith(".py") && !/(^|\/)(nir_algebraic\.py$|tests\/)/.test(file);
const holdsRules = (text: string): boolean => text.includes("AlgebraicPass(");
const identity = ({ pass, text, expectedToFail }: Rule): string => `${pass} ${text} ${expectedToFail}`;

/** Writes a file, and the modules that it imports from its own folder and from NIR's. */
async function exportModule(read: State["read"], file: string, root: string, done: Set<string>): Promise<void> {
  if (done.has(file)) return;
  done.add(file);
  const text = await read(file);
  if (!text) return;
  await mkdir(path.dirname(path.join(root, file)), { recursive: true });
  await writeFile(path.join(root, file), text);
  const imported = Array.from(text.matchAll(/^\s*(?:import|from) +(\w+)/gm), ([, name]) => name);
  const candidates = ["nir_opcodes", ...imported.filter((name) => name !== "nir_algebraic")].flatMap((name) =>
    [path.dirname(file), NIR_FOLDER].map((folder) => path.join(folder, `${name}.py`)),
  );
  await Promise.all(candidates.map((candidate) => exportModule(read, candidate, root, done)));
}

function atCommit(git: SimpleGit, commit: Commit): State {
  const read: State["read"] = (file) => readAt(git, commit, file);
  return {
    read,
    async load(file) {
      const root = await mkdtemp(path.join(tmpdir(), "nirvet-rules-"));
      try {
        await exportModule(read, file, root, new Set());
        return await loadRules(path.join(root, file), { name: file, repo: root });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const place = (error.file ?? file).replace(root + path.sep, "");
        throw new InputError(`${error.problem} (at ${commit.hash.slice(0, 12)})`, place, error.line);
      } finally {
        await rm(root, { recursive: true, force: true });
      }
    },
  };
}

function inWorkTree(root: string): State {
  return {
    read: (file) => readFile(path.join(root, file), "utf8").catch(() => ""),
    load: (file) => loadRules(path.join(root, file), { name: file, repo: root }),
  };
}

async function checkChanged(file: string, older: State, newer: State, options: RuleOptions): Promise<RuleResult[]> {
  const [oldText, newText] = await Promise.all([older.read(file), newer.read(file)]);
  if (!holdsRules(newText) || oldText === newText) return [];
  const [before, after, { checkRules }] = await Promise.all([
    holdsRules(oldText) ? older.load(file) : undefined,
    newer.load(file),
    import("../../rules/check.js"),
  ]);
  const known = new Set(before?.rules.map(identity));
  const indices = after.rules.flatMap((rule, i) => (known.has(identity(rule)) ? [] : [i]));
  return checkRules(after, options, indices);
}

/** Checks the rules that the work tree has, and that its branch lacked where it left `revision`. */
export async function checkRulesSince(revision: string, folder: string, options: RuleOptions): Promise<RuleResult[]> {
  const repository = await Repository.open(folder);
  const { git } = repository;
  const [given, head] = await Promise.all([repository.commit(revision), repository.commit("HEAD")]);
  const fork = (await git.raw(["merge-base", given.hash, head.hash]).catch(() => "")).trim();
  const base = fork && fork !== given.hash ? await repository.commit(fork) : given;
  const [root, committed, uncommitted] = await Promise.all([
    git.revparse(["--show-toplevel"]).catch(() => {
      throw new InputError("--since needs a repository with a work tree", repository.folder);
    }),
    filesChanged(git, base, head),
    uncommittedFiles(repository),
  ]);
  const results: RuleResult[] = [];
  for (const file of new Set([...committed, ...uncommitted].filter(mayHoldRules)))
    results.push(...(await checkChanged(file, atCommit(git, base), inWorkTree(root), options)));
  return results;
}

/** A file that cannot be loaded is one `unknown` result, since the other commits of a range are still worth checking. */
export async function checkRulesOfCommit(
  git: SimpleGit,
  parent: Commit,
  commit: Commit,
  options: RuleOptions,
): Promise<RuleResult[]> {
  const results: RuleResult[] = [];
  for (const file of (await filesChanged(git, parent, commit)).filter(mayHoldRules)) {
    try {
      results.push(...(await checkChanged(file, atCommit(git, parent), atCommit(git, commit), options)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const unknown = { verdict: "unknown", status: "undecided", obstacle: "could-not-run" } as const;
      results.push({ rule: "", pass: "", file, line: error.line ?? 1, reason: error.problem, ...unknown });
    }
  }
  return results;
}
