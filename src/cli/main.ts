#!/usr/bin/env node

import { fstatSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { COMPILER_FLAGS, limitGarbage } from "../series/tuning.js";

let isLeaving = false;

function leave(status: number): never {
  isLeaving = true;
  process.exit(status);
}

/** Node's own status for a crash is 1, which `git bisect run` would read as a bad commit. */
function crash(error: unknown): never {
  const message = (error instanceof Error ? error.message : String(error)).replace(/\p{Cc}+/gu, " ");
  process.stderr.write(`nirvet: internal error: ${message}\n`);
  if (process.env.NIRVET_DEBUG) console.error(error);
  leave(125);
}

process.on("uncaughtException", crash);
process.on("beforeExit", () => crash("the work stopped before it was done"));
// A transform runs in this process, and must not answer in nirvet's place.
process.on("exit", (status) => {
  if (isLeaving) return;
  process.stderr.write(`nirvet: stopped before the answer: a transform or migration called process.exit(${status})\n`);
  process.exitCode = 125;
});
// For the same reason, whatever else is printed goes to stderr.
const writeAnswer = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
// A reader that stops early, as `head` does, leaves the answer as it is.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || cannotPrint(error));

function cannotPrint({ message }: Error): never {
  process.stderr.write(`nirvet: cannot write to standard output: ${message}\n`);
  leave(process.argv[2] === "bisect-step" ? 128 : 2);
}

/** Node's stream for a file does not notice that a full disk took only part of a write. */
function printToFile(text: string): void {
  try {
    writeFileSync(process.stdout.fd, text);
  } catch (error) {
    cannotPrint(error as Error);
  }
}

// Node queues what a pipe is not ready for, at three times its size. Waiting for the reader costs nothing.
(process.stdout as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(true);
limitGarbage();

const { main } = await import("./program.js");
// Not sooner: under other flags, Node would compile its own modules anew.
for (const flag of COMPILER_FLAGS) setFlagsFromString(flag);
const status = await main(process.argv.slice(2), {
  stdout: fstatSync(process.stdout.fd).isFile() ? printToFile : (text) => writeAnswer(text),
  stderr: (text) => process.stderr.write(text),
  isTerminal: process.stdout.isTTY === true,
  env: process.env,
});
// The solver's threads would keep the process alive.
process.stderr.write("", () => writeAnswer("", (error) => (error ? setImmediate(leave, status) : leave(status))));
