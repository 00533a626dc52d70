import { expressionText } from "./glsl.js";
import { part, type Expression, type Variable } from "./tree.js";
import { partsOf, scalarOf, type Scalar, type Type } from "./types.js";

/** One scalar of a block. Blocks hold only 32-bit integers. */
export interface Word {
  /** As GLSL names it. */
  name: string;
  offset: number;
  scalar: Scalar;
}

type Packing = "std140" | "std430";

const roundUp = (value: number, to: number): number => Math.ceil(value / to) * to;

function alignmentOf(type: Type, packing: Packing): number {
  if (type.kind === "vector") return type.size === 3 ? 16 : 4 * type.size;
  return Math.max(packing === "std140" ? 16 : 4, ...partsOf(type).map((it) => alignmentOf(it, packing)));
}

/** The words of a block with these members, in order. */
function wordsOf(members: Variable[], packing: Packing): Word[] {
  const words: Word[] = [];
  let offset = 0;
  const place = (whole: Expression): void => {
    const { type } = whole;
    const [alignment, parts] = [alignmentOf(type, packing), partsOf(type)];
    offset = roundUp(offset, alignment);
    if (parts.length === 0) words.push({ name: expressionText(whole), offset, scalar: scalarOf(type) });
    if (parts.length === 0) offset += 4;
    parts.forEach((_, at) => {
      place(part(whole, at));
      if (type.kind === "array") offset = roundUp(offset, alignment);
    });
    if (type.kind === "struct") offset = roundUp(offset, alignment);
  };
  members.forEach(place);
  return words;
}

/** A list of members is never changed once its program is made. */
function remembered(packing: Packing): (members: Variable[]) => Word[] {
  const known = new WeakMap<Variable[], Word[]>();
  return (members) => known.get(members) ?? known.set(members, wordsOf(members, packing)).get(members)!;
}

const [std140, std430] = [remembered("std140"), remembered("std430")];

export const bufferWords = ({ buffer }: { buffer: Variable[] }): Word[] => std430(buffer);
export const uniformWords = ({ uniforms }: { uniforms: Variable[] }): Word[] => std140(uniforms);
