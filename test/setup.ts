import { setImmediate } from "node:timers/promises";
import { afterEach } from "vitest";

// A file of tests that never wait for I/O starves the worker's messages to vitest, which then time out.
afterEach(() => setImmediate());
