/** Compares the opaque operations of two runs. Nothing is known of them, so *after* must make the calls that *before* made. */
import { groupBy } from "../core/group-by.js";
import { isUndefined } from "../core/primitives/doubt.js";
import { signatureOfCall } from "../core/statements.js";
import type { CallEntry, Entry, Journal } from "../execute/journal.js";
import { mixBits } from "../execute/opaque.js";
import { showValue } from "../execute/show.js";
import { judgeGap } from "./latitude.js";

export interface CallComparison {
  /** How the calls differ, after their cause. */
  change?: string;
  /** Whether that may be why results differ too. */
  mayExplainResults: boolean;
  /** Whether an operand differs within the float rules. */
  isInexact: boolean;
  /** The cause of a call whose results the run used. */
  consulted?: string;
}

interface Made extends Pick<CallEntry, "call" | "operands"> {
  /** A digest of what it can see besides its operands: the lane's earlier effects, and for a fence its writes. */
  sees: number;
}

function callsByLane(journal: Journal): Map<string, Made[]> {
  const made = new Map<string, Made[]>();
  for (const entries of groupBy(journal, ({ lane }) => lane).values()) {
    const calls: Made[] = [];
    let [effects, writes] = [0, 0];
    for (const entry of entries) {
      // A sum, since the order of a lane's writes to different places cannot be seen.
      if (entry.kind === "store" || entry.kind === "atomic") writes = (writes + mixBits(1, entry.bits ?? 0)) | 0;
      if (entry.kind === "barrier" && entry.barrier.waits) writes = mixBits(writes, 0);
      if (entry.kind !== "call") continue;
      const { purity, isFence } = entry.call.opacity;
      const sees = purity === "reorderable" ? 0 : mixBits(effects, isFence ? writes >>> 0 : 0);
      calls.push({ call: entry.call, operands: entry.operands, sees });
      if (purity === "effect") effects++;
    }
    made.set(`${entries[0].lane.element} ${entries[0].lane.sampleId}`, calls);
  }
  return made;
}

const isCall = ({ kind }: Entry): boolean => kind === "call";
const isEffect = ({ call }: Made): boolean => call.opacity.purity === "effect";
const isSameOperation = (a: Made, b: Made): boolean => a.call.space.name === b.call.space.name;

class Comparer implements CallComparison {
  change: string | undefined = undefined;
  mayExplainResults = false;
  isInexact = false;
  consulted: string | undefined = undefined;
  private moved: { made: Made; how: string } | undefined = undefined;

  lane(before: Made[], after: Made[]): void {
    this.consulted ??= [...before, ...after].find(({ call }) => call.dsts.length > 0)?.call.cause;
    this.effects(before.filter(isEffect), after.filter(isEffect));
    const [older, newer] = [before, after].map((calls) =>
      groupBy(
        calls.filter((each) => !isEffect(each)),
        ({ call }) => call.space.name,
      ),
    );
    for (const [name, calls] of newer) for (const call of calls) this.value(call, older.get(name) ?? [], "after");
    for (const [name, calls] of older) for (const call of calls) this.value(call, newer.get(name) ?? [], "before");
  }

  private note({ call }: Made, how: string, mayExplainResults = true): void {
    const signature = signatureOfCall(call);
    this.change ??= `${call.cause}: ${how.replace("%s", () => signature)}`;
    this.mayExplainResults ||= mayExplainResults;
  }

  /** The first operand of `after` that does not refine that of `before`. A call with results has no latitude. */
  private changedOperand(before: Made, after: Made): string | undefined {
    if (before.operands.length !== after.operands.length) return "%s has other operands";
    for (const [i, was] of before.operands.entries()) {
      const is = after.operands[i];
      if (was.width === is.width && (isUndefined(was.doubt) || (was.bits === is.bits && !isUndefined(is.doubt))))
        continue;
      const hasLatitude =
        before.call.dsts.length === 0 && was.width === 32 && is.width === 32 && !isUndefined(is.doubt);
      if (hasLatitude && judgeGap(was, is) !== "wrong") this.isInexact = true;
      else
        return `scalar ${i} of the operands of %s was ${showValue(was, was.width)} and is now ${showValue(is, is.width)}`;
    }
    return undefined;
  }

  private effects(before: Made[], after: Made[]): void {
    for (let i = 0; i < Math.max(before.length, after.length); i++) {
      const [was, is] = [before[i], after[i]];
      const mayExplain = (): boolean =>
        [...before.slice(i), ...after.slice(i)].some(({ call }) => !call.opacity.isShown);
      if (!was || !is) return this.note(was ?? is, `only ${was ? "before" : "after"} runs %s`, mayExplain());
      if (!isSameOperation(was, is))
        return this.note(is, `after runs %s in place of ${signatureOfCall(was.call)}`, mayExplain());
      if (was.sees !== is.sees) return this.note(is, "other writes come before %s");
      const operand = this.changedOperand(was, is);
      if (operand) this.note(is, operand, is.call.opacity.isFence || is.call.dsts.length > 0);
    }
  }

  /** `others` are the calls of the same operation on the other side. */
  private value(made: Made, others: Made[], side: "before" | "after"): void {
    const changeFrom = (other: Made): string | undefined => {
      const operand = side === "after" ? this.changedOperand(other, made) : this.changedOperand(made, other);
      return operand ?? (other.sees === made.sees ? undefined : "other effects come before %s");
    };
    if (others.some((other) => !changeFrom(other))) return;
    const how = others.length > 0 ? changeFrom(others[0])! : `only ${side} runs %s`;
    // A call that sees no other lane may be sunk into a branch or hoisted out of one, as long as the results agree.
    if (made.call.opacity.isLanewise && (side === "before" || others.length === 0)) this.moved ??= { made, how };
    else this.note(made, how);
  }

  /** To be called if the results differ. */
  blameMoved(): void {
    if (this.moved) this.note(this.moved.made, this.moved.how);
  }
}

/** `resultsDiffer` says whether anything else that the runs did differs. */
export function compareCalls(before: Journal, after: Journal, resultsDiffer: boolean): CallComparison {
  const comparer = new Comparer();
  if (!before.some(isCall) && !after.some(isCall)) return comparer;
  const [older, newer] = [callsByLane(before), callsByLane(after)];
  for (const lane of new Set([...older.keys(), ...newer.keys()]))
    comparer.lane(older.get(lane) ?? [], newer.get(lane) ?? []);
  if (resultsDiffer) comparer.blameMoved();
  return comparer;
}
