import { below, concatenate, fold, fsub, isNonZero, masked, not, plus, widenBool } from "../nir/spec/alu/idioms.js";
import { Unsupported, type Reg } from "../core/program.js";
import type { Reduction } from "../nir/decode/indices.js";
import type { LaneMove, LaneQuery } from "../nir/spec/intrinsics/op.js";
import type { Call } from "./call.js";
import { expectUniform, type Context } from "./context.js";
import { laneMask, spreadMask, type LaneRelation } from "./lane-masks.js";
import { hasWorkgroups } from "./memory/buffers.js";

type Span = "reduce" | "inclusive" | "exclusive";

export function shuffle({ e }: Context, value: Reg, lane: Reg): Reg {
  const dst = e.fresh(e.bitsOf(value));
  e.emit({ kind: "shuffle", dst, value, lane });
  return dst;
}

function ballot({ e }: Context, value: Reg): Reg {
  const dst = e.fresh(64);
  e.emit({ kind: "ballot", dst, value });
  return dst;
}

function scan({ e }: Context, value: Reg, op: Reduction, span: Span, cluster = 0): Reg {
  const dst = e.fresh(e.bitsOf(value));
  e.emit({ kind: "scan", dst, value, op, span, cluster });
  return dst;
}

export function hasDerivatives({ stage, binding }: Context): boolean {
  return stage === "fragment" || (hasWorkgroups(stage) && binding.derivativeGroup !== "none");
}

export function derivative(context: Context, axis: "x" | "y", grain: "fine" | "coarse" | "either", value: Reg): Reg {
  const { e } = context;
  if (!hasDerivatives(context)) throw new Unsupported("a derivative in a shader without quads");
  if (context.dispatch.crossLane === "none") context.dispatch.crossLane = "quad";
  const step = axis === "x" ? 1 : 2;
  const lane = e.builtin("subgroup_invocation");
  const from = (first: Reg): Reg =>
    fsub(e, shuffle(context, value, plus(e, first, step)), shuffle(context, value, first));
  if (grain === "coarse") return from(masked(e, lane, ~3));
  const fine = from(masked(e, lane, ~step));
  return grain === "fine" ? fine : e.op("feither", fine, from(masked(e, lane, ~3)));
}

/** A ballot value, of whichever shape, as one 64-bit mask without the bits beyond the subgroup. */
export function maskOf(context: Context, parts: Reg[]): Reg {
  const { e } = context;
  const joined = e.bitsOf(parts[0]) === 64 ? parts[0] : concatenate(e, parts.slice(0, 2));
  return e.op("iand", e.convert("u2u", joined, 64), e.op("ior", laneMask(context, "lt"), laneMask(context, "ge")));
}

/** The lane whose value an operation reads. */
function sourceLane(context: Context, call: Call, op: LaneMove): Reg {
  const { e } = context;
  const own = (): Reg => e.builtin("subgroup_invocation");
  const operand = (): Reg => e.convert("u2u", call.scalar("lane"), 32);
  const uniformOperand = (): Reg => expectUniform(context, operand(), `the lane of ${op}`);
  switch (op) {
    case "read_invocation":
      return uniformOperand();
    case "shuffle":
      return operand();
    case "read_first_invocation":
      return firstLane(context);
    case "shuffle_xor":
      return e.op("ixor", own(), operand());
    case "shuffle_up":
      return e.op("isub", own(), operand());
    case "shuffle_down":
      return e.op("iadd", own(), operand());
    case "rotate": {
      const cluster = call.number("cluster_size");
      const within = plus(e, cluster ? e.word(cluster) : e.builtin("subgroup_size"), -1);
      const moved = e.op("iadd", own(), uniformOperand());
      return e.op("ior", e.op("iand", own(), not(e, within)), e.op("iand", moved, within));
    }
    case "quad_broadcast":
      return e.op("assuming", below(e, operand(), 4), e.op("ior", masked(e, own(), ~3), uniformOperand()));
    case "quad_swap_horizontal":
      return e.op("ixor", own(), e.word(1));
    case "quad_swap_vertical":
      return e.op("ixor", own(), e.word(2));
    case "quad_swap_diagonal":
      return e.op("ixor", own(), e.word(3));
  }
}

