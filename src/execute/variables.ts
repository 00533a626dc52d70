import { UNDEFINED } from "../core/primitives/doubt.js";
import type { Code, Operation, Reg, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { Registers, Environment } from "./lane.js";
import type { LaneStep } from "./running.js";

/** A doubt that no value has. */
const UNWRITTEN = -Infinity;

/** Keeps in extra registers the variables that are a lane's own and are never indexed at run time. Most are. */
export class Variables {
  /** Of the extra registers, which follow the program's own. */
  readonly widths: number[] = [];
  private readonly inMemory = new Set<Space>();
  private readonly homes = new Map<Space, Map<number, Reg>>();

  constructor(
    private readonly program: Code,
    private readonly around: Environment,
  ) {
    forEachStmt(program.body, (stmt) => {
      if (!("place" in stmt)) return;
      const { space, keys, address } = stmt.place;
      const isPlain = space.kind === "scratch" && space.perLane && space.scalars && stmt.kind !== "atomic";
      if (!isPlain || keys.length > 0 || !program.constants.has(address)) this.inMemory.add(space);
    });
  }

  clear({ doubts }: Registers): void {
    if (this.widths.length > 0) doubts.fill(UNWRITTEN, this.program.widths.length);
  }

  /** Undefined unless the statement is an access to such a variable. */
  stepFor(stmt: Operation): LaneStep | undefined {
    const home = this.homeOf(stmt);
    if ((stmt.kind !== "load" && stmt.kind !== "store") || home === undefined) return undefined;
    const [dst, source] = stmt.kind === "load" ? [stmt.dst, home] : [home, stmt.value];
    const width = stmt.kind === "load" ? this.program.widths[dst] : 0;
    return ({ bits, doubts, origins }) => {
      const isWritten = doubts[source] !== UNWRITTEN;
      bits[dst] = isWritten ? bits[source] : this.around.garbage(width);
      doubts[dst] = isWritten ? doubts[source] : UNDEFINED;
      origins[dst] = isWritten ? origins[source] : undefined;
    };
  }

  /** The register of the variable, if the statement is an access to such a one. */
  homeOf(stmt: Stmt): Reg | undefined {
    if ((stmt.kind !== "load" && stmt.kind !== "store") || this.inMemory.has(stmt.place.space)) return undefined;
    const { space } = stmt.place;
    const address = Number(this.program.constants.get(stmt.place.address));
    const homes = this.homes.get(space) ?? new Map<number, Reg>();
    this.homes.set(space, homes);
    if (!homes.has(address)) homes.set(address, this.program.widths.length + this.widths.push(32) - 1);
    return homes.get(address)!;
  }
}
