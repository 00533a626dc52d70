import type { Shader } from "../nir/tree/types.js";
import type { Dispatch } from "../core/program.js";
import type { Context, Reading } from "./context.js";
import type { Survey } from "./survey.js";
import { workgroupSize } from "./system-values.js";

const SAMPLE_READS = ["load_sample_id", "load_sample_pos", "load_barycentric_sample"];
const SUBGROUP_SIZES = [4, 8, 16, 32, 64];
const WORKGROUP_STAGES = new Set(["compute", "kernel", "task", "mesh"]);

/** Where the header does not say, the things that force sample shading do. */
function runsPerSample({ shader, terseHeader, operations, used }: Survey): boolean {
  if (!terseHeader) return shader.info.uses_sample_shading === "true";
  return (
    SAMPLE_READS.some((name) => operations.has(name)) ||
    shader.variables.some(
      (each) =>
        used.has(each.name) && (each.qualifiers.includes("sample") || /SAMPLE_(ID|POS)$/.test(each.location ?? "")),
    )
  );
}

function subgroupSizes({ info }: Shader, { assume }: Reading): number[] {
  const fixed = assume.subgroupSize ?? Number(info.api_subgroup_size ?? info.subgroup_size);
  if (fixed >= 8 || assume.subgroupSize) return [Math.min(fixed, 64)];
  const least = Number(info.min_subgroup_size ?? 4);
  const most = Number(info.max_subgroup_size ?? 64);
  const allowed = SUBGROUP_SIZES.filter((size) => size >= least && size <= most);
  return allowed.length ? allowed : [32];
}

type Asking = Pick<Context, "own" | "pair" | "caveats">;

function groupSizeOf(context: Asking): number {
  const { stage } = context.own.shader;
  if (WORKGROUP_STAGES.has(stage)) return workgroupSize(context).reduce((a, b) => a * b);
  if (stage !== "tess_ctrl" && stage !== "geometry") return 1;
  const field = stage === "geometry" ? "invocations" : "tcs_vertices_out";
  const size = context.pair.ask(({ own, other }) => Number(own.shader.info[field]) || Number(other.shader.info[field]));
  if (stage === "geometry") return size || 1;
  if (!size) context.caveats.add("the size of the output patch is not printed");
  return size || 3;
}

const emitsPoints = ({ shader }: Survey): boolean => shader.info.output_primitive === "POINTS";

/** As far as the header tells. Lowering adds what the instructions need. */
export function dispatchOf(context: Asking, reading: Reading): Dispatch {
  const { own, pair } = context;
  const { stage, info } = own.shader;
  // A dead read of the sample's number may vanish from a terse dump while the flag, unprinted, stays.
  const perSample =
    stage === "fragment" && (runsPerSample(own) || (own.terseHeader && pair.ask(({ other }) => runsPerSample(other))));
  const groupSize = groupSizeOf(context);
  // Drivers drop the barriers of a workgroup that is a single subgroup, and rely on its running in lock step.
  const isOneSubgroup = WORKGROUP_STAGES.has(stage) && groupSize > 1 && Number(info.min_subgroup_size) >= groupSize;
  return {
    crossLane: isOneSubgroup ? "subgroup" : "none",
    cooperates: stage === "tess_ctrl",
    groupSize,
    subgroupSizes: subgroupSizes(own.shader, reading),
    perSample,
    seesSamples: perSample || own.writesSampleMask,
    emitsPoints: emitsPoints(own) && pair.ask(({ other }) => emitsPoints(other)),
  };
}
