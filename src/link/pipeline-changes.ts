/** What a pipeline's texts leave open or state differently, besides what each stage does alone. */
import type { Footprint } from "../core/footprint.js";
import type { Code, Pair, Reg } from "../core/program.js";
import { keyOfResource } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { Survey } from "../lower/survey.js";
import { sourceOf } from "./wiring.js";
import { showingZeroSign } from "./zero-sign.js";

/** Promises on a producer's stores that hold only if the consumer can do without what they give up. */
const GIVING_UP = ["mediump", "no_signed_zero"];

const cellsOf = ({ constants }: Code, space: string, address: Reg): string =>
  `${space}@${constants.get(address) ?? "*"}`;

/** The promises that the producer makes of some varying whose readers do not. */
function oneSidedPromises(producer: Code, consumers: Code[]): Set<string> {
  const demands = new Map<string, Set<string>>(GIVING_UP.map((promise) => [promise, new Set()]));
  for (const consumer of consumers) {
    let signed: Set<Reg> | undefined;
    forEachStmt(consumer.body, (stmt) => {
      const source = stmt.kind === "load" && sourceOf(stmt.place.space.id, producer.stage, consumer.stage);
      if (!source || source.axis) return;
      for (const [promise, cells] of demands) {
        if (stmt.annotations?.promises.includes(promise)) continue;
        if (promise === "no_signed_zero" && !(signed ??= showingZeroSign(consumer)).has(stmt.dst)) continue;
        cells.add(cellsOf(consumer, keyOfResource(source.output), stmt.place.address));
      }
    });
  }
  const found = new Set<string>();
  forEachStmt(producer.body, (stmt) => {
    if (stmt.kind !== "store") return;
    const { space, address } = stmt.place;
    const cell = cellsOf(producer, space.name, address);
    const mayBeRead = (read: string): boolean =>
      read === cell || (read.startsWith(`${space.name}@`) && (read.endsWith("*") || cell.endsWith("*")));
    for (const promise of stmt.annotations?.promises ?? [])
      if ([...(demands.get(promise) ?? [])].some(mayBeRead)) found.add(promise);
  });
  return found;
}

/** `isNew` if *before* makes no such promise at all. Otherwise it may have been made of another varying. */
export function promiseToConsumer(
  producer: Pair<Code>,
  consumers: Pair<Code>[],
): { promise: string; isNew: boolean } | undefined {
  const of = (side: keyof Pair): Set<string> =>
    oneSidedPromises(
      producer[side],
      consumers.map((pair) => pair[side]),
    );
  const promises = [...of("after")];
  const older = promises.length > 0 ? of("before") : undefined;
  const added = promises.find((promise) => !older?.has(promise));
  return older && { promise: added ?? promises[0], isNew: added !== undefined };
}

/** Linking takes varyings away and merges them, so it never leaves more that are not invariant. */
export function losesInvariance(producer: Pair<Code>): boolean {
  const stating = (code: Code, invariance: string): number => {
    const cells = new Set<string>();
    forEachStmt(code.body, (stmt) => {
      if (stmt.kind === "store" && stmt.annotations?.state.invariance === invariance)
        cells.add(cellsOf(code, stmt.place.space.name, stmt.place.address));
    });
    return cells.size;
  };
  return stating(producer.before, "yes") > 0 && stating(producer.after, "no") > stating(producer.before, "no");
}

/** Whether transform feedback may capture outputs of which the text does not say so. */
export function hidesCaptures({ shader: { header }, hasCaptures }: Survey): boolean {
  return header.hasFeedbackStrides && !hasCaptures;
}

/** Whether *after* reads a uniform by a number that means something only in its own stage, and *before* did not. */
export function readsMoreByNumber(before: Footprint, after: Footprint): boolean {
  return [...after.spaces.values()].some(
    ({ space: { id, name, family }, live }) =>
      id.kind === "memory" &&
      family === "constants" &&
      [...live].some((cell) => !before.spaces.get(name)?.present.has(cell)),
  );
}
