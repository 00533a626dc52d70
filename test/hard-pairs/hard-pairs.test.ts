// Pairs that are easy to judge wrongly. They are model-written and model-labelled, from Mesa's source and its published
// fixes. labels.json gives each label's reason; where Mesa's source disagrees, it is right.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { isAlarm } from "../../src/index.js";
import { json } from "../cli/nir.js";
import { PINS, UNDECIDED } from "./pins.js";

const at = (...parts: string[]) => path.join(import.meta.dirname, ...parts);
const labels: { name: string; expect: string }[] = JSON.parse(readFileSync(at("labels.json"), "utf8"));
const filesOf = (name: string) => [`${name}.before.nir`, `${name}.after.nir`];

/** `weakened` means that a guarantee or a piece of state changed, though no value need differ yet. */
const ALLOWED = { changed: ["alarm"], weakened: ["alarm", "unknown"], preserved: ["pass"] };

test("every pair has a label and a pin", () => {
  const names = labels.map(({ name }) => name).sort();
  expect(readdirSync(at("pairs")).sort()).toEqual(names.flatMap(filesOf).sort());
  expect(Object.keys(PINS).sort()).toEqual(names);
  expect(names).toEqual(expect.arrayContaining(Object.keys(UNDECIDED)));
});

test.each(labels)("$name, which is $expect", async ({ name, expect: label }) => {
  const { results } = await json("check", ...filesOf(name).map((file) => at("pairs", file)), "--jobs", "1");
  const reasons = results.map(({ reason }) => reason).join("; ");
  const verdicts = results.map(({ verdict }) => verdict);
  const answer = verdicts.some(isAlarm) ? "alarm" : verdicts.includes("unknown") ? "unknown" : "pass";
  expect(name in UNDECIDED ? ["unknown"] : ALLOWED[label], reasons).toContain(answer);
  const found = results.map(({ verdict, obstacle }) => (obstacle ? `${verdict} ${obstacle}` : verdict));
  expect(found.join(", "), reasons).toBe(PINS[name]);
});
