import { outlineOf, type Alignment, type Item } from "../nir/diff/align.js";
import type { Instr } from "../nir/tree/types.js";
import { intrinsicOp } from "../targets/index.js";
import {
  agree,
  chosenBy,
  contentOf,
  differingOperands,
  firstUnmatched,
  handedOnFrom,
  haveLikeSources,
  operation,
  sliceOf,
  sourceOf,
  type Meeting,
} from "./data-flow.js";
import type { Event, LaneTrace, Ref } from "./trace.js";

const MAX_BRANCHES = 8;

/**
 * Follows a differing value back through both runs at once, for as long as they do the same thing to different
 * operands. Where they do different things, or the same thing to the same operands, they have parted.
 */
export class PartingSearch {
  private readonly survivors: Map<Item, Item>;

  constructor(
    private readonly alignment: Alignment,
    private readonly lanes: [before: LaneTrace, after: LaneTrace],
  ) {
    this.survivors = new Map([...alignment].map(([is, was]) => [was, is]));
  }

  /** Starts from the last thing that each side did to the observable, or from nothing. */
  from(start: Meeting): Meeting {
    let trail = this.followValues(start);
    for (let round = 0; round < MAX_BRANCHES; round++) {
      const [was, is] = trail[trail.length - 1];
      if (was && is && this.alignment.get(is.event.item) === was.event.item && this.isChanged([was, is])) break;
      const branch = this.firstSplit(
        trail.findLast(([a, b]) => a && b && this.merges(a, b)) ?? [],
        !trail.some((meeting) => this.isChanged(meeting)),
      );
      if (!branch || trail.some(([, each]) => each?.event === branch[1]?.event)) break;
      trail = this.followValues(branch);
    }
    const last = trail[trail.length - 1];
    const [was, is] = trail[0];
    // Going backwards pairs the last iterations, which is wrong if one side makes more of them.
    const apart = was && is && !(this.areTwins(last) && this.isChanged(last)) && this.goesRound(trail);
    const first = apart ? firstUnmatched(was, is) : [];
    if (first.some(Boolean)) return first as Meeting;
    // A change that gave the same values says nothing, so without one the last pair that did the same thing stands.
    return trail.findLast((meeting) => this.isChanged(meeting)) ?? trail.findLast((it) => this.areTwins(it)) ?? last;
  }

  /** A kill has no value to follow, but its twin on the other side may have had another condition. */
  fromKill(side: 0 | 1): Meeting {
    const isKill = ({ item, operands: [condition] }: Event): boolean =>
      item.kind === "intrinsic" &&
      intrinsicOp(item.name)?.meaning.action === "kill" &&
      (!condition || Boolean(condition.values[0]?.bits));
    const kill = this.lanes[side].events.find(isKill);
    const twin = kill && (side ? this.alignment : this.survivors).get(kill.item);
    const events = [kill, this.lanes[1 - side].events.findLast(({ item }) => item === twin)];
    const [killer, other] = events.map((event) => event && { event, component: 0 });
    return this.from(side ? [other, killer] : [killer, other]);
  }

  private followValues(start: Meeting): Meeting[] {
    const trail: Meeting[] = [];
    for (let meeting: Meeting | undefined = start; meeting; meeting = this.earlier(meeting)) trail.push(meeting);
    return trail;
  }

  private earlier([was, is]: Meeting): Meeting | undefined {
    if (!was || !is) return undefined;
    const isAlike = operation(was) === operation(is);
    const operands = isAlike ? differingOperands(was, is) : [];
    const pointers = operands.find(([{ event }]) => event.item.kind === "deref");
    if (pointers && this.areTwins([was, is])) return pointers;

    const [older, newer] = [handedOnFrom(was), handedOnFrom(is)];
    const readsMemory = isAlike && was.event.reads.length > 0 && is.event.reads.length > 0 && operands.length === 0;
    if (readsMemory && (older || newer)) return [older, newer];
    if (older || newer) return [older ?? was, newer ?? is];
    if (!isAlike) {
      const [first, second] = [chosenBy(was), chosenBy(is)];
      return first || second ? [first ?? was, second ?? is] : this.earlierTwins(was, is);
    }
    if (operands.length === 0) {
      const read = was.event.reads.findIndex((each, i) => !agree([each, is.event.reads[i]]));
      return read < 0 ? undefined : [was.event.reads[read], is.event.reads[read]];
    }
    const promising = operands.length === 1 ? operands[0] : operands.find(haveLikeSources);
    if (!promising) return this.earlierTwins(was, is);
    // The text of an instruction shows its constants.
    return promising.every(({ event }) => event.item.kind === "const") ? undefined : promising;
  }

