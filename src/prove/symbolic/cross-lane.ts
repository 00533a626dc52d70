import type { CrossLane } from "../../core/program.js";
import type { Graph, Term } from "../terms/graph.js";
import { all, and, andNot, mapAtoms } from "../terms/logic.js";
import { partial, type Value } from "./value.js";

/** Which lanes take part. */
export interface ActiveLanes {
  /** The condition under which a lane is here. */
  active: Term;
  /** Hardware differs on whether helpers vote, so a vote must not move across a demotion. */
  helper: Term;
  /**
   * The innermost loop that is not unrolled. Inside one a term means its value in this iteration, and afterwards its
   * value in each lane's own last.
   */
  loop: number;
}

/**
 * A term describes one lane. What other lanes contribute is an unknown that is named after the terms they compute,
 * not applied to them: what a proof learns about this lane's values says nothing about theirs.
 */
export function acrossLanes(
  g: Graph,
  stmt: CrossLane,
  [value, lane]: Value[],
  { active, helper, loop }: ActiveLanes,
): Value {
  const { width } = value.bits;
  if (stmt.kind === "shuffle") {
    const inThatLane = (term: Term): Term =>
      term.uniform ? term : g.unknown(`term ${term.id} of a lane in loop ${loop}`, term.width, [lane.bits]);
    const defined = all(g, [
      lane.defined,
      g.unknown(`a lane is running loop ${loop}`, 1, [lane.bits]),
      mapAtoms(g, and(g, active, value.defined), inThatLane),
    ]);
    return partial(g, width === 1 ? mapAtoms(g, value.bits, inThatLane) : inThatLane(value.bits), defined);
  }

  const what = stmt.kind === "ballot" ? "ballot" : `${stmt.span} ${stmt.op} by ${stmt.cluster}`;
  const among = `in loop ${loop} with helpers ${and(g, active, helper).id}`;
  const spoiled = andNot(g, active, value.defined);
  const defined = spoiled === g.false ? g.true : g.unknown(`${what} misses ${spoiled.id} ${among}`, 1);
  const bits =
    stmt.kind === "ballot"
      ? g.unknown(`ballot of ${and(g, active, value.bits).id} ${among}`, 64)
      : g.unknown(`${what} of ${value.bits.id} where ${active.id} ${among}`, width);
  return { bits, defined };
}
