import { lookUp } from "../../src/nir/spec/fates.js";
import { FUNCTION_ATTRIBUTES, IO_FLAGS, VARIABLE_QUALIFIERS } from "../../src/nir/spec/qualifiers.js";
import { VOCABULARY } from "../../src/targets/index.js";
import type { Change } from "./changes.js";

function fateOf(change: Change): unknown {
  const { accessFlags, headerFields, intrinsics } = VOCABULARY;
  const [set, word] = change.field.split(":");
  switch (change.of) {
    case "header":
      return headerFields.get(change.field);
    case "variable":
      return set === "qualifiers" ? (lookUp(VARIABLE_QUALIFIERS, word) ?? accessFlags.get(word)) : undefined;
    case "function":
      return set === "attributes" ? lookUp(FUNCTION_ATTRIBUTES, word) : undefined;
    case "control flow":
      return undefined;
    case "instruction":
      if (change.instr.kind !== "intrinsic") return undefined;
      if (set === "io") return lookUp(IO_FLAGS, word);
      return set.endsWith("access")
        ? accessFlags.get(word)
        : lookUp(intrinsics.get(change.instr.name)?.indices ?? {}, set);
  }
}

/** The reason that the checker's own tables give for calling this field inert. */
export function whyInert(change: Change): string | undefined {
  const fate = fateOf(change);
  return typeof fate === "object" && fate !== null && "inert" in fate ? `${fate.inert}` : undefined;
}
