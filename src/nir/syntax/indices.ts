/** An intrinsic's constant indices: `(base=0, wrmask=xy, io location=VARYING_SLOT_POS slots=1, xfb())`. */
import { locationName } from "../dialects/names.js";
import { todaysIndex, withUnprintedSemantics } from "../dialects/indices.js";
import { Memo } from "../tree/memo.js";

type Indices = Record<string, string>;

const FLOAT_RULE = /^(?:exact|no-(?:contract|reassoc|transform)|preserve:[a-z,]+|fp-fast-math)$/;
const parsed = new Memo<Indices>();

/** `text` is what stands between the parentheses. */
export function parseIndices(text: string, intrinsic: string, stage: string): Indices {
  // What a numeric location means depends on the stage and the direction, and a ray query's `base` is an enum.
  const key = text.includes("io location=") || intrinsic === "rq_load" ? `${stage} ${intrinsic} ${text}` : text;
  return { ...(parsed.get(key) ?? parsed.keep(key, readIndices(text, intrinsic, stage))) };
}

function readIndices(text: string, intrinsic: string, stage: string): Indices {
  const indices: Indices = {};
  const append = (key: string, value: string): void => {
    indices[key] = [Object.hasOwn(indices, key) && indices[key], value].filter(Boolean).join(", ");
  };
  splitItems(withUnprintedSemantics(text).replace(/\/\*.*?\*\//g, "")).forEach((item, position) => {
    const xfb = /^xfb2?\((.*)\)$/.exec(item);
    const named = /^([A-Za-z]\w*)\s*=\s*(.*)$/.exec(item);
    if (xfb) append("xfb", xfb[1]);
    else if (item.startsWith("io ")) append("io", nameLocation(item.slice(3).trim(), intrinsic, stage));
    else if (named) append(...todaysIndex(intrinsic, named[1], named[2]));
    else if (FLOAT_RULE.test(item)) append("fp_math_ctrl", item);
    else indices[`_${position}`] = item;
  });
  return indices;
}

/** Splits at the commas outside brackets, but not at those of `preserve:sz,inf`. */
function splitItems(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (let i = 0; i < text.length; i++) {
    if ("(<".includes(text[i])) depth++;
    else if (")>".includes(text[i])) depth--;
    else if (text[i] === "," && depth === 0 && !/^,(?:inf|nan)\b/.test(text.slice(i, i + 5))) {
      items.push(text.slice(start, i));
      start = i + 1;
    }
  }
  items.push(text.slice(start));
  return items.map((item) => item.trim()).filter(Boolean);
}

function nameLocation(semantics: string, intrinsic: string, stage: string): string {
  const mode = intrinsic.includes("_output") ? "shader_out" : intrinsic.includes("_input") ? "shader_in" : "";
  return semantics.replace(/(?<=^location=)\d+/, (location) => locationName(location, stage, mode));
}

export function printIndices(indices: Indices): string {
  const items: string[] = [];
  for (const key in indices) {
    const value = indices[key];
    if (key === "io") items.push(`io ${value}`);
    else if (key === "xfb" || key === "xfb2") items.push(`${key}(${value})`);
    else if (key === "fp_math_ctrl" || key.startsWith("_")) items.push(value);
    else items.push(`${key}=${value}`);
  }
  return items.join(", ");
}
