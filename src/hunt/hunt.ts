import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import type { FileExercise } from "../series/exercise.js";
import type { Failure } from "../sources/git/failure.js";
import { culpritsOf } from "./blame.js";
import { Campaign, type CampaignSettings, type Tally } from "./campaign.js";
import type { Cause, Moment } from "./causes.js";
import type { Build, Builds } from "./drivers/builds.js";
import type { Driver } from "./drivers/driver.js";
import { offeredFeatures } from "./drivers/offered.js";
import { filesOf, saveFinding, writeFiles, type HuntFinding } from "./findings.js";
import { Guide } from "./guide.js";
import type { Feature } from "./program/features.js";

export interface HuntSettings extends Pick<CampaignSettings, "checker" | "budget" | "seed" | "jobs" | "onProgress"> {
  /** Whether to look only for what the commits after the first break. */
  isRange: boolean;
  /** Where findings are written, as they are found. */
  folder: string;
  onFinding?(finding: HuntFinding): void;
}

/** Plain JSON. */
export interface Hunt extends Tally, Omit<Moment, "programs"> {
  results: HuntFinding[];
  features: Feature[];
  executes: boolean;
  /** For a range. `corpus` is the folder of the programs that reach its changes, if any do. */
  reach?: { files: FileExercise[]; kept: number; corpus?: string };
}

/** Mesa itself shows the fault, or there is no running it and the checker does. */
export const isConfirmed = ({ symptom }: HuntFinding, executes: boolean): boolean =>
  symptom === "alarm" ? !executes : symptom !== "disagreement" && symptom !== "refused";

export class BrokenBuild extends Error {}

function usable(build: Build | Failure): Build {
  if ("driver" in build) return build;
  throw new BrokenBuild(build.reason);
}

async function search({ driver, meter }: Build, settings: HuntSettings, base?: Driver): Promise<[Hunt, Cause[]]> {
  const { folder, onFinding } = settings;
  const features = await offeredFeatures(driver);
  const range = base && { base, guide: new Guide(driver, base, meter) };
  const save = (cause: Cause): Promise<HuntFinding> => saveFinding(cause, folder, driver.api);
  const onCause = async (cause: Cause): Promise<void> => {
    const finding = await save(cause);
    if (cause.count === 1) onFinding?.(finding);
  };
  const campaign = new Campaign({ ...settings, driver, features, range, onCause });
  await campaign.run();

  for (const { seed, test, symptom } of campaign.waiting)
    await writeFiles(path.join(folder, "unreduced"), filesOf(test, `${symptom.kind}-${seed.toString(16)}`, driver.api));
  const causes = campaign.causes.all;
  const results = await Promise.all(causes.map(save));
  const hunt: Hunt = {
    results,
    ...campaign.tally,
    ...campaign.moment,
    features: [...features],
    executes: driver.executes,
  };
  if (!range) return [hunt, causes];
  const { tests, files } = range.guide;
  const corpus = tests.length > 0 ? path.join(folder, "corpus") : undefined;
  for (const [i, test] of tests.entries())
    await writeFiles(corpus!, filesOf(test, `reaches-${settings.seed}-${i}`, driver.api));
  return [{ ...hunt, reach: { files, kept: tests.length, corpus } }, causes];
}

/** It throws `BrokenBuild` if an end of the range does not build. */
export async function hunt(builds: Builds, settings: HuntSettings): Promise<Hunt> {
  const tip = builds.history.length - 1;
  await writeFiles(settings.folder, new Map());
  if (!settings.isRange) return (await builds.use(tip, (build) => search(usable(build), settings)))[0];
  if (tip === 0) throw new InputError("the range holds no commit");

  const [found, causes] = await builds.use(0, (base) => {
    const { driver } = usable(base);
    return builds.use(tip, (build) => search(usable(build), settings, driver), { measures: true });
  });
  for (const [i, { smallest }] of causes.entries()) {
    const commits = await culpritsOf(smallest, builds, settings.checker);
    found.results[i].commits = commits.map(({ knownAs, subject }) => ({ commit: knownAs, subject }));
  }
  return found;
}
