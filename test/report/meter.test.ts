import { expect, test } from "vitest";
import { Meter, meterFor } from "../../src/cli/meter.js";

async function shown(msEach: number, after = { kind: "compiled" }) {
  let [written, time] = ["", 0];
  const meter = new Meter({ columns: 80, write: (text) => (written += text) }, 1, 1, () => time);
  const around = meter.around({ name: "s", kind: "commits" }, 4);
  for (let index = 1; index <= 3; index++) await around({ after }, async () => ((time += msEach), { step: { index } }));
  meter.clear();
  return written;
}

test("a long run shows how far it is, on one line that it clears", async () => {
  const lines = (await shown(1000)).split("\r\x1b[K");
  expect(lines).toEqual(["", expect.stringMatching(/^checking 2\/4/), expect.stringMatching(/^checking 3\/4/), ""]);
});

test("logs that are not open yet count toward the total", async () => {
  let [written, time] = ["", 0];
  const meter = new Meter({ columns: 80, write: (text) => (written += text) }, 3, 1, () => time);
  const [around] = [10, 30].map((size) => meter.around({ name: "log", kind: "passes" }, size));
  await around({}, async () => (time += 2000));
  expect(written).toContain("checking 1/60");
});

test("a short run shows nothing, and builds keep their own line", async () => {
  expect(await shown(10)).toBe("");
  expect(await shown(1000, { kind: "compiled", passes: () => {} })).toBe("");
});

test("progress is for a terminal without NO_COLOR or --quiet", () => {
  const terminal = { columns: 80 };
  expect(meterFor({}, 1, terminal, {})).toBeInstanceOf(Meter);
  expect(meterFor({}, 1, {}, {})).toBeUndefined();
  expect(meterFor({}, 1, terminal, { NO_COLOR: "1" })).toBeUndefined();
  expect(meterFor({ quiet: true }, 1, terminal, {})).toBeUndefined();
});
