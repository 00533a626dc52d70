import {
  below,
  concatenate,
  fold,
  fsub,
  isNonZero,
  masked,
  not,
  plus,
  shift,
  widenBool,
} from "../nir/spec/alu/idioms.js";
import { Unsupported, type Reg } from "../core/program.js";
import type { Call, Context } from "./context.js";
import { laneMask, spreadMask } from "./system-values.js";

function shuffle({ e }: Context, value: Reg, lane: Reg): Reg {
  const dst = e.fresh(e.bitsOf(value));
  e.emit({ kind: "shuffle", dst, value, lane });
  return dst;
}

function ballot({ e }: Context, value: Reg): Reg {
  const dst = e.fresh(64);
  e.emit({ kind: "ballot", dst, value });
  return dst;
}

function scan({ e }: Context, value: Reg, op: string, span: "reduce" | "inclusive" | "exclusive", cluster = 0): Reg {
  if (!/^([if]add|[if]mul|[iuf]min|[iuf]max|iand|ior|ixor)$/.test(op)) throw new Unsupported(`a reduction by ${op}`);
  const dst = e.fresh(e.bitsOf(value));
  e.emit({ kind: "scan", dst, value, op, span, cluster });
  return dst;
}

/** `name` is `ddx` or `ddy`, with `_fine` or `_coarse` unless either will do. */
export function derivative(context: Context, name: string, value: Reg): Reg {
  const { e } = context;
  if (context.dispatch.crossLane === "none") context.dispatch.crossLane = "quad";
  if (context.stage !== "fragment" && !/LINEAR/.test(context.own.shader.info.derivative_group ?? "")) {
    throw new Unsupported("derivatives outside a fragment shader or a linear derivative group");
  }
  const step = name.startsWith("ddx") ? 1 : 2;
  const lane = e.builtin("subgroup_invocation");
  const from = (first: Reg): Reg =>
    fsub(e, shuffle(context, value, plus(e, first, step)), shuffle(context, value, first));
  if (name.endsWith("coarse")) return from(masked(e, lane, ~3));
  const fine = from(masked(e, lane, ~step));
  return name.endsWith("fine") ? fine : e.op("feither", fine, from(masked(e, lane, ~3)));
}

/** A ballot value, of whichever shape, as one 64-bit mask without the bits beyond the subgroup. */
function maskOf(context: Context, parts: Reg[]): Reg {
  const { e } = context;
  const joined = e.bitsOf(parts[0]) === 64 ? parts[0] : concatenate(e, parts.slice(0, 2));
  return e.op("iand", e.convert("u2u", joined, 64), e.op("ior", laneMask(context, "lt"), laneMask(context, "ge")));
}

/** The lane whose value an operation reads, if it is one of those that move values. */
function sourceLane(context: Context, call: Call): Reg | undefined {
  const { e } = context;
  const own = (): Reg => e.builtin("subgroup_invocation");
  const operand = (): Reg => e.convert("u2u", call.scalar("lane"), 32);
  switch (call.op.subject) {
    case "read_invocation":
    case "shuffle":
      return operand();
    case "read_first_invocation":
    case "as_uniform":
      return firstLane(context);
    case "shuffle_xor":
      return e.op("ixor", own(), operand());
    case "shuffle_up":
      return e.op("isub", own(), operand());
    case "shuffle_down":
      return e.op("iadd", own(), operand());
    case "rotate": {
      const within = plus(
        e,
        call.index("cluster_size") ? e.word(call.index("cluster_size")) : e.builtin("subgroup_size"),
        -1,
      );
      return e.op("ior", e.op("iand", own(), not(e, within)), e.op("iand", e.op("iadd", own(), operand()), within));
    }
    case "quad_broadcast":
      return e.op("assuming", below(e, operand(), 4), e.op("ior", masked(e, own(), ~3), operand()));
    case "quad_swap_horizontal":
      return e.op("ixor", own(), e.word(1));
    case "quad_swap_vertical":
      return e.op("ixor", own(), e.word(2));
    case "quad_swap_diagonal":
      return e.op("ixor", own(), e.word(3));
    default:
      return undefined;
  }
}

const activeLanes = (context: Context): Reg => ballot(context, context.e.int(1, 1));
const firstLane = (context: Context): Reg => context.e.op("find_lsb", activeLanes(context));

/** The operations with a single boolean or 32-bit result. */
function query(context: Context, call: Call): Reg {
  const { e } = context;
  const { subject } = call.op;
  const own = (): Reg => e.builtin("subgroup_invocation");
  const mask = (): Reg => maskOf(context, call.vector("value"));
  const countIn = (relation: string): Reg => e.op("bit_count", e.op("iand", mask(), laneMask(context, relation)));
  const bitAt = (lane: Reg): Reg => isNonZero(e, masked(e, e.op("ushr", mask(), lane), 1));
  switch (subject) {
    case "elect":
      return e.op("ieq", own(), firstLane(context));
    case "first_invocation":
      return firstLane(context);
    case "last_invocation":
      return e.op("ufind_msb", activeLanes(context));
    case "vote_any":
    case "vote_all":
    case "quad_vote_any":
    case "quad_vote_all":
      return scan(
        context,
        isNonZero(e, call.scalar("value")),
        subject.endsWith("any") ? "ior" : "iand",
        "reduce",
        subject.startsWith("quad") ? 4 : 0,
      );
    case "vote_ieq":
    case "vote_feq": {
      const equal = call
        .vector("value")
        .map((value) =>
          e.op(subject === "vote_ieq" ? "ieq" : "feq", value, shuffle(context, value, firstLane(context))),
        );
      return scan(context, fold(e, "iand", equal), "iand", "reduce");
    }
    case "inverse_ballot":
      return bitAt(own());
    case "ballot_bitfield_extract":
      return e.op("assuming", e.op("ult", call.scalar("lane"), e.builtin("subgroup_size")), bitAt(call.scalar("lane")));
    case "ballot_bit_count_reduce":
      return e.op("bit_count", mask());
    case "ballot_bit_count_inclusive":
      return countIn("le");
    case "ballot_bit_count_exclusive":
      return countIn("lt");
    case "ballot_find_lsb":
    case "ballot_find_msb":
      return e.op("assuming", isNonZero(e, mask()), e.op(subject.endsWith("lsb") ? "find_lsb" : "ufind_msb", mask()));
    case "count_lower_lanes":
      return e.op("iadd", countIn("lt"), call.scalar("addend"));
    case "is_below_packed_count":
      return e.op("ult", own(), masked(e, shift(e, "ushr", call.scalar("value"), call.index("base")), 0x7f));
    default:
      throw new Unsupported(`intrinsic ${call.instr.name}`);
  }
}

export function lowerSubgroupOperation(context: Context, call: Call): Reg[] {
  const { e } = context;
  const { subject } = call.op;
  context.dispatch.crossLane = "subgroup";
  const lane = sourceLane(context, call);
  if (lane !== undefined) return call.vector("value").map((value) => shuffle(context, value, lane));
  if (subject === "ballot") {
    return spreadMask(context, ballot(context, isNonZero(e, call.scalar("value"))), call.def.components, call.def.bits);
  }
  if (subject === "reduce" || subject.endsWith("_scan")) {
    const span = subject.replace("_scan", "") as "reduce" | "inclusive" | "exclusive";
    return call
      .vector("value")
      .map((value) => scan(context, value, call.instr.indices.reduction_op, span, call.index("cluster_size")));
  }
  const result = query(context, call);
  return [e.bitsOf(result) === 1 ? widenBool(e, result, call.def.bits) : e.convert("u2u", result, call.def.bits)];
}
