import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { InputError } from "../nir/tree/input-error.js";
import { parseRules, type Loaded } from "./parse.js";
import type { RuleFile } from "./rule.js";

const LOADER = fileURLToPath(new URL("../../assets/load-rules.py", import.meta.url));
const LIMITS = { maxBuffer: 256 << 20, timeout: 120_000 };

/** Where a Mesa tree keeps its opcodes. */
export const NIR_FOLDER = "src/compiler/nir";

interface Failure {
  error: string;
  file?: string;
  line?: number;
}

function foldersAbove(file: string): string[] {
  const folder = path.dirname(file);
  return folder === file ? [] : [folder, ...foldersAbove(folder)];
}

/** The folder with `nir_opcodes.py`: the file's own, that of the tree it lies in, or else that of `repo`. */
function nirFolderOf(file: string, repo: string): string | undefined {
  const roots = [...foldersAbove(file), ...foldersAbove(path.resolve(repo, "_"))];
  const folders = [path.dirname(file), ...roots.map((root) => path.join(root, NIR_FOLDER))];
  return folders.find((folder) => existsSync(path.join(folder, "nir_opcodes.py")));
}

async function runLoader(file: string, nirFolder: string, name: string): Promise<Loaded | Failure> {
  try {
    // -B, so that no __pycache__ appears in the user's tree.
    const { stdout } = await promisify(execFile)("python3", ["-B", LOADER, file, nirFolder], LIMITS);
    return JSON.parse(stdout);
  } catch (error) {
    const { code, killed, stderr } = error as { code?: unknown; killed?: boolean; stderr?: string };
    if (code === "ENOENT") throw new InputError("rules are read by running python3, which is not on the path");
    const cause = killed ? "it did not finish" : stderr?.trim().split("\n").at(-1) || "it gave no answer";
    throw new InputError(`python3 could not run it: ${cause}`, name);
  }
}

/** Runs the file's Python. `name` is what messages and results call it. */
export async function loadRules(given: string, { name = given, repo = "." } = {}): Promise<RuleFile> {
  const file = path.resolve(given);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(stats ? "it is a folder, not a file of rules" : "no such file", name);
  const answer = await runLoader(file, nirFolderOf(file, repo) ?? "", name);
  if (!("error" in answer)) return parseRules(answer, name);
  throw new InputError(
    answer.error,
    answer.file && answer.file !== file ? answer.file : name,
    answer.line ?? undefined,
  );
}
