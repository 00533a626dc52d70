import { READS_LANES, row, rows, type IntrinsicTable, type LaneMove, type LaneQuery } from "./op.js";

function derivatives(axis: "x" | "y"): IntrinsicTable {
  return rows(["fine", "coarse", "either"], (grain) => [
    grain === "either" ? `dd${axis}` : `dd${axis}_${grain}`,
    row("value ->", { action: "derivative", axis, grain }, READS_LANES, "fp_math_ctrl"),
  ]);
}

const moves = (signature: string, names: LaneMove[], indices = ""): IntrinsicTable =>
  rows(names, (op) => [op, row(signature, { action: "move between lanes", op }, READS_LANES, indices)]);

const queries = (signature: string, names: LaneQuery[]): IntrinsicTable =>
  rows(names, (op) => [op, row(signature, { action: "query lanes", op }, READS_LANES)]);

export const CROSS_LANE_INTRINSICS: IntrinsicTable = {
  ...derivatives("x"),
  ...derivatives("y"),
  ...moves("value ->", ["read_first_invocation", "quad_swap_horizontal", "quad_swap_vertical", "quad_swap_diagonal"]),
  ...moves("value lane ->", ["read_invocation", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"]),
  ...moves("value lane ->", ["quad_broadcast"]),
  ...moves("value lane ->", ["rotate"], "cluster_size"),
  ...queries("->", ["elect", "first_invocation", "last_invocation"]),
  ...queries("value ->", ["vote_any", "vote_all", "quad_vote_any", "quad_vote_all", "vote_ieq", "vote_feq"]),
  ...queries("value ->", ["inverse_ballot", "ballot_find_lsb", "ballot_find_msb"]),
  ...queries("value ->", ["ballot_bit_count_reduce", "ballot_bit_count_inclusive", "ballot_bit_count_exclusive"]),
  ...queries("value lane ->", ["ballot_bitfield_extract"]),
  ballot: row("value ->", { action: "ballot" }, READS_LANES),
  as_uniform: row("value ->", { action: "as uniform" }, READS_LANES),
  reduce: row("value ->", { action: "scan", span: "reduce" }, READS_LANES, "reduction_op cluster_size"),
  inclusive_scan: row("value ->", { action: "scan", span: "inclusive" }, READS_LANES, "reduction_op"),
  exclusive_scan: row("value ->", { action: "scan", span: "exclusive" }, READS_LANES, "reduction_op"),
};
