/** A size query becomes arithmetic on a descriptor, whose layout depends on a generation that the text does not name. */
import { rewrite } from "../../nir/edit/rewrite.js";
import { constantOf } from "../../nir/edit/term-forms.js";
import { operationOf, termsOfShader } from "../../nir/edit/terms.js";
import type { Shader } from "../../nir/tree/types.js";
import { LAYOUTS, modelName } from "./descriptors.js";

const isImageQuery = (operation: string): boolean => /^(\w*image\w*_)?descriptor_amd$/.test(operation);
const isSizeQuery = (operation: string): boolean =>
  /^(txs|query_levels|texture_samples|\w*image\w*_(size|samples))$/.test(operation);

export const queriesDescriptors = (operations: ReadonlySet<string>): boolean => [...operations].some(isImageQuery);

/** Where *after* works out sizes from descriptors that *before* asks for: the layout that has all fields that it reads. */
export function withDescriptorsLaidOut(
  after: Shader,
  operationsBefore: ReadonlySet<string>,
): { shader: Shader; assumption: string } | undefined {
  const terms = [...operationsBefore].some(isSizeQuery) ? termsOfShader(after) : [];
  if (terms.length === 0 || terms.some(({ op }) => isSizeQuery(op))) return undefined;
  const read = terms
    .filter(({ op, args: [word] }) => op === "ubfe" && isImageQuery(word.op) && word.def.components === 8)
    .map(({ args: [word, first, bits] }) => [word.component, constantOf(first), constantOf(bits)].join());
  const fitting = Object.entries(LAYOUTS).filter(([, fields]) =>
    read.every((place) => fields.some(([, ...own]) => own.join() === place)),
  );
  // GFX9 keeps the last layer where GFX6 has only the depth, so of the two the later one is meant.
  const [layout] = fitting.at(-1) ?? [];
  if (layout === undefined) return undefined;
  const readsStride = terms.some(
    ({ op, args: [word] }) => op === "ubfe" && isImageQuery(word.op) && word.def.components === 4,
  );
  const shader = structuredClone(after);
  let isChanged = false;
  rewrite(shader, (instr) => {
    if (!isImageQuery(operationOf(instr)) || !("def" in instr)) return;
    const isBuffer =
      (instr.kind === "tex" ? instr.dim : instr.kind === "intrinsic" && instr.indices.image_dim) === "Buf";
    if (instr.def?.components !== (isBuffer ? 4 : 8)) return;
    const own = !isBuffer ? layout : readsStride ? "bytes" : "texels";
    if (instr.kind === "tex") instr.op = modelName(instr.op, own);
    if (instr.kind === "intrinsic") instr.name = modelName(instr.name, own);
    isChanged = true;
  });
  return isChanged ? { shader, assumption: `descriptors to be laid out as on ${layout.toUpperCase()}` } : undefined;
}
