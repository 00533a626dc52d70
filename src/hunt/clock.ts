import { readFileSync } from "node:fs";

/** Linux counts in hundredths of a second. */
const TICKS = 100;

/** The CPU time of this process, and of those that it has waited for. */
function cpuSeconds(): number {
  const fields = readFileSync("/proc/self/stat", "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS;
}

/** Starts measuring. */
export function startClock(): () => { seconds: number; cpuSeconds: number } {
  const [start, cpu] = [performance.now(), cpuSeconds()];
  return () => ({ seconds: Math.round(performance.now() - start) / 1000, cpuSeconds: Math.round(cpuSeconds() - cpu) });
}
