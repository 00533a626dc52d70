import { InputError } from "../nir/tree/input-error.js";

export type Chunks = AsyncIterable<Uint8Array>;

/** A compressed stream stops short, as when its writer was killed. What came before is sound. */
export class CutShort extends Error {}

/** A file that may hold NIR, in a form that cannot be read. It is never skipped. */
export class HiddenNir extends InputError {}