  /** Where the two were rewritten beyond recognition: an instruction further up that both kept, and that differs. */
  private earlierTwins(was: Ref, is: Ref): Meeting | undefined {
    const once = (ref: Ref): Map<Item, Event | undefined> => {
      const events = new Map<Item, Event | undefined>();
      for (const event of sliceOf(ref)) events.set(event.item, events.has(event.item) ? undefined : event);
      return events;
    };
    const older = once(was);
    for (const [item, event] of once(is)) {
      const twin = older.get(this.alignment.get(item) as Item);
      if (!event || !twin || event === is.event || twin === was.event || item.kind === "const") continue;
      const meetings = event.values.map((_, component): Meeting => [
        { event: twin, component },
        { event, component },
      ]);
      const differing = meetings.find((meeting) => !agree(meeting) && meeting.every((ref) => contentOf(ref as Ref)));
      if (differing && !this.isChanged(differing)) return differing;
    }
    return undefined;
  }

  /** The first `if` that both have, and take differently. Unless `anyTest`, both must have its condition too. */
  private firstSplit([was, is]: Partial<Meeting>, anyTest: boolean): Meeting | undefined {
    const older = new Map<Item, Event[]>();
    for (const event of this.lanes[0].events.toReversed()) {
      if (event.item.kind !== "if" || (was && event.time > was.event.time)) continue;
      (older.get(event.item) ?? older.set(event.item, []).get(event.item))?.push(event);
    }
    for (const event of this.lanes[1].events) {
      const twin = event.item.kind === "if" && older.get(this.alignment.get(event.item) as Item)?.pop();
      if (!twin || (is && event.time > is.event.time)) continue;
      const meeting: [Ref, Ref] = [
        { event: twin, component: 0 },
        { event, component: 0 },
      ];
      const [first, second] = meeting.map(sourceOf);
      const isInverted = [first, second].filter((ref) => operation(ref) === "inot").length === 1;
      const isSameTest =
        this.areTwins([first, second]) && (operation(first) === operation(second) || this.keepsArms(event));
      if (!agree(meeting) && !isInverted && (isSameTest || anyTest)) return meeting;
    }
    return undefined;
  }

  /** Whether something in an `if`'s first arm was there before too, which tells a new test from an inverted one. */
  private keepsArms({ item }: Event): boolean {
    const twin = this.alignment.get(item);
    if (item.kind !== "if" || twin?.kind !== "if") return false;
    const [was, is] = [twin, item].map(({ then: [block] }) => (block.kind === "block" ? block.instrs : []));
    return was.map(outlineOf).join() === is.map(outlineOf).join();
  }

  /** Whether the trail pairs one iteration of a loop with another, or with code outside any. */
  private goesRound(trail: Meeting[]): boolean {
    const rounds = new Map<Event, number>();
    for (const { events } of this.lanes) {
      const counts = new Map<Item, number>();
      for (const event of events) {
        counts.set(event.item, (counts.get(event.item) ?? 0) + 1);
        rounds.set(event, counts.get(event.item) ?? 1);
      }
    }
    return trail.some(([was, is]) => was && is && rounds.get(was.event) !== rounds.get(is.event));
  }

  /** Whether control flow had a say in what either got. */
  private merges(...refs: Ref[]): boolean {
    return refs.some(({ event }) => event.item.kind === "phi" || event.reads.length > 0);
  }

  private areTwins([was, is]: Meeting): boolean {
    return was !== undefined && is !== undefined && this.alignment.get(is.event.item) === was.event.item;
  }

  /** Whether either instruction is missing from the other side, or reads differently there. */
  private isChanged(meeting: Meeting): boolean {
    return meeting.some((ref, side) => {
      const item = ref?.event.item;
      if (!item || item.kind === "if") return false;
      const twin = (side ? this.alignment : this.survivors).get(item);
      return !twin || outlineOf(twin as Instr) !== outlineOf(item);
    });
  }
}
