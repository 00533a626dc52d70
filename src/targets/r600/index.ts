import { placeAt } from "../../lower/context.js";
import { loadElements, sharedSpace } from "../../lower/memory/buffers.js";
import { lowered, type Target } from "../../lower/target.js";
import { READS_MEMORY, row, WORST_CASE } from "../../nir/spec/intrinsics/op.js";

export const R600: Target = {
  name: "r600",
  intrinsics: {
    load_local_shared_r600: lowered("addresses ->", READS_MEMORY, "", (context, call) =>
      loadElements(context, call, (bytes) => ({
        place: placeAt(sharedSpace(context), [], call.vector("addresses")[bytes / (call.def.bits / 8)]),
      })),
    ),
    store_local_shared_r600: row("value offset", { action: "store", memory: "shared" }, WORST_CASE, "wrmask"),
  },
};
