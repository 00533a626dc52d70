/**
 * Inputs for testing a compute shader whose local ids are in arguments. With arbitrary ids its lanes race, and read
 * shared memory that none of them wrote.
 */
import type { Footprint } from "../../core/footprint.js";
import type { Context } from "../../lower/context.js";
import { range } from "../../nir/spec/alu/idioms.js";
import { listingOf } from "../common/listing.js";

const pack = ([x, y, z]: readonly number[]): number => x | (y << 10) | (z << 20);

/** An argument holds one axis or all three, and its bound tells which. */
export function prepareLocalIds(context: Context, footprint: Footprint): void {
  const { own, binding, dispatch, spaces } = context;
  const size = binding.workgroupSize;
  if (context.stage !== "compute" || !size || !own.operations.has("load_vector_arg_amd")) return;
  if (dispatch.mayRunApart || (!dispatch.cooperates && dispatch.crossLane === "none")) return;
  const bounds = new Map(
    listingOf(own)
      .named("load_vector_arg_amd")
      .map(({ indices }) => [Number(indices.base), Number(indices.arg_upper_bound_u32_amd)]),
  );
  const last = size.map((length) => length - 1);
  const idOf = (lane: number): number[] =>
    [lane, lane / size[0], lane / (size[0] * size[1])].map((count, axis) => Math.floor(count) % size[axis]);
  let axis = -1;
  const words = [...bounds]
    .sort(([a], [b]) => a - b)
    .flatMap(([base, bound]) => {
      const space = spaces.get(`vector_arg_amd base=${base}`);
      const isPacked = bound === pack(last);
      axis = last.indexOf(bound, axis + 1);
      if (!space || (!isPacked && axis < 0)) return [];
      const location = { space, keys: [], address: 0 };
      return range(dispatch.groupSize).map((lane) => ({
        location,
        lane,
        bits: isPacked ? pack(idOf(lane)) : idOf(lane)[axis],
      }));
    });
  if (words.length === 0) return;
  footprint.scenario ??= (random) => ({ lanes: 1, subgroupSize: random.pick(dispatch.subgroupSizes), words });
}
