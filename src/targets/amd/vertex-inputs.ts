/** A vertex attribute becomes a fetch from a buffer, whose offset and format come from state that the text omits. */
import { describeStorage, type Ledger } from "../../lower/placer.js";
import { constantOf, sumOf } from "../../nir/edit/term-forms.js";
import { indicesOf, numberIndex, type Term } from "../../nir/edit/terms.js";
import { descriptorOf, registerOf } from "./storage.js";

const ONES: Record<number, bigint[]> = { 16: [1n, 0x3c00n], 32: [1n, 0x3f800000n] };

/** Which element of its buffer a fetch takes. A constant is added when an offset exceeds the stride. */
function rateOf(index: Term): { rate: string; later: number } | undefined {
  const { constant: later, parts } = sumOf(index);
  const names = parts.map(([{ op }, factor]) => (factor === 1 ? op : "")).sort();
  const rate = RATES.get(names.join());
  return rate && later >= 0 ? { rate, later } : undefined;
}

const RATES = new Map([
  ["load_first_vertex,load_vertex_id_zero_base", "vertex"],
  ["load_base_instance,load_instance_id", "instance"],
  ["load_base_instance", "draw"],
]);

/** The widths of a format's channels. */
const channelsOf = (format: string): number[] => [...format.matchAll(/[rgba](\d+)/gi)].map(([, bits]) => Number(bits));

function placeFetch(attribute: string, channel: number, fetch: Term, ledger: Ledger): boolean {
  const [words, [offset], [scalarOffset], [index]] = fetch.operands;
  const [descriptor, element] = [descriptorOf(words), rateOf(index)];
  const bytes = (constantOf(offset) ?? NaN) + (constantOf(scalarOffset) ?? NaN) + numberIndex(fetch, "base");
  if (!descriptor || descriptor.index || !element || Number.isNaN(bytes)) return false;
  if (descriptor.first < 0) return false;
  const { format, access = "" } = indicesOf(fetch);
  const buffer = `the buffer of ${describeStorage(descriptor)}`;
  ledger.agree(`the buffer of ${attribute}`, buffer);
  ledger.agree(`the rate of ${buffer}`, `an element for each ${element.rate}`);
  const widths = format ? channelsOf(format) : new Array<number>(fetch.def.components).fill(fetch.def.bits);
  const bits = widths[fetch.component];
  if (bits === undefined) return false;
  const first = widths.slice(0, fetch.component).reduce((sum, width) => sum + width, 8 * bytes);
  // A descriptor's format always starts at the first channel, and so does one whose channels differ in width.
  const isWhole = access.includes("uses-format") || new Set(widths).size > 1;
  const start = isWhole ? 8 * bytes : first - channel * bits;
  if (start < 0 ? element.later === 0 : isWhole && fetch.component !== channel)
    ledger.refuse(`after reads ${attribute}.${"xyzw"[channel]} from another channel`);
  const home = `an element${element.later ? `, ${element.later} further on,` : ""} of ${buffer}`;
  ledger.agree(`the start of ${attribute} in ${home}`, `byte ${start / 8}`);
  ledger.claim(`${attribute}.${"xyzw"[channel]}`, { home, first, bits, details: descriptor.details });
  return true;
}

export function placeAttribute(before: Term, after: Term, ledger: Ledger): boolean {
  const { io = "", dest_type: type = "" } = indicesOf(before);
  const [location, slot] = [/location=(\S+)/.exec(io)?.[1], constantOf(before.args[0])];
  if (location === undefined || slot === undefined || before.def.bits > 32) return false;
  const attribute = `input ${location}${slot ? `+${slot}` : ""}${io.includes("high_dvec2") ? " (high)" : ""}`;
  const channel = numberIndex(before, "component") + before.component;
  const name = `${attribute}.${"xyzw"[channel]}`;
  if (after.op === "load_buffer_amd" || after.op === "load_typed_buffer_amd")
    return placeFetch(attribute, channel, after, ledger);
  // A prolog, or a blit's fixed function, leaves it in a register.
  const register = registerOf(after);
  if (register) ledger.claim(name, register);
  // A format that lacks a channel gives 0, or 1 for alpha.
  const isDefault =
    channel > 0 && after.value === (channel < 3 ? 0n : ONES[after.def.bits]?.[Number(/float/.test(type))]);
  if (isDefault && after.value !== undefined) ledger.assume(name, "absent from its format");
  return register !== undefined || (isDefault && after.value !== undefined);
}
