import { rewrite, type Builder, type Def, type Shader } from "nirvet";

export const WORD = { components: 1, bits: 32 };
const BOOL = { components: 1, bits: 1 };

/** The pieces of an emulated scan. The caller arranges them into the body of a loop over `lane`. */
export interface ScanLoop {
  b: Builder;
  lane: Def;
  /** Whether `lane` belongs to this invocation's prefix. */
  inPrefix(): Def;
  /** Whether `lane` was active at the scan. */
  isActive(): Def;
  readLane(): Def;
  accumulate(value: Def): void;
}

/** Replaces each scan that DXIL has no instruction for by a loop over the lanes. */
export function emulateScans(shader: Shader, body: (loop: ScanLoop) => void): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || !/^(in|ex)clusive_scan$/.test(instr.name)) return undefined;
    const op = instr.indices.reduction_op;
    if (/^[if](add|mul)$/.test(op)) return undefined;

    const value = b.value(instr.srcs[0]);
    const self = b.read("load_subgroup_invocation", WORD);
    const active = b.read("ballot", { components: 4, bits: 32 }, [b.int(1, 1)]);
    const [counter, result] = [b.local("lane", WORD), b.local("result", value)];
    b.store(counter, b.int(0));
    b.store(result, identityOf(b, op, value));
    b.loop(() => {
      const lane = b.load(counter);
      body({
        b,
        lane,
        inPrefix: () => (instr.name === "inclusive_scan" ? b.alu("uge", self, lane) : b.alu("ult", lane, self)),
        isActive: () => b.read("ballot_bitfield_extract", BOOL, [active, lane]),
        readLane: () => b.read("read_invocation", value, [value, lane]),
        accumulate: (other) => b.store(result, b.alu(op, b.load(result), other)),
      });
      b.store(counter, b.alu("iadd", lane, 1));
    });
    return b.load(result);
  });
}

function identityOf(b: Builder, op: string, { components, bits }: Def): Def {
  const repeat = <T>(scalar: T): T[] => new Array<T>(components).fill(scalar);
  if (op === "fmin" || op === "fmax") return b.float(repeat(op === "fmin" ? Infinity : -Infinity), bits);
  const sign = 1n << BigInt(bits - 1);
  const identities: Record<string, bigint> = { imin: sign - 1n, imax: sign, umin: -1n, iand: -1n };
  return b.int(repeat(identities[op] ?? 0n), bits);
}
