/** What the cache's records must hold to be believed. */
import { z } from "zod";

/** A digest, a commit's hash or a UUID. */
export const KEY = z.string().regex(/^[\da-f-]{32,64}$/);

const cause = z.object({
  kind: z.enum(["build", "crash", "timeout", "no-nir", "unstable", "wrong-mesa"]),
  log: z.string().optional(),
});

export const CAPTURE = z.union([
  z.strictObject({ log: KEY, varies: z.literal(true).optional() }),
  z.strictObject({ failure: z.object({ reason: z.string(), cause }), transient: z.boolean().optional() }),
]);

const lines = z.array(z.int()).optional();

export const COVERAGE = z.array(z.object({ file: z.string(), ran: lines, missed: lines }));

export const FINGERPRINTS = z.array(z.object({ all: KEY, last: KEY })).min(1);

const dump = z.object({
  text: z.string(),
  line: z.int(),
  stage: z.string(),
  passes: z.array(z.string()),
  labelled: z.boolean(),
  // A capture that was cut off is the machine's doing, and is made again.
  damage: z.enum(["torn", "headless", "unreadable", "oversized", "rejected"]).optional(),
});

/** A capture without NIR is a failure, and has no index. */
export const INDEX = z.array(z.object({ id: z.string(), stage: z.string(), last: dump, library: z.boolean() })).min(1);
