import type { Dispatch, Stmt } from "../core/program.js";
import { forEachStmt } from "../core/statements.js";
import type { Context } from "./context.js";
import { hasWorkgroups } from "./memory/buffers.js";
import { workgroupSize } from "./system-values.js";

type Setting = Pick<Context, "own" | "binding" | "reading" | "caveats">;

const SUBGROUP_SIZES = [4, 8, 16, 32, 64];
const TRIAL_PATCH_VERTICES = 3;

function subgroupSizes({ own, reading: { assume } }: Setting): number[] {
  const { fixed, least, most } = own.shader.header.subgroupSizes;
  // A shader that cannot tell may be compiled for another size than the API's.
  if (assume.subgroupSize || (fixed >= 8 && fixed >= least && fixed <= most))
    return [Math.min(assume.subgroupSize ?? fixed, 64)];
  const allowed = SUBGROUP_SIZES.filter((size) => size >= least && size <= most);
  return allowed.length ? allowed : [32];
}

function groupSizeOf(setting: Setting): number {
  const { stage } = setting.own.shader;
  const { invocations } = setting.binding;
  if (hasWorkgroups(stage)) return workgroupSize(setting).reduce((a, b) => a * b);
  if (stage !== "tess_ctrl") return invocations || 1;
  if (!invocations) setting.caveats.add("the size of the output patch is not printed");
  return invocations || TRIAL_PATCH_VERTICES;
}

/** Drivers drop the barriers of a workgroup that is a single subgroup, and rely on its running in lock step. */
export function isOneSubgroup({ own: { shader } }: Setting, groupSize: number): boolean {
  return hasWorkgroups(shader.stage) && !!shader.header.workgroupSize && shader.header.subgroupSizes.least >= groupSize;
}

/** Whether a statement lets one lane see another, or orders their accesses. */
export function lanesInteract(body: Stmt[]): boolean {
  let found = false;
  forEachStmt(body, (stmt) => {
    const isShared = "place" in stmt && stmt.place.space.kind === "scratch" && !stmt.place.space.perLane;
    found ||= isShared || ["shuffle", "ballot", "scan", "barrier", "opaque"].includes(stmt.kind);
  });
  return found;
}

/** As far as the header tells. Lowering adds what the instructions need. */
export function dispatchOf(setting: Setting): Dispatch {
  const { own, binding } = setting;
  const { stage } = own.shader;
  const groupSize = groupSizeOf(setting);
  return {
    crossLane: groupSize > 1 && isOneSubgroup(setting, groupSize) ? "subgroup" : "none",
    cooperates: stage === "tess_ctrl" || stage === "mesh" || stage === "task" || binding.permutesLocalIds,
    ...(binding.permutesLocalIds && { isPermuted: true }),
    groupSize,
    isBatched: false,
    subgroupSizes: subgroupSizes(setting),
    perSample: binding.runsPerSample,
    seesSamples: binding.runsPerSample || own.writesSampleMask,
    emitsPoints: binding.emitsPoints,
  };
}
