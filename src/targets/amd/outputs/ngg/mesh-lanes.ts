/** A mesh shader that exports runs more lanes than the API's workgroup has invocations. */
import type { Context } from "../../../../lower/context.js";
import type { Survey } from "../../../../lower/survey.js";
import { listingOf, wavesOf } from "../listing.js";

export const meshLimit = ({ shader }: Survey, of: "vertices" | "primitives"): number =>
  Number(shader.header.opaque.get(`max_${of}_out`) ?? 0);

/** The lanes of a mesh shader's workgroup. Without rows, there is one for each vertex and primitive. */
export function lanesOfMesh(side: Survey): number {
  const { workgroupSize = [1] } = side.shader.header;
  const invocations = workgroupSize.reduce((a, b) => a * b);
  const wave = Math.max(...wavesOf(side));
  const needed = Math.max(invocations, meshLimit(side, "vertices"), meshLimit(side, "primitives"));
  return side.operations.has("export_row_amd") ? Math.min(needed, Math.ceil(invocations / wave) * wave) : needed;
}

/** Only the API's invocations compute the counts. The back end keeps them in scalar registers, where all lanes see them. */
export function launchMesh(context: Context): void {
  const { own, dispatch, uniformPhis } = context;
  const listing = listingOf(own);
  dispatch.groupSize = lanesOfMesh(own);
  dispatch.crossLane = "subgroup";
  for (const { source } of listing.intrinsics)
    if (source.name === "sendmsg_amd") for (const phi of listing.partialPhisIn(source.srcs[0])) uniformPhis.add(phi);
}
