import type { Placer } from "../../lower/placer.js";
import { placeArgument } from "./arguments.js";
import { queriesDescriptors, withDescriptorsLaidOut } from "./size-queries.js";
import { applyOverwrites } from "./overwrites.js";
import { descriptorOf, descriptorWith, readsArguments, storageOf } from "./storage.js";
import { placeAttribute } from "./vertex-inputs.js";

export const PLACER: Placer = {
  suits: (operations) => readsArguments(operations) || queriesDescriptors(operations),
  respell: withDescriptorsLaidOut,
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
