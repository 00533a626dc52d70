import { defineTransform, type Def } from "nirvet";
import { assignHandles } from "./handles.js";

/**
 * Remembers a handle that was created on demand, wherever that happened to be.
 *
 *   if (c) { txf &maps[1] }   =>   if (c) { %0 = &maps[1];  txf %0 }
 *   txf &maps[1]                   txf %0
 */
export const cacheHandles = defineTransform((shader) => {
  const cache = new Map<string, Def>();
  assignHandles(shader, (resource, create) => {
    if (!cache.has(resource)) cache.set(resource, create());
    return cache.get(resource)!;
  });
});
