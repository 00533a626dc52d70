import type { Launch } from "../launch.js";
import { doubtOfBits, FIRM, UNDEFINED, type Doubt } from "../primitives/doubt.js";
import { floatBits } from "../primitives/float-format.js";
import type { Builtin, CrossLane, Operation, Place } from "../program.js";
import { arithmeticStep } from "./arithmetic.js";
import { assign, valueOf } from "./cross-lane.js";
import { combine, formula } from "./formula.js";
import type { Lane, Surroundings, Value } from "./lane.js";
import type { Contents, Memory } from "./memory.js";
import { sample } from "./sampling.js";

/** The run in progress. Compiled operations keep hold of this object, and each run refills it. */
export interface Running extends Surroundings {
  memory: Memory;
  launch: Launch;
  seed: number;
  reached: Uint8Array;
}

export type LaneStep = (lane: Lane) => void;

const BUILTINS: Record<Builtin, (lane: Lane, launch: Launch) => number> = {
  was_helper: (lane) => Number(lane.coverage === 0),
  is_helper: (lane) => Number(lane.helper),
  sample_id: (lane) => lane.sampleId,
  coverage: (lane) => lane.coverage,
  invocation: (lane) => lane.invocation,
  subgroup_invocation: (lane) => lane.subgroupInvocation,
  subgroup_size: (_, launch) => launch.subgroupSize,
  subgroup_id: (lane) => lane.subgroup,
};

const NO_KEYS: number[] = [];

function keysOf({ keys }: Place, { bits }: Lane): number[] {
  return keys.length ? keys.map((key) => bits[key] as number) : NO_KEYS;
}

function doubtOfPlace({ keys, address }: Place, { bits, doubts }: Lane): Doubt {
  let doubt = doubtOfBits(doubts[address], bits[address], 32);
  for (const key of keys) doubt += doubtOfBits(doubts[key], bits[key], 32);
  return doubt;
}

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

function atomicStep(stmt: Extract<Operation, { kind: "atomic" }>, width: number, run: Running): LaneStep {
  const { dst, place, op, data, compare = data } = stmt;
  const update = formula(
    [width, width, width],
    (s, [old, operand, expected]) => [combine(s, op, old, operand, expected)],
    run,
  );
  const access = stmt.resultUsed || /xchg|wrap|^f/.test(op) ? "atomic" : "commutes";
  return (lane) => {
    if (lane.helper) return assign(lane, dst, { bits: run.garbage(width), doubt: UNDEFINED });
    run.findings.relyOn(doubtOfPlace(place, lane));
    const [keys, address] = [keysOf(place, lane), lane.bits[place.address] as number];
    const old = {
      ...run.memory.load(lane, place.space, keys, address, width, op.startsWith("f") ? "float" : "int", access),
    };
    const [result] = update(old, valueOf(lane, data), valueOf(lane, compare));
    run.memory.store(lane, place.space, keys, address, width, result, access);
    assign(lane, dst, old);
  };
}

/** Compiles an operation that each lane does on its own. */
export function laneStep(stmt: Exclude<Operation, CrossLane>, widths: number[], run: Running): LaneStep {
  switch (stmt.kind) {
    case "alu":
      return arithmeticStep(stmt, widths, run);
    case "approximate": {
      const value = {
        bits: floatBits(stmt.value, widths[stmt.dst]),
        doubt: stmt.slack + Math.abs(stmt.value) * 2 ** -23,
      };
      return (lane) => assign(lane, stmt.dst, value);
    }
    case "copy":
      return (lane) =>
        stmt.srcs.map((src) => valueOf(lane, src)).forEach((value, i) => assign(lane, stmt.dsts[i], value));
    case "load": {
      const { dst, place, hint = "bits" } = stmt;
      return (lane) => {
        assign(
          lane,
          dst,
          run.memory.load(
            lane,
            place.space,
            keysOf(place, lane),
            lane.bits[place.address] as number,
            widths[dst],
            hint,
          ),
        );
        const doubt = doubtOfPlace(place, lane);
        if (doubt !== FIRM) lane.doubts[dst] = doubt + Math.abs(lane.doubts[dst]);
      };
    }
    case "store": {
      const { place, value } = stmt;
      return (lane) => {
        if (lane.helper && place.space.kind === "memory") return;
        run.findings.relyOn(doubtOfPlace(place, lane));
        run.memory.store(
          lane,
          place.space,
          keysOf(place, lane),
          lane.bits[place.address] as number,
          widths[value],
          valueOf(lane, value),
        );
      };
    }
    case "atomic":
      return atomicStep(stmt, widths[stmt.dst], run);
    case "builtin":
      return (lane) => assign(lane, stmt.dst, { bits: BUILTINS[stmt.name](lane, run.launch), doubt: FIRM });
    case "sample":
      return (lane) => sample(stmt, lane, run.seed).forEach((value: Value, i) => assign(lane, stmt.dsts[i], value));
    case "require":
      return ({ bits, doubts }) => {
        run.findings.relyOn(doubts[stmt.condition]);
        if (bits[stmt.condition]) return;
        run.findings.undefinedBehaviour = true;
        if (doubts[stmt.condition] === FIRM)
          run.findings.hazards.add("writes out of bounds, or against the alignment that it states");
      };
    case "emit":
      return (lane) =>
        void lane.emitted.push({
          stream: stmt.stream,
          outputs: stmt.what === "vertex" ? takeOutputs(lane) : undefined,
        });
    case "demote":
      return (lane) => void (lane.helper = true);
    case "mark":
      return () => void (run.reached[stmt.block] = 1);
  }
}
