import fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "../../src/series/replay.js";
import { passLogSeries } from "../../src/sources/pass-log.js";
import { replayLog } from "../../src/sources/replay-log.js";
import { followDumps } from "../../src/nir/logs/follow.js";
import { MAX_OPEN_SHADERS } from "../../src/nir/syntax/limits.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { nir } from "../cli/nir.js";

/** Answers with what it was asked, so that equal results mean equal comparisons. */
const judge = async ({ before, after, linked }) => ({
  verdict: "tested" as const,
  reason: `${before.origin.line} ${after.origin.line} ${linked}`,
});

test("a streamed log gives the results of one that is held whole", async () => {
  const piece = fc
    .tuple(fc.constantFrom("VERTEX", "FRAGMENT"), fc.nat(2), fc.constantFrom("a_x", "b_x"), fc.nat(5))
    .map(
      ([stage, constant, pass, cut]) => `${pass}\n${nir("iadd", constant, stage).slice(0, cut ? undefined : -70)}\n`,
    );
  const selection = fc.constantFrom({}, {}, { step: ["a_x"] }, { step: ["2..4"] }, { stage: ["vertex"] });
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 20, size: "max" }), selection, async (pieces, selected) => {
      const dumps = splitLog(pieces.join(""));
      const options = { ...selected, judge };
      const whole = (await Promise.all(passLogSeries(dumps).map((series) => replay(series, options)))).flat();
      const streamed = await replayLog(
        (async function* () {
          for (const dump of dumps) yield [dump];
        })(),
        options,
      );
      expect(streamed).toEqual(whole.sort((a, b) => a.line! - b.line!));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the log is read only a little ahead of the checker", async () => {
  const dumps = splitLog(`p\n${nir("iadd", 0)}p\n${nir("iadd", 1)}`);
  let [read, judged, furthest] = [0, 0, 0];
  async function* log() {
    for (; read < 5000; read++) yield [dumps[read % 2]];
  }
  const slowly = async (pair) => {
    await new Promise(setImmediate);
    furthest = Math.max(furthest, read - judged++);
    return judge(pair);
  };
  expect(await replayLog(log(), { judge: slowly })).toHaveLength(4999);
  expect(furthest).toBeLessThan(1000);
});

test("a shader is forgotten after very many others, and then starts anew", () => {
  const continues = (others) => {
    const names = [0, ...Array.from({ length: others }, (_, i) => i + 1), 0];
    const log = names.map((n) => `p\n${nir("iadd", 0).replace("GLSL1", `GLSL${n}`)}`).join("");
    return followDumps(splitLog(log)).at(-1)!.previous !== undefined;
  };
  expect([continues(MAX_OPEN_SHADERS - 1), continues(MAX_OPEN_SHADERS)]).toEqual([true, false]);
});
