import type { Launch } from "./launch.js";
import { FIRM, TINY } from "../core/primitives/doubt.js";
import { floatBits } from "../core/primitives/float-format.js";
import type { Builtin, Code, CrossLane, Operation } from "../core/program.js";
import { atomicStep, loadStep, storeStep } from "./access.js";
import { arithmeticStep } from "./arithmetic.js";
import { assign, valueOf } from "./cross-lane.js";

import type { Contents, Lane, Value } from "./lane.js";
import { opaqueStep } from "./opaque.js";
import type { LaneStep, Running } from "./running.js";
import { sample } from "./sampling.js";

const BUILTINS: Record<Builtin, (lane: Lane, launch: Launch) => number> = {
  was_helper: (lane) => Number(lane.coverage === 0),
  is_helper: (lane) => Number(lane.helper),
  sample_id: (lane) => lane.sampleId,
  coverage: (lane) => lane.coverage,
  invocation: (lane) => lane.invocation,
  subgroup_invocation: (lane) => lane.subgroupInvocation,
  subgroup_size: (_, launch) => launch.subgroupSize,
  subgroup_id: (lane) => lane.subgroup,
  workgroup_lanes: (_, { groups }) => groups.reduce((sum, { length }) => sum + length, 0),
};

/** Takes a lane's outputs away, leaving them undefined. */
function takeOutputs(lane: Lane): Contents {
  const outputs: Contents = new Map();
  for (const [name, cells] of lane.own) {
    if (cells.values().next().value?.space.kind !== "output") continue;
    outputs.set(name, cells);
    lane.own.delete(name);
  }
  return outputs;
}

function copyStep({ dsts, srcs }: Extract<Operation, { kind: "copy" }>): LaneStep {
  const written = new Set(dsts);
  if (srcs.some((src) => written.has(src)))
    return (lane) => srcs.map((src) => valueOf(lane, src)).forEach((value, i) => assign(lane, dsts[i], value));
  return ({ bits, doubts, origins }) => {
    for (let i = 0; i < dsts.length; i++) {
      bits[dsts[i]] = bits[srcs[i]];
      doubts[dsts[i]] = doubts[srcs[i]];
      origins[dsts[i]] = origins[srcs[i]];
    }
  };
}

/** Compiles an operation that each lane does on its own. */
export function laneStep(stmt: Exclude<Operation, CrossLane>, program: Code, run: Running): LaneStep {
  const { widths } = program;
  switch (stmt.kind) {
    case "alu":
      return arithmeticStep(stmt, widths, run);
    case "approximate": {
      const value = {
        bits: floatBits(stmt.value, widths[stmt.dst]),
        doubt: Number.isNaN(stmt.value) ? TINY : stmt.slack + Math.abs(stmt.value) * 2 ** -23,
        origin: undefined,
      };
      return (lane) => assign(lane, stmt.dst, value);
    }
    case "copy":
      return copyStep(stmt);
    case "load":
      return loadStep(stmt, program, run);
    case "store":
      return storeStep(stmt, widths[stmt.value], run);
    case "atomic":
      return atomicStep(stmt, widths[stmt.dst], run);
    case "builtin": {
      const { dst } = stmt;
      const builtin = BUILTINS[stmt.name];
      return (lane) => {
        lane.bits[dst] = builtin(lane, run.launch);
        lane.doubts[dst] = FIRM;
      };
    }
    case "sample":
      return (lane) =>
        sample(stmt, lane, run.memory.world).forEach((value: Value, i) => assign(lane, stmt.dsts[i], value));
    case "opaque":
      return opaqueStep(stmt, widths, run);
    case "require":
      return ({ bits, doubts }) => {
        run.findings.relyOn(doubts[stmt.condition]);
        if (bits[stmt.condition]) return;
        run.findings.undefinedBehaviour = true;
        if (doubts[stmt.condition] === FIRM)
          run.findings.noteHazard("writes out of bounds, or against the alignment that it states");
      };
    case "emit":
      return (lane) =>
        void lane.emitted.push({
          what: stmt.what,
          stream: stmt.stream,
          outputs: stmt.what === "vertex" ? takeOutputs(lane) : undefined,
        });
    case "demote":
      return (lane) => void (lane.helper = true);
    case "mark": {
      const { block } = stmt;
      return () => void (run.reached[block] = true);
    }
  }
}
