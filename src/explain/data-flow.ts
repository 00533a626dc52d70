import { aluOp } from "../nir/spec/alu/index.js";
import { isUndefined } from "../core/primitives/doubt.js";
import { pathOf } from "./trace-steps.js";
import { storedOperand, type Event, type Ref } from "./trace.js";
import { operationOf } from "../nir/diff/align.js";

/** What each side has in one place of the two runs. */
export type Meeting = [before: Ref | undefined, after: Ref | undefined];

const MAX_SLICE = 20_000;

/** What a component of a result is, or what a store wrote, or where a deref points. */
export function contentOf({ event, component }: Ref): string {
  if (event.item.kind === "deref") return pathOf(event).replace(/[@#]\d+/, "");
  const value = (event.values.length > 0 ? event : storedOperand(event))?.values[component];
  return !value ? "" : isUndefined(value.doubt) ? "undefined" : String(value.bits);
}

export const agree = ([was, is]: Meeting): boolean => (was && contentOf(was)) === (is && contentOf(is));

export const operation = ({ event: { item } }: Ref): string => (item.kind === "if" ? "if" : operationOf(item));

/** The components of each operand that one component of the result comes from. */
function operandsOf({ event: { item, operands, values }, component }: Ref): Ref[][] {
  return operands.map((event, i) => {
    if (!event) return [];
    if (item.kind !== "alu")
      return (event.values.length > 0 ? event.values : [0]).map((_, at) => ({ event, component: at }));
    const { swizzle } = item.srcs[i];
    const isPerComponent = !aluOp(item.op)?.srcs[i]?.components && swizzle.length === values.length;
    return (isPerComponent ? [swizzle[component]] : swizzle).map((at) => ({ event, component: at }));
  });
}

/** Where a value was before this event handed it on unchanged, through a move, a phi or memory. */
export function handedOnFrom(ref: Ref): Ref | undefined {
  const { event, component } = ref;
  const { item, operands, reads, values } = event;
  const stored = storedOperand(event);
  let from: Ref | undefined;
  if (item.kind === "phi" || item.kind === "if") from = operands[0] && { event: operands[0], component };
  else if (item.kind === "alu" && /^vec\d+$/.test(item.op)) from = operandsOf(ref)[component]?.[0];
  else if (item.kind === "alu" && item.op === "mov") from = operandsOf(ref)[0][0];
  else if (stored && values.length === 0) from = { event: stored, component };
  else if (item.kind === "intrinsic" && item.name === "copy_deref") return reads[component];
  else if (item.kind === "intrinsic") {
    const stores = reads.filter((read) => read && [contentOf(ref), ""].includes(contentOf(read)));
    return stores.find((read) => read?.component === component) ?? stores[0];
  }
  return from && contentOf(from) === contentOf(ref) ? from : undefined;
}

export function chosenBy(ref: Ref): Ref | undefined {
  if (!operation(ref).endsWith("csel")) return undefined;
  const [[condition], ...arms] = operandsOf(ref);
  return condition && arms[contentOf(condition) === "0" ? 1 : 0]?.[0];
}

/** By component. A chain of copies is asked about at each of its links. */
const sources = new WeakMap<Event, Ref[]>();

export function sourceOf(ref: Ref): Ref {
  const chain: Ref[] = [];
  let source: Ref | undefined;
  for (let link: Ref | undefined = ref; link && !source; link = handedOnFrom(link)) {
    source = sources.get(link.event)?.[link.component];
    chain.push(link);
  }
  source ??= chain[chain.length - 1];
  for (const { event, component } of chain)
    (sources.get(event) ?? sources.set(event, []).get(event)!)[component] = source;
  return source;
}

/** The operands of two like operations that differ. Two that have merely changed places do not. */
export function differingOperands(was: Ref, is: Ref): [Ref, Ref][] {
  const [older, newer] = [operandsOf(was), operandsOf(is)];
  const against = (others: Ref[][]): [Ref, Ref][] =>
    older.flatMap((refs, i) => refs.flatMap((ref, c): [Ref, Ref][] => (others[i]?.[c] ? [[ref, others[i][c]]] : [])));
  // Shrunk values are often equal by chance, so where they came from counts too.
  const misfit = (pairs: [Ref, Ref][]): number =>
    pairs.filter((pair) => !agree(pair)).length + pairs.filter((pair) => !haveLikeSources(pair)).length;
  const straight = against(newer);
  const maySwap = is.event.item.kind === "alu" && newer.length > 1;
  const swapped = maySwap ? against([newer[1], newer[0], ...newer.slice(2)]) : straight;
  return (misfit(swapped) < misfit(straight) ? swapped : straight).filter((pair) => !agree(pair));
}

export const haveLikeSources = ([was, is]: [Ref, Ref]): boolean => operation(sourceOf(was)) === operation(sourceOf(is));

/** Everything that a value was computed from, in the order of execution. */
export function sliceOf({ event }: Ref): Event[] {
  const found = new Set([event]);
  for (const { operands, reads } of found) {
    if (found.size > MAX_SLICE) break;
    for (const source of [...operands, ...reads.map((read) => read?.event)]) if (source) found.add(source);
  }
  return [...found].sort((a, b) => a.time - b.time);
}

/** For each side, the first value that it computes on the way to its result and the other side never has. */
export function firstUnmatched(...results: [Ref, Ref]): Meeting {
  const [older, newer] = results.map((result) =>
    sliceOf(result).flatMap((event) =>
      event.values.flatMap((value, component) => (value ? [{ event, component }] : [])),
    ),
  );
  const lacking = (own: Ref[], other: Ref[]): Ref | undefined => {
    const theirs = new Set(other.map(contentOf));
    return own.find((ref) => ref.event.item.kind === "alu" && !handedOnFrom(ref) && !theirs.has(contentOf(ref)));
  };
  return [lacking(older, newer), lacking(newer, older)];
}
