import type { Commit } from "../sources/git/repository.js";
import type { Builds } from "./drivers/builds.js";
import { shows, type Checker, type Suspect } from "./examine/symptoms.js";

/**
 * Bisects for the commit from which a test shows its symptom. It does at the tip, and not at the base. There are several
 * commits if the others among them do not build.
 */
export async function culpritsOf({ symptom, test }: Suspect, builds: Builds, checker: Checker): Promise<Commit[]> {
  let [good, bad] = [0, builds.history.length - 1];
  const broken = new Set<number>();
  for (;;) {
    const between = [...builds.history.keys()].filter((at) => at > good && at < bad && !broken.has(at));
    if (between.length === 0) return builds.history.slice(good + 1, bad + 1);
    const middle = between[between.length >> 1];
    await builds.use(middle, async (build) => {
      if (!("driver" in build)) broken.add(middle);
      else if ((await shows(symptom, [test], build.driver, checker))[0]) bad = middle;
      else good = middle;
    });
  }
}
