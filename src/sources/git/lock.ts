import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../nir/tree/input-error.js";

/**
 * Runs `work` while holding a kernel lock, which cannot go stale: it ends with the last process that has the
 * descriptor. `onBusy` is called before waiting for another holder, and may throw to give up instead.
 */
export async function withLock<T>(file: string, onBusy: () => void, work: (lock: number) => Promise<T>): Promise<T> {
  mkdirSync(path.dirname(file), { recursive: true });
  const lock = openSync(file, "a");
  try {
    // Short waits, so that a killed nirvet leaves no flock behind.
    for (let first = true; !(await flock(lock, first ? "0" : "1")); first = false) if (first) onBusy();
    return await work(lock);
  } finally {
    closeSync(lock);
  }
}

const BUSY = 1;

/** Node has no flock(2), but a lock that a child takes on a shared descriptor stays with the descriptor. */
async function flock(descriptor: number, seconds: string): Promise<boolean> {
  const child = spawn("flock", ["-w", seconds, "3"], { stdio: ["ignore", "ignore", "ignore", descriptor] });
  const [status] = await once(child, "exit").catch(() => {
    throw new InputError("building commits needs the flock program, from the package util-linux");
  });
  if (status !== 0 && status !== BUSY) throw new InputError("the cache's file system has no locks: choose a --cache");
  return status === 0;
}
