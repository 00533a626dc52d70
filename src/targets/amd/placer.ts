import type { Placer } from "../../lower/placer.js";
import { applyOverwrites, placeArgument } from "./arguments.js";
import { descriptorOf, readsArguments, storageOf } from "./storage.js";
import { placeAttribute } from "./vertex-inputs.js";

export const PLACER: Placer = {
  suits: readsArguments,
  storageOf,
  descriptorOf,
  descriptorKind: (operation) => (operation.includes("fragment_mask") ? "FMASK descriptor" : undefined),
  prepare: applyOverwrites,
  place: (before, after, ledger) =>
    before.op === "load_input" && ledger.stage === "vertex"
      ? placeAttribute(before, after, ledger)
      : placeArgument(before, after, ledger),
};
