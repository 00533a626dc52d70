import type { Chunk, Detail, Overview, Row } from "../model.js";
import { byId } from "./dom.js";

export function fromBase64(text: string): Uint8ClampedArray<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8ClampedArray(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export function loadBlock<T>(id: string): Promise<T> {
  const packed = new Blob([fromBase64(byId(id).textContent)]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

let latestChunk: { index: number; chunk: Promise<Chunk> } | undefined;

export async function loadDetail(
  { rowsPerChunk }: Overview,
  row: Row,
  column: number,
): Promise<{ detail?: Detail; command: string | null }> {
  const [index, place] = [Math.floor(row.id / rowsPerChunk), row.id % rowsPerChunk];
  if (latestChunk?.index !== index) latestChunk = { index, chunk: loadBlock(`chunk-${index}`) };
  const { details, cells, commands } = await latestChunk.chunk;
  return { detail: details[cells[place][column]], command: commands[place] };
}
