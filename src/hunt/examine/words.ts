import { bufferWords, uniformWords } from "../program/layout.js";
import { VERTEX_ID, type Program } from "../program/tree.js";

/** Takes the executor's name for a place, before or after Mesa lowers it, to the program's name for that word. */
export function wordNames(program: Program): (place: string) => string | undefined {
  const names = new Map(["vertex_id", "first_vertex"].map((place) => [place, VERTEX_ID.name]));
  for (const { name, offset } of uniformWords(program))
    names.set(`ubo ${name}`, name).set(`ubo at byte ${offset}`, name);
  for (const { name, offset } of bufferWords(program))
    names.set(`buffer ${name}`, name).set(`ssbo at byte ${offset}`, name);
  // There is one block of each kind, whatever its number.
  return (place) =>
    names.get(
      place.replace(/ \d+ at byte| of (?:invocation|pixel) \d+$/, (it) => (it.endsWith("byte") ? " at byte" : "")),
    );
}
