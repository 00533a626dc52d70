import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import type { Code, Reg, Stmt } from "../core/program.js";
import type { Random } from "../core/random.js";
import type { Space } from "../core/resources.js";
import { forEachStmt, readsOf, writesOf } from "../core/statements.js";
import type { Lane } from "../execute/lane.js";
import type { Cell } from "../execute/sites.js";
import type { Pool } from "../execute/values.js";
import { change, redraw, type Changes } from "./steer.js";

/** The inputs that a value was computed from, the nearest first, and the words that it met on the way. */
export interface Levers {
  cells: Cell[];
  words: number[];
}

const MAX_REGISTERS = 150;

/** Traces a program's values back to its inputs. */
export class Sources {
  private readonly sources = new Map<Reg | Space, Reg[]>();
  private readonly loads = new Map<Reg, Space>();

  constructor(private readonly program: Code) {
    const add = (key: Reg | Space, reads: Reg[]): void => {
      if (!this.sources.has(key)) this.sources.set(key, []);
      this.sources.get(key)!.push(...reads);
    };
    forEachStmt(program.body, (stmt: Stmt, parent) => {
      const guard = parent?.kind === "if" ? [parent.condition] : [];
      if (stmt.kind === "load") this.loads.set(stmt.dst, stmt.place.space);
      if (stmt.kind === "store") add(stmt.place.space, [stmt.value, ...guard]);
      else if (stmt.kind === "copy") stmt.dsts.forEach((dst, i) => add(dst, [stmt.srcs[i], ...guard]));
      else for (const dst of writesOf(stmt)) add(dst, readsOf(stmt));
    });
  }

  /** `lane` must be of the machine's latest run. */
  leversOf(registers: Reg[], lane: Lane): Levers {
    const [cells, words] = [new Set<Cell>(), new Set<number>()];
    const cone = new Set(registers);
    for (const reg of cone) {
      const [origin, space] = [lane.origins[reg], this.loads.get(reg)];
      if (origin) cells.add(origin.cell).add(origin.high ?? origin.cell);
      if (this.program.widths[reg] === 32) words.add(lane.bits[reg] as number);
      const stored = space && !origin ? (this.sources.get(space) ?? []) : [];
      for (const source of [...(this.sources.get(reg) ?? []), ...stored])
        if (cone.size < MAX_REGISTERS && !(origin && this.program.constants.has(source))) cone.add(source);
    }
    return { cells: [...cells], words: [...words] };
  }
}

/** Favours the start of a list. */
export const pickEarly = <T>(list: T[], random: Random): T => list[Math.floor(list.length * random.fraction() ** 3)];

function nearFloat(own: number, other: number, random: Random): number {
  const [x, y] = [own, other].map((bits) => FORMATS[32].decode(bits));
  const step = (Math.abs(y) + 1) * random.pick([1, -1]) * random.pick([1 / 64, 1 / 4, 2]);
  return Number(floatBits(random.pick([-x, y, y + step, y + step, 4 * x, x / 4, 0]), 32));
}

function nearInteger(own: number, other: number, random: Random): number {
  return random.pick([other, other + 1, other - 1, own ^ other, own ^ (1 << other), own + 1, own - 1, 0]) >>> 0;
}

/** New values for one or two of the inputs, which may well change the value that they feed. */
export function pull({ cells, words }: Levers, pool: Pool, random: Random): Changes {
  const once = (): Changes => {
    const cell = pickEarly(cells, random);
    if (cell.hint === "bool") return change(cell, ~cell.bits >>> 0, random.oneIn(2));
    if (words.length === 0 || random.oneIn(4)) return redraw(cell, pool, random);
    const near = cell.hint === "float" ? nearFloat : nearInteger;
    return change(cell, near(cell.bits, pickEarly(words, random), random), random.oneIn(2));
  };
  if (cells.length === 0) return [];
  return cells.length > 2 && random.oneIn(3) ? [...once(), ...once()] : once();
}
