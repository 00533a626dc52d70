import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { isAlarm } from "../../src/check/outcome.js";
import { json } from "../cli/nir.js";

const folder = fileURLToPath(new URL("logs", import.meta.url));

// Every fourth step keeps the suite quick. GAMES_STRIDE=1 replays them all.
const stride = Number(process.env.GAMES_STRIDE ?? 4);
const steps = Array.from({ length: 200 / stride }, (_, i) => [
  "--step",
  String(stride * i + Math.min(stride, 3)),
]).flat();

test.each(globSync("*.log.gz", { cwd: folder }))(
  "%s, as Mesa 25.0.7 compiled it, raises no alarm and is nine tenths decided",
  async (log) => {
    const { results } = await json("replay", `${folder}/${log}`, "--no-solver", "--jobs", "1", ...steps);
    const changed = results.filter(({ verdict }) => verdict !== "identical");
    const listed = (some) => some.map(({ shader, step, reason }) => `${shader} ${step.index} ${step.name}: ${reason}`);
    const undecided = changed.filter(({ verdict }) => verdict === "unknown");

    expect(changed.length).toBeGreaterThan(10);
    expect(listed(changed.filter(({ verdict }) => isAlarm(verdict)))).toEqual([]);
    expect(undecided.length / changed.length, listed(undecided).join("\n")).toBeLessThanOrEqual(0.1);
  },
  600_000,
);