const activeLanes = (context: Context): Reg => ballot(context, context.e.int(1, 1));
export const firstLane = (context: Context): Reg => context.e.op("find_lsb", activeLanes(context));

/** The operations with a single boolean or 32-bit result. */
function query(context: Context, call: Call, op: LaneQuery): Reg {
  const { e } = context;
  const own = (): Reg => e.builtin("subgroup_invocation");
  const mask = (): Reg => maskOf(context, call.vector("value"));
  const countIn = (relation: LaneRelation): Reg => e.op("bit_count", e.op("iand", mask(), laneMask(context, relation)));
  const bitAt = (bits: Reg, lane: Reg): Reg => isNonZero(e, masked(e, e.op("ushr", bits, lane), 1));
  const vote = (how: Reduction, cluster: number): Reg =>
    scan(context, isNonZero(e, call.scalar("value")), how, "reduce", cluster);
  switch (op) {
    case "elect":
      return e.op("ieq", own(), firstLane(context));
    case "first_invocation":
      return firstLane(context);
    case "last_invocation":
      return e.op("ufind_msb", activeLanes(context));
    case "vote_any":
      return vote("ior", 0);
    case "vote_all":
      return vote("iand", 0);
    case "quad_vote_any":
      return vote("ior", 4);
    case "quad_vote_all":
      return vote("iand", 4);
    case "vote_ieq":
    case "vote_feq": {
      const equal = call
        .vector("value")
        .map((value) => e.op(op === "vote_ieq" ? "ieq" : "feq", value, shuffle(context, value, firstLane(context))));
      return scan(context, fold(e, "iand", equal), "iand", "reduce");
    }
    case "inverse_ballot":
      return bitAt(
        maskOf(
          context,
          call.vector("value").map((part) => expectUniform(context, part, "the mask of inverse_ballot")),
        ),
        own(),
      );
    case "ballot_bitfield_extract":
      return e.op(
        "assuming",
        e.op("ult", call.scalar("lane"), e.builtin("subgroup_size")),
        bitAt(mask(), call.scalar("lane")),
      );
    case "ballot_bit_count_reduce":
      return e.op("bit_count", mask());
    case "ballot_bit_count_inclusive":
      return countIn("le");
    case "ballot_bit_count_exclusive":
      return countIn("lt");
    case "ballot_find_lsb":
    case "ballot_find_msb":
      return e.op("assuming", isNonZero(e, mask()), e.op(op === "ballot_find_lsb" ? "find_lsb" : "ufind_msb", mask()));
  }
}

export function lowerLaneMove(context: Context, call: Call, op: LaneMove): Reg[] {
  context.dispatch.crossLane = "subgroup";
  const lane = sourceLane(context, call, op);
  return call.vector("value").map((value) => shuffle(context, value, lane));
}

export function lowerLaneQuery(context: Context, call: Call, op: LaneQuery): Reg[] {
  const { e } = context;
  context.dispatch.crossLane = "subgroup";
  const result = query(context, call, op);
  return [e.bitsOf(result) === 1 ? widenBool(e, result, call.def.bits) : e.convert("u2u", result, call.def.bits)];
}

export function lowerBallot(context: Context, call: Call): Reg[] {
  const { e } = context;
  context.dispatch.crossLane = "subgroup";
  const vote = isNonZero(e, call.scalar("value"));
  const upper = (): Reg => ballot(context, e.op("iand", vote, not(e, below(e, e.builtin("subgroup_invocation"), 64))));
  return spreadMask(context, ballot(context, vote), upper, call.def.components, call.def.bits);
}

export function lowerScan(context: Context, call: Call, span: Span): Reg[] {
  const { reduction } = call.indices;
  if (!reduction) throw new Unsupported("a scan without an operation");
  context.dispatch.crossLane = "subgroup";
  return call.vector("value").map((value) => scan(context, value, reduction, span, call.number("cluster_size")));
}
