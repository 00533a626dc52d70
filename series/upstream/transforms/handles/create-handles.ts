import { defineTransform } from "nirvet";
import { assignHandles } from "./handles.js";

/**
 * Creates a handle at each use, unless one was created on entry.
 *
 *   if (c) { txf &maps[1] }   =>   if (c) { %0 = &maps[1];  txf %0 }
 *   txf &maps[1]                   %1 = &maps[1];  txf %1
 */
export const createHandles = defineTransform((shader) => assignHandles(shader, (_resource, create) => create()));
