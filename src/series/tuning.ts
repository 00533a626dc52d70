import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/**
 * The checker is a large program without a hot spot, and each worker compiles it anew. Left alone, Node 20 spends a
 * quarter of a large run in its optimising compiler. Later releases have a cheaper tier, and lack some of these flags.
 */
export const COMPILER_FLAGS = process.versions.v8.startsWith("11.")
  ? [
      "--interrupt-budget=200000",
      "--max-inlined-bytecode-size=70",
      "--max-inlined-bytecode-size-cumulative=200",
      "--retain-maps-for-n-gc=1000",
      "--no-allocation-site-pretenuring",
    ]
  : [];

/** Nearly all that a check allocates dies with it, so a larger young generation saves most collections. */
export const WORKER_FLAGS = [
  ...COMPILER_FLAGS,
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  "--single-threaded-gc",
];

/** In bytes. */
const MOST_GARBAGE = 40e6;

/** Left alone, V8 lets a heap grow to four times what it holds. That suits a short run, but not a huge log. */
export function limitGarbage(): void {
  setInterval(() => {
    const held = getHeapSpaceStatistics().find(({ space_name }) => space_name === "old_space")!.space_used_size;
    setFlagsFromString(`--heap-growing-percent=${Math.max(Math.round((100 * MOST_GARBAGE) / held), 15)}`);
  }, 3000).unref();
}
