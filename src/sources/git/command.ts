import { spawn } from "node:child_process";
import { closeSync, fstatSync, ftruncateSync, openSync, writeSync } from "node:fs";
import { constants } from "node:os";

export interface Command {
  /** For `sh -c`. Names reach it through `env`, never as part of this text. */
  script: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Files to write to; they may be the same one. */
  stdout: string;
  stderr: string;
  seconds: number;
  /** A descriptor to keep open for as long as any process of the command may live. */
  lock: number;
}

export type Ending =
  | { kind: "exited"; status: number }
  | { kind: "signalled"; signal: string }
  | { kind: "timed-out"; seconds: number }
  | { kind: "flooded" }
  | { kind: "out-of-room" };

export type Run = (command: Pick<Command, "script" | "env" | "stdout" | "stderr">) => Promise<Ending>;

/** An optimisation loop that never ends prints a dump on every turn. */
const MAX_OUTPUT_BYTES = 400 << 20;

/**
 * Runs $1 beside a watchdog that reads descriptor 3. That closes when nirvet dies, even of SIGKILL, and the watchdog
 * then ends the process group. It asks first, since ninja has to pass the signal on to compilers in other groups.
 */
const SUPERVISOR = `
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
sh -c "$1" 3<&- 4<&-
status=$?
kill -KILL $!
wait 2>/dev/null
exit $status`;

/** Runs a command to its end. No process of its group outlives it, or nirvet. */
export function runCommand({ script, cwd, env, stdout, stderr, seconds, lock }: Command): Promise<Ending> {
  const out = openSync(stdout, "w");
  const err = stderr === stdout ? out : openSync(stderr, "w");
  const child = spawn("sh", ["-c", SUPERVISOR, "sh", script], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", out, err, "pipe", lock],
  });

  let stopped: Ending | undefined;
  const deadline = performance.now() + seconds * 1000;
  const watch = setInterval(() => {
    if (performance.now() > deadline) stopped = { kind: "timed-out", seconds };
    else if (fstatSync(out).size + fstatSync(err).size > MAX_OUTPUT_BYTES) stopped = { kind: "flooded" };
    else return;
    clearInterval(watch);
    (child.stdio[3] as NodeJS.WritableStream).end();
  }, 200);

  return new Promise<Ending>((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", () => {
      clearInterval(watch);
      if (!stopped) killGroup(child.pid!);
    });
    child.on("close", (status, signal) =>
      resolve(stopped ?? ([out, err].every(canGrow) ? endingOf(status, signal) : { kind: "out-of-room" })),
    );
  }).finally(() => {
    clearInterval(watch);
    for (const descriptor of new Set([out, err])) closeSync(descriptor);
  });
}

/** Few programs notice that their output was not written, and those that do not exit 0. */
function canGrow(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  try {
    writeSync(descriptor, "\n", size);
    ftruncateSync(descriptor, size);
    return true;
  } catch {
    return false;
  }
}

function killGroup(id: number): void {
  try {
    process.kill(-id, "SIGKILL");
  } catch {
    // The command left nothing running.
  }
}

/** A shell reports a child that died of signal n as 128 + n. */
function endingOf(status: number | null, killer: string | null): Ending {
  const signal = killer ?? Object.entries(constants.signals).find(([, number]) => number + 128 === status)?.[0];
  return signal ? { kind: "signalled", signal } : { kind: "exited", status: status! };
}

/** Completes "the build ..." or "the compiler ...". */
export function describeEnding(ending: Ending): string {
  switch (ending.kind) {
    case "exited":
      return `exited with status ${ending.status}`;
    case "signalled":
      return `died of ${ending.signal}`;
    case "timed-out":
      return `timed out after ${ending.seconds} s`;
    case "flooded":
      return `was stopped after printing ${MAX_OUTPUT_BYTES >> 20} MB`;
    case "out-of-room":
      return "had its output cut off by a full disk or a limit on the size of files";
  }
}

/** Whether the machine may be to blame and not the commit: a limit, an outside kill or a missing program. */
export function mayBeTransient(ending: Ending): boolean {
  if (ending.kind === "signalled")
    return ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGXFSZ", "SIGXCPU"].includes(ending.signal);
  return ending.kind === "exited" ? ending.status === 126 || ending.status === 127 : ending.kind !== "flooded";
}

/** Whether a command that failed says that the machine ran out of something. */
export function isStarved(output: Buffer): boolean {
  const messages = ["No space left on device", "Disk quota exceeded", "File too large", "File size limit exceeded"];
  return [...messages, "Killed signal"].some((message) => output.includes(message));
}
