export type Chunks = AsyncIterable<Uint8Array>;

/** A compressed stream stops short, as when its writer was killed. What came before is sound. */
export class CutShort extends Error {}
