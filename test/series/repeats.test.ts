import { expect, test } from "vitest";
import { judgeFor } from "../../src/series/judge.js";
import { judgingOnce } from "../../src/series/repeats.js";
import { entryFor } from "../../src/sources/files.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { nir } from "../cli/nir.js";

const side = (text: string, file: string) => entryFor(splitLog(text, file)[0]);

async function judged(pairs: string[][]) {
  let calls = 0;
  const inner = judgeFor({ solver: false });
  const judge = judgingOnce((pair) => (calls++, inner(pair)));
  const findings = await Promise.all(
    pairs.map(([before, after], i) => judge({ before: side(before, `${i}.log`), after: side(after, `${i}.log`) })),
  );
  return { findings, verdicts: findings.map(({ verdict }) => verdict), calls };
}

const SAME = [nir("iadd", 0), nir("imul", 1)];

test("a step that another shader took is not proved again", async () => {
  const renamed = SAME.map((text) => text.replace("GLSL1", "GLSL2"));
  expect(await judged([SAME, renamed, SAME])).toMatchObject({ verdicts: ["proved", "proved", "proved"], calls: 1 });
});

test("nor is it tested again", async () => {
  const tested = [nir("umul_high", 0), nir("imul", 0).replace("imul", "iand")].map((text) =>
    text.replace("GLSL1", "GLSL2"),
  );
  expect(await judged([tested, tested])).toMatchObject({ verdicts: ["tested", "tested"], calls: 1 });
});

test("anything but the name makes it another step", async () => {
  const flagged = [SAME[0], SAME[1].replace("GLSL1\n", "GLSL1\nearly_fragment_tests: true\n")];
  const changed = [SAME[0], nir("imul", 2)];
  expect(await judged([SAME, flagged, changed])).toMatchObject({
    verdicts: ["proved", "unknown", "differs"],
    calls: 3,
  });
});

test("a finding that names its file is not shared", async () => {
  const malformed = [SAME[0], SAME[1].replace("%3 = ", "%3 == ")];
  const { findings } = await judged([malformed, malformed]);
  expect(findings.map(({ reason }) => reason.split(":")[0])).toEqual(["0.log", "1.log"]);
});

test("a step that starts from a repeated dump names that dump's lines, not its twin's", async () => {
  const dumps = splitLog([nir("iadd", 0), nir("imul", 1), nir("imul", 1), nir("imul", 2)].join(""), "pass.log");
  const sides = dumps.map((dump) => entryFor(dump));
  const judge = judgeFor({ solver: false });
  expect((await judge({ before: sides[0], after: sides[1] })).verdict).toBe("proved");
  const repeated = await judge({ before: sides[2], after: sides[3] });
  expect(repeated.verdict).toBe("differs");
  expect(repeated).toEqual(await judgeFor({ solver: false })({ before: sides[2], after: sides[3] }));
});
