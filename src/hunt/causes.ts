import { constructsOf } from "./examine/constructs.js";
import type { Examined } from "./examine/examine.js";
import { messageKey, type Suspect, type Symptom } from "./examine/symptoms.js";
import { codeOf } from "./program/walk.js";
import { sizeOf } from "./shrink/edits.js";

/** When something happened, from the start of the search. */
export interface Moment {
  seconds: number;
  cpuSeconds: number;
  programs: number;
}

/** Findings that appear to have one cause. */
export interface Cause {
  smallest: Examined;
  count: number;
  /** The seed of the first, which names its files. */
  seed: number;
  foundAt: Moment;
}

/** Reducing these takes so many times as long as a failing probe. */
const COSTS: Partial<Record<Symptom["kind"], number>> = { hang: 20, crash: 4, alarm: 4, disagreement: 4 };

const sizeOfTest = ({ test }: Suspect): number => sizeOf(codeOf(test.program));

function keyOf({ symptom, place, signature }: Examined): string {
  // A loop that is compiled wrongly may give a wrong result or never end.
  const kind = symptom.kind === "hang" ? "wrong" : symptom.kind;
  return messageKey(symptom) ?? JSON.stringify([kind, place.part, place.pass, signature]);
}

export class Causes {
  private readonly byKey = new Map<string, Cause>();

  get all(): Cause[] {
    return [...this.byKey.values()];
  }

  /** Returns its cause, if this is now the smallest example of it. */
  add(found: Examined, foundAt: Moment): Cause | undefined {
    const key = keyOf(found);
    const cause = this.byKey.get(key) ?? { smallest: found, count: 0, seed: found.seed, foundAt };
    this.byKey.set(key, cause);
    cause.count++;
    if (sizeOfTest(found) < sizeOfTest(cause.smallest)) cause.smallest = found;
    return cause.smallest === found ? cause : undefined;
  }

  /** Counts a crash whose message is known already, and says whether it was one. */
  countRepeat({ symptom }: Suspect): boolean {
    const cause = this.byKey.get(messageKey(symptom) ?? "");
    if (cause) cause.count++;
    return cause !== undefined;
  }

  /** Low for a suspect that is cheap to reduce, and that few findings so far could account for. */
  rank({ symptom, test }: Suspect): number {
    const constructs = constructsOf(test.program);
    const accounts = ({ smallest }: Cause): boolean => {
      const own = constructsOf(smallest.test.program);
      const isPossible = own.length > 0 ? own.every((it) => constructs.includes(it)) : constructs.length === 0;
      return smallest.symptom.kind === symptom.kind && isPossible && !messageKey(symptom);
    };
    const known = this.all.filter(accounts).reduce((sum, { count }) => sum + count, 0);
    return (1 + known) * (COSTS[symptom.kind] ?? 1);
  }
}
