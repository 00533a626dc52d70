import type { Placer } from "../../lower/placer.js";
import { placeArgument } from "./arguments.js";
import { queriesDescriptors, withDescriptorsLaidOut } from "./size-queries.js";
import { withCountersRestored } from "./outputs/restore-counters.js";
import { withTaskRingsRestored } from "./outputs/restore-task.js";
import { applyOverwrites } from "./overwrites.js";
import { descriptorOf, descriptorWith, readsArguments, storageOf } from "./storage.js";
import { placeAttribute } from "./vertex-inputs.js";

export const PLACER: Placer = {
  suits: (operations) => readsArguments(operations) || queriesDescriptors(operations) || operations.has("load_ring_task_payload_amd"),
  respell: withDescriptorsLaidOut,
  restore: (after, before) => withTaskRingsRestored(after, before) ?? withCountersRestored(after, before),
  storageOf,
  descriptorOf,
  descriptorWith,
  descriptorKind: (operation) =>
    operation.includes("fragment_mask")
      ? "FMASK descriptor"
      : operation === "sampler_descriptor_amd"
        ? "sampler"
        : undefined,
  prepare: applyOverwrites,
  place: (before, after, ledger) =>
    before.op === "load_input" && ledger.stage === "vertex"
      ? placeAttribute(before, after, ledger)
      : placeArgument(before, after, ledger),
};
