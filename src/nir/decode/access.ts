import { lookUp, type Fates } from "../spec/fates.js";
import type { Vocabulary } from "../spec/vocabulary.js";

/** The access flags of an instruction or a variable, sorted by what they mean. */
export interface Access {
  readonly guarantees: readonly string[];
  readonly promises: readonly string[];
  /** Those that the instruction's own row models. */
  readonly particular: readonly string[];
  readonly isNonUniform: boolean;
  readonly skipsHelpers: boolean;
  readonly hasUniformAddress: boolean;
  readonly namesFragment: boolean;
}

export const NO_ACCESS: Access = {
  guarantees: [],
  promises: [],
  particular: [],
  isNonUniform: false,
  skipsHelpers: false,
  hasUniformAddress: false,
  namesFragment: false,
};

/** Undefined if a word has no row. */
export function decodeAccess(words: string[], { accessFlags }: Vocabulary, indices: Fates = {}): Access | undefined {
  if (words.length === 0) return NO_ACCESS;
  const particular = words.filter((word) => lookUp(indices, `access:${word}`));
  if (words.some((word) => !accessFlags.has(word) && !particular.includes(word))) return undefined;
  return {
    guarantees: words.filter((word) => accessFlags.get(word) === "guarantee"),
    promises: words.filter((word) => accessFlags.get(word) === "promise"),
    particular,
    isNonUniform: words.includes("non-uniform"),
    skipsHelpers: words.includes("skip-helpers"),
    hasUniformAddress: words.some((word) => accessFlags.get(word) === "uniform address"),
    namesFragment: words.some((word) => accessFlags.get(word) === "names fragment"),
  };
}

/** An access through a variable has the variable's flags too. */
export function combinedAccess(a: Access, b: Access): Access {
  if (a === NO_ACCESS || b === NO_ACCESS) return a === NO_ACCESS ? b : a;
  return {
    guarantees: [...new Set([...a.guarantees, ...b.guarantees])],
    promises: [...new Set([...a.promises, ...b.promises])],
    particular: [...a.particular, ...b.particular],
    isNonUniform: a.isNonUniform || b.isNonUniform,
    skipsHelpers: a.skipsHelpers || b.skipsHelpers,
    hasUniformAddress: a.hasUniformAddress || b.hasUniformAddress,
    namesFragment: a.namesFragment || b.namesFragment,
  };
}
