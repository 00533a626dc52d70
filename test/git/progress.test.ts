import { expect, test } from "vitest";
import { progressOn } from "../../src/cli/progress.js";

function watching(columns?: number) {
  const written: string[] = [];
  let now = 0;
  const progress = progressOn(
    { write: (text) => written.push(text), columns },
    (steps) => steps + 1,
    () => now,
  );
  const at = (seconds: number, index: number, activity) => {
    now = seconds * 1000;
    progress({ revision: { index, of: 5, hash: "0123456789abcdef", subject: "nir: \x1b[2J" }, ...activity });
    return written.splice(0).join("");
  };
  return at;
}

test("shows the commit, the phase and the time left, which leaves the first build out", () => {
  const at = watching();
  const done = { phase: "done", seconds: { build: 8, capture: 2 } };
  expect(at(0, 0, { phase: "building" })).toBe("[base] building: 0123456789ab nir: \\u001b[2J\n");
  expect(at(1, 0, { phase: "building", done: 1, total: 900 })).toBe("");
  expect(at(60, 0, { phase: "building", done: 300, total: 900 })).toContain("300/900, 2 min left in this phase");
  expect(at(300, 0, done)).toContain("built in 8.0 s, captured in 2.0 s");
  at(300, 1, { phase: "building" });
  at(310, 1, done);
  expect(at(310, 2, { phase: "done" })).toBe("");
  at(310, 3, { phase: "building" });
  expect(at(318, 3, { phase: "capturing", done: 0, total: 40 })).toContain("[3/5] capturing 0/40, about 22 s left");
});

test("a terminal gets one line that fits", () => {
  expect(watching(20)(0, 1, { phase: "building" })).toBe("\r\x1b[K[1/5] building: 012");
});
