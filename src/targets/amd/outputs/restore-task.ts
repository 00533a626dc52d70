/**
 * A task shader's launch and payload go to its workgroup's entry in two rings. Mesa prints no dump between that step and
 * the one that brings in the arguments, so the accesses are checked here and then given their API names again.
 */
import { Random } from "../../../core/random.js";
import type { Restored } from "../../../lower/placer.js";
import { rewrite } from "../../../nir/edit/rewrite.js";
import { numberIndex, Terms, type Term } from "../../../nir/edit/terms.js";
import { lookUp } from "../../../nir/spec/fates.js";
import { entryPoint, instrsOf } from "../../../nir/tree/traverse.js";
import type { Intrinsic, Shader } from "../../../nir/tree/types.js";

const [DRAW_RING, PAYLOAD_RING] = ["load_ring_task_draw_amd", "load_ring_task_payload_amd"];
const [DRAW_BYTES, READY_BYTE] = [16, 12];
const TRIALS = 32;

const ARITHMETIC: Record<string, (...operands: number[]) => number> = {
  iadd: (a, b) => a + b,
  isub: (a, b) => a - b,
  imul: Math.imul,
  iand: (a, b) => a & b,
  ior: (a, b) => a | b,
  ishl: (a, b) => a << b,
  ushr: (a, b) => a >>> b,
  ubfe: (a, first, bits) => (a >>> first) & (2 ** bits - 1),
  bit_count: (a) => a.toString(2).replaceAll("0", "").length,
  find_lsb: (a) => 31 - Math.clz32(a & -a),
  u2u8: (a) => a & 0xff,
  ieq: (a, b) => Number(a === b),
  bcsel: (condition, a, b) => (condition ? a : b),
};

/** NaN if it depends on something that `given` has no value for. */
function evaluate(term: Term, given: (term: Term) => number | undefined, depth = 16): number {
  const known = given(term) ?? (term.value === undefined ? undefined : Number(term.value));
  const apply = lookUp(ARITHMETIC, term.op);
  if (known !== undefined || !apply || depth === 0) return known ?? NaN;
  const operands = term.args.map((arg) => evaluate(arg, given, depth - 1));
  return operands.some(Number.isNaN) ? NaN : apply(...operands) >>> 0;
}

/** The arguments of one word that an address depends on, in the order of their numbers. */
function argumentsIn(term: Term, depth = 16): number[] {
  if (term.op === "load_scalar_arg_amd") return term.def.components === 1 ? [numberIndex(term, "base")] : [];
  const all = term.instr.kind === "alu" && depth > 0 ? term.args.flatMap((arg) => argumentsIn(arg, depth - 1)) : [];
  return [...new Set(all)].sort((a, b) => a - b);
}

interface Entry {
  number: number;
  /** It flips each time that the ring wraps round. */
  readyBit: number;
  payloadBytes: number;
}

/** Whether a term has the expected value for rings of several sizes and workgroups all over the grid. */
function holds(term: Term, stage: string, expected: (entry: Entry) => number): boolean {
  const [random, order] = [new Random(1), argumentsIn(term)];
  return Array.from({ length: TRIALS }).every(() => {
    const [entries, payloadBytes, first] = [2 ** (3 + random.below(8)), 16 * (1 + random.below(99)), random.below(9999)];
    const grid = [0, 1, 2].map(() => 1 + random.below(40));
    const id = grid.map((size) => random.below(size));
    const index = first + (stage === "task" ? id[0] + grid[0] * (id[1] + grid[1] * id[2]) : 0);
    const value = evaluate(term, (leaf) => {
      const { op, component, def, instr } = leaf;
      if (op === DRAW_RING || op === PAYLOAD_RING)
        return component === 2 ? entries * (op === DRAW_RING ? DRAW_BYTES : payloadBytes) : undefined;
      if (op === "load_task_ring_entry_amd") return first;
      if (instr.kind !== "intrinsic") return undefined;
      if (def.components === 3) return (op === "load_workgroup_id" ? id : grid)[component];
      return op === "load_scalar_arg_amd" ? [first, ...id][order.indexOf(numberIndex(leaf, "base"))] : undefined;
    });
    return value === expected({ number: index % entries, readyBit: Math.floor(index / entries) % 2, payloadBytes });
  });
}

class RingAccesses {
  readonly effects: Intrinsic[];

  constructor(
    private readonly shader: Shader,
    private readonly terms: Terms,
  ) {
    this.effects = instrsOf(shader).filter((instr): instr is Intrinsic => instr.kind === "intrinsic" && !instr.def);
  }

  /** From the descriptor on. */
  private operandsOf({ name, srcs }: Intrinsic): Term[] {
    const first = name === "store_buffer_amd" ? 1 : name === "load_buffer_amd" ? 0 : srcs.length;
    return srcs.slice(first).map((src) => this.terms.of(src)[0]);
  }

