import { preambleOf, preamblesOf } from "../nir/decode/preamble.js";
import { seal } from "../nir/tree/sealed.js";
import { entryPoint } from "../nir/tree/traverse.js";
import type { Func, Shader } from "../nir/tree/types.js";
import { VERDICTS, type Outcome } from "./outcome.js";

export interface EntryPoint {
  name: string;
  /** The two shaders with it as their entry point. Absent if one of them lacks it. */
  shaders?: [before: Shader, after: Shader];
}

/** The entry point's own preamble is lowered with it. */
const isSparePreamble = (func: Func, shader: Shader): boolean =>
  preamblesOf(shader).includes(func) && func !== preambleOf(shader);

/** The functions besides the entry point that run without being called. */
function rootsOf(shader: Shader): Func[] {
  const entry = entryPoint(shader);
  const isRoot = (func: Func): boolean =>
    func.attributes.includes("entrypoint") || func.attributes.includes("exported") || isSparePreamble(func, shader);
  return shader.functions.filter((func) => func !== entry && func.impl && isRoot(func));
}

function startingAt(shader: Shader, root: Func): Shader {
  const functions = shader.functions.map((func) => {
    const attributes = func.attributes.filter((attribute) => attribute !== "entrypoint");
    return { ...func, attributes: func === root ? [...attributes, "entrypoint"] : attributes };
  });
  return seal({ ...shader, functions });
}

/** A function that is merely exported may come and go, as it does when libraries are linked. Both must be sealed. */
export function furtherEntryPoints(before: Shader, after: Shader): EntryPoint[] {
  const unpaired = rootsOf(after);
  const mustStay = (func: Func, shader: Shader): boolean =>
    func.attributes.includes("entrypoint") || isSparePreamble(func, shader);
  const paired = rootsOf(before).flatMap((root): EntryPoint[] => {
    const { name } = root;
    const at = unpaired.findIndex((each) => each.name === name);
    if (at < 0) return mustStay(root, before) ? [{ name }] : [];
    return [{ name, shaders: [startingAt(before, root), startingAt(after, unpaired.splice(at, 1)[0])] }];
  });
  return [...paired, ...unpaired.filter((root) => mustStay(root, after)).map(({ name }) => ({ name }))];
}

/** An alarm outranks `unknown`, which outranks the passing verdicts from the weakest down. */
const severityOf = ({ verdict }: Outcome): number =>
  verdict === "differs" ? VERDICTS.length : VERDICTS.indexOf(verdict);

export function worstOf(first: Outcome, others: Outcome[]): Outcome {
  return others.reduce((worst, each) => (severityOf(each) > severityOf(worst) ? each : worst), first);
}
