/** What the reader accepts. Each is far beyond real shaders; docs/limits.md lists them. */

const MIB = 1 << 20;

/** Shallow enough for every recursive walk of the IR. */
export const MAX_NESTING = 400;
export const MAX_INSTRUCTIONS = 100_000;
export const MAX_LINE = 8 * MIB;
export const MAX_DUMP = 32 * MIB;
/** A shader is taken to be finished once this many others have printed since its last dump. */
export const MAX_OPEN_SHADERS = 2048;

export const inMiB = (size: number): string => `${size / MIB} MiB`;