  ringOf(instr: Intrinsic): string | undefined {
    return [DRAW_RING, PAYLOAD_RING].find((ring) => this.operandsOf(instr)[0]?.op === ring);
  }

  isInOwnEntry(instr: Intrinsic): boolean {
    const [ring, offset, start, element] = this.operandsOf(instr);
    const isDraw = ring.op === DRAW_RING;
    const access = instr.indices.access.split("|");
    if (element.value !== 0n || (isDraw && offset.value !== 0n) || !access.includes("coherent")) return false;
    if (access.some((flag) => flag !== "coherent" && flag !== "cp-ge-coherent-amd") || (isDraw && access.length < 2)) return false;
    return holds(start, this.shader.stage, ({ number, payloadBytes }) => number * (isDraw ? DRAW_BYTES : payloadBytes));
  }

  /** The payload is released, then the grid is stored and released, and last the bit that says it is ready. */
  isLaunch(grid: Intrinsic): boolean {
    const at = this.effects.indexOf(grid);
    const [first, second, ready] = [-1, 1, 2].map((step) => this.effects[at + step] as Intrinsic | undefined);
    const releases = (barrier: Intrinsic | undefined, mode: string): boolean =>
      barrier?.name === "barrier" && barrier.indices.mem_semantics.includes("REL") && barrier.indices.mem_modes.includes(mode);
    const isWide = first?.indices.execution_scope === "WORKGROUP" && first.indices.memory_scope === "DEVICE";
    if (!isWide || !releases(first, "task_payload") || !releases(second, "shader_out")) return false;
    if (!ready || this.ringOf(ready) !== DRAW_RING || Number(ready.indices.base) !== READY_BYTE) return false;
    const [[bit], [x, ...others]] = [ready, grid].map(({ srcs }) => this.terms.of(srcs[0]));
    // The hardware knows an empty grid only by its x.
    const empties = (side: Term): boolean =>
      evaluate(x, (term) => (term === side ? 0 : lookUp(ARITHMETIC, term.op) || term.value !== undefined ? undefined : 1)) === 0;
    const isWhole = grid.indices.wrmask === "xyz" && others.length === 2 && others.every(empties);
    return isWhole && holds(bit, "task", ({ readyBit }) => readyBit);
  }
}

/** The first invocation launches for all, which is how the rings are written. */
function withLaunchGuarded(before: Shader): Shader {
  const shader = structuredClone(before);
  const launches = new Set(instrsOf(shader).filter((it) => it.kind === "intrinsic" && it.name === "launch_mesh_workgroups"));
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || !launches.has(instr)) return undefined;
    const isFirst = b.alu("ieq", b.read("load_local_invocation_index", { components: 1, bits: 32 }), b.int(0));
    b.if(isFirst, () => b.effect(instr.name, instr.srcs));
    return "remove";
  });
  return shader;
}

const hasRings = (shader: Shader): boolean =>
  instrsOf(shader).some((instr) => instr.kind === "intrinsic" && (instr.name === DRAW_RING || instr.name === PAYLOAD_RING));

export function withTaskRingsRestored(after: Shader, before: Shader): Restored | undefined {
  if ((after.stage !== "task" && after.stage !== "mesh") || !hasRings(after) || hasRings(before)) return undefined;
  const shader = structuredClone(after);
  const impl = entryPoint(shader)?.impl;
  if (!impl) return undefined;
  const accesses = new RingAccesses(shader, new Terms(impl));
  const rings = new Map(
    instrsOf(shader).flatMap((it) => (it.kind === "intrinsic" && accesses.ringOf(it) ? [[it, accesses.ringOf(it)]] : [])),
  );
  const draws = [...rings.keys()].filter((instr) => rings.get(instr) === DRAW_RING);
  const grids = draws.filter(({ indices }) => Number(indices.base) === 0);
  const areLaunches = draws.length === 2 * grids.length && grids.every((grid) => accesses.isLaunch(grid));
  if (!areLaunches || ![...rings.keys()].every((instr) => accesses.isInOwnEntry(instr))) return undefined;
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || !rings.has(instr)) return undefined;
    const { def, srcs, indices } = instr;
    const { base, wrmask, align_mul, align_offset } = indices;
    const aligned = { base, access: "none", align_mul, align_offset };
    if (grids.includes(instr)) b.effect("launch_mesh_workgroups", [srcs[0]]);
    if (draws.includes(instr)) return "remove";
    if (def) return b.read("load_task_payload", def, [srcs[1]], aligned);
    b.effect("store_task_payload", [srcs[0], srcs[2]], { ...aligned, wrmask });
    return "remove";
  });
  const assumption = "the first entry of the task rings and the workgroup's id to be arguments in that order";
  return { before: withLaunchGuarded(before), after: shader, assumption };
}
