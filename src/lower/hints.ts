import { FLOAT_UPDATES } from "../nir/decode/indices.js";
import { takesFloats } from "../core/primitives/signatures.js";
import type { Code, Hint, Reg } from "../core/program.js";
import { isGlobalBlock, isMemory, type Space } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";

const RANK: Partial<Record<Hint, number>> = { int: 1, pointer: 2, long: 3, half: 4, float: 5, double: 6, bool: 7 };
const FLOAT_HINTS: Record<number, Hint> = { 16: "half", 32: "float", 64: "double" };

/** Gives each untyped load the type that its value is used as, following it through copies and variables. */
export function inferHints({ body, widths, constants }: Code): void {
  const leaders = widths.map((_, reg) => reg);
  const find = (reg: Reg): Reg => {
    while (leaders[reg] !== reg) reg = leaders[reg] = leaders[leaders[reg]];
    return reg;
  };
  const join = (a: Reg, b: Reg): void => {
    if (!constants.has(a) && !constants.has(b)) leaders[find(a)] = find(b);
  };
  const uses: [Reg, Hint][] = [];
  /** Those that may hold bit fields. */
  const shifted: Reg[] = [];
  const raised = new Map<Reg, Reg>();
  const held = new Map<Space, Reg>();
  const hold = (space: Space, reg: Reg): void => {
    if (space.kind !== "scratch" || constants.has(reg)) return;
    join(reg, held.get(space) ?? reg);
    held.set(space, reg);
  };

  forEachStmt(body, (stmt) => {
    if (stmt.kind === "copy") stmt.dsts.forEach((dst, i) => join(dst, stmt.srcs[i]));
    else if (stmt.kind === "load") hold(stmt.place.space, stmt.dst);
    else if (stmt.kind === "store") hold(stmt.place.space, stmt.value);
    else if (stmt.kind === "shuffle") join(stmt.dst, stmt.value);
    else if (stmt.kind === "scan")
      uses.push([stmt.value, FLOAT_UPDATES.has(stmt.op) ? FLOAT_HINTS[widths[stmt.value]] : "int"]);
    else if (stmt.kind === "sample" && stmt.op === "fetch")
      for (const reg of Object.values(stmt.operands).flat()) uses.push([reg, "int"]);
    if ("place" in stmt) for (const reg of [stmt.place.address, ...stmt.place.keys]) uses.push([reg, "int"]);
    if ("place" in stmt && isGlobalBlock(stmt.place.space))
      for (const reg of stmt.place.keys) uses.push([reg, "pointer"]);
    if (stmt.kind === "atomic" && !FLOAT_UPDATES.has(stmt.op)) uses.push([stmt.data, "int"]);
    if (stmt.kind !== "alu") return;

    const { op, args, dst } = stmt;
    if ((op === "ushr" || op === "ishr") && widths[dst] === 32 && constants.has(args[1]))
      shifted.push(raised.get(args[0]) ?? args[0]);
    if (op === "ishl" && constants.has(args[1])) raised.set(dst, args[0]);
    if (op === "select" || op === "assuming" || op === "defined_if") args.slice(1).forEach((arg) => join(dst, arg));
    else if (op === "pack64" || op === "low32" || op === "high32") args.forEach((arg) => join(dst, arg));
    else if (op === "ldexp") uses.push([args[0], FLOAT_HINTS[widths[dst]]], [args[1], "int"]);
    else if (takesFloats(op)) for (const arg of args) uses.push([arg, FLOAT_HINTS[widths[arg]]]);
    else for (const arg of args) uses.push([arg, widths[arg] === 64 ? "long" : "int"]);
  });

  const hints = new Map<Reg, Hint>();
  for (const [reg, hint] of uses) {
    const known = hints.get(find(reg));
    if (!known || (RANK[hint] ?? 0) > (RANK[known] ?? 0)) hints.set(find(reg), hint);
  }
  const hintOf = (reg: Reg): Hint => hints.get(find(reg)) ?? (widths[reg] === 32 ? "float" : "int");
  const packed = new Set(shifted.map(find));
  const isPacked = (reg: Reg, space: Space): boolean =>
    hintOf(reg) === "int" && packed.has(find(reg)) && (space.family === "driver" || isMemory(space, "global memory"));
  // What a driver supplies in 64 bits is a pointer, and is aligned.
  const hintOfLoad = (reg: Reg, space: Space): Hint =>
    isPacked(reg, space) ? "fields" : space.family === "driver" && hintOf(reg) === "long" ? "size" : hintOf(reg);
  forEachStmt(body, (stmt) => {
    if (stmt.kind === "load") stmt.hint ??= hintOfLoad(stmt.dst, stmt.place.space);
    else if (stmt.kind === "opaque") stmt.hints = stmt.dsts.map(hintOf);
  });
}
