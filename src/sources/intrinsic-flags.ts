/** Asks the user's own Mesa how freely each intrinsic may be moved. */
import { execFile, type ExecFileException } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import type { IntrinsicFlags, Purity } from "../nir/spec/intrinsics/flags.js";
import { messageOf } from "../series/judge.js";

export const INTRINSICS = "src/compiler/nir/nir_intrinsics.py";

/** Tells the user, in one line, of something that does not stop the run. */
export type Notice = (message: string) => void;

const TIMEOUT_MS = 30_000;
/** The script comes on standard input and is never imported, so Python writes nothing beside it. */
const RUNNER = `
import json, sys
scope = {"__name__": "nir_intrinsics"}
exec(compile(sys.stdin.buffer.read(), "nir_intrinsics.py", "exec"), scope)
print("\\n" + json.dumps({name: str(it.flags) for name, it in scope["INTR_OPCODES"].items()}))
`;

function purityOf(flags: string): Purity {
  if (!/CAN_ELIMINATE\b/.test(flags)) return "effect";
  return /CAN_REORDER\b/.test(flags) ? "reorderable" : "eliminable";
}

const lastLine = (text: string): string => text.trim().split("\n").at(-1)!;

function causeOf({ code, killed, signal }: ExecFileException, stderr: string): string {
  if (code === "ENOENT") return "python3 is not installed";
  if (killed) return `it ran for more than ${TIMEOUT_MS / 1000} s`;
  return lastLine(stderr) || `python3 ended with ${signal ?? code}`;
}

function runPython(script: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIMEOUT_MS, maxBuffer: 16 << 20 };
    const child = execFile("python3", ["-I", "-B", "-c", RUNNER], options, (error, stdout, stderr) =>
      error ? reject(new Error(causeOf(error, stderr))) : resolve(stdout),
    );
    // A Python that stops before it has read everything is reported by its exit.
    child.stdin?.on("error", () => {}).end(script);
  });
}

/** Runs the script that `read` gives. Any failure is a notice about `name`, and means no flags. */
export async function flagsFrom(
  name: string,
  read: () => Promise<string>,
  notice: Notice,
): Promise<IntrinsicFlags | undefined> {
  try {
    const output = await runPython(await read());
    const declared = JSON.parse(lastLine(output)) as Record<string, string>;
    return Object.fromEntries(Object.entries(declared).map(([intrinsic, flags]) => [intrinsic, purityOf(flags)]));
  } catch (error) {
    notice(`${name} could not be run (${messageOf(error)}), so intrinsics without a model count as side effects`);
    return undefined;
  }
}

function scriptAround(folder: string): string | undefined {
  const file = path.join(folder, INTRINSICS);
  if (existsSync(file)) return file;
  return path.dirname(folder) === folder ? undefined : scriptAround(path.dirname(folder));
}

/** The flags of the working tree that `repo`, or else the current folder, is in. */
export async function flagsOfCheckout(repo: string | undefined, notice: Notice): Promise<IntrinsicFlags | undefined> {
  const file = scriptAround(path.resolve(repo ?? process.cwd()));
  if (file === undefined) return undefined;
  const read = async (): Promise<string> => {
    // Anyone may put such a file above a shared folder like /tmp.
    const { uid } = await stat(file);
    const isTrusted = repo !== undefined || uid === 0 || uid === (process.getuid?.() ?? uid);
    if (!isTrusted) throw new Error("it is another user's; --repo allows it");
    return readFile(file, "utf8");
  };
  return flagsFrom(file, read, notice);
}
