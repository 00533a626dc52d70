import type { Code, Control, Reg, Stmt } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import { childLists, readsOf, writesOf } from "../../core/statements.js";
import type { Graph, Term } from "../terms/graph.js";
import type { Guess } from "./induction.js";
import { Storage } from "./storage.js";
import type { Value } from "./value.js";

export type Loop = Extract<Control, { kind: "loop" }>;

/** Gives an input the value that an earlier stage left for it. `at` has the keys and then the address. */
export type Feed = (space: Space, at: Term[], width: number) => Value | undefined;

/** What the evaluations of one program have in common. */
export class Subject {
  readonly storage: Storage;
  /** The registers whose value depends on the way by which the lane came. The others are written once. */
  readonly variables = new Set<Reg>();
  /** For each time that a loop is met. */
  readonly guesses = new Map<Loop, Guess[]>();
  /** The loops that were too long to unroll. */
  readonly endless = new Set<Loop>();

  constructor(
    g: Graph,
    readonly program: Code,
    readonly feed?: Feed,
  ) {
    this.storage = new Storage(g);
    // For each register that is written in a loop, that loop.
    const homes = new Map<Reg, { open: boolean }>();
    const visit = (body: Stmt[], loop?: { open: boolean }): void => {
      for (const stmt of body) {
        const { kind } = stmt;
        if (homes.size > 0)
          for (const reg of readsOf(stmt)) if (homes.get(reg)?.open === false) this.variables.add(reg);
        if (kind === "copy") for (const reg of stmt.dsts) this.variables.add(reg);
        else if (loop) for (const reg of writesOf(stmt)) homes.set(reg, loop);
        if (kind !== "if" && kind !== "loop" && kind !== "scope") continue;
        const inner = kind === "loop" ? { open: true } : loop;
        for (const list of childLists(stmt)) visit(list, inner);
        if (inner && inner !== loop) inner.open = false;
      }
    };
    visit(program.body);
  }
}
