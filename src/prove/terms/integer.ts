import { select } from "./cases.js";
import { fold } from "./fold.js";
import { allOnes, bigValue, byId, isConstant, type Graph, type Head, type Op, type Term } from "./graph.js";
import { linearOf, lowZeros, masked, termOf, trailingZeros, upperBound } from "./linear.js";
import { and, andNot, not, or, xor } from "./logic.js";

const MAX_FLATTENED = 32;

const apply = (g: Graph, head: Head, args: readonly Term[]): Term =>
  fold(g, head, args) ?? simplifyInteger(g, head, args);
const sum = (g: Graph, parts: [Term, bigint][], width: number): Term => termOf(g, linearOf(parts, width), width);
const same = (g: Graph, op: Op, ...args: Term[]): Term => apply(g, { op, width: args[0].width }, args);
const test = (g: Graph, op: Op, ...args: Term[]): Term => apply(g, { op, width: 1 }, args);
const isPowerOfTwo = (value: bigint): boolean => value > 0n && (value & (value - 1n)) === 0n;

/** `x`, if the term is `x ^ ~0`. */
function complemented({ op, args, width }: Term): Term | undefined {
  return op === "ixor" && args.length === 2 && bigValue(args[1]) === allOnes(width) ? args[0] : undefined;
}

/** Flattens and sorts the operands, and merges the constants into one mask, which goes last. */
function bitwise(g: Graph, op: "iand" | "ior" | "ixor", args: readonly Term[], width: number): Term {
  const ones = allOnes(width);
  const neutral = op === "iand" ? ones : 0n;
  let mask = neutral;
  const operands = new Set<Term>();
  for (const term of args.flatMap((arg) => (arg.op === op && arg.args.length <= MAX_FLATTENED ? arg.args : [arg]))) {
    const value = bigValue(term);
    if (isConstant(term)) mask = op === "iand" ? mask & value : op === "ior" ? mask | value : mask ^ value;
    // x & x = x, x | x = x, and x ^ x = 0
    else if (op !== "ixor" || !operands.delete(term)) operands.add(term);
  }
  const terms = [...operands].sort(byId);
  // x & 0 = x & ~x = 0, and x | ~0 = x | ~x = ~0
  if (op !== "ixor" && (mask === (ones ^ neutral) || terms.some((term) => operands.has(complemented(term) as Term))))
    return g.constant(ones ^ neutral, width);
  if (op === "iand" && terms.length === 1 && mask !== ones) {
    const [low, high] = [lowZeros(terms[0]), upperBound(terms[0]).toString(2).length];
    const possible = allOnes(high) & ~allOnes(low);
    // x & m = 0, if m has no bit that x can have
    if ((mask & possible) === 0n) return g.constant(0, width);
    // x & m = x, if m has every bit that x can have
    if ((mask & possible) === possible) return terms[0];
  }
  // x & ~0 = x | 0 = x ^ 0 = x
  if (mask !== neutral || terms.length === 0) terms.push(g.constant(mask, width));
  return terms.length === 1 ? terms[0] : g.node({ op, width }, terms);
}

/** (c * x) * (d * y) = (c * d) * (x * y) */
function product(g: Graph, args: readonly Term[], width: number): Term {
  let factor = 1n;
  const terms = args.flatMap((arg) => {
    const isScaled = arg.op === "imul" && isConstant(arg.args[1]);
    if (isConstant(arg) || isScaled) factor *= bigValue(isScaled ? arg.args[1] : arg);
    return isConstant(arg) ? [] : [isScaled ? arg.args[0] : arg];
  });
  return sum(g, [[terms.length === 1 ? terms[0] : g.node({ op: "imul", width }, terms.sort(byId)), factor]], width);
}

/** (a == b) = (a - b == 0), in linear form. */
function equality(g: Graph, a: Term, b: Term): Term {
  const { width } = a;
  const parts: [Term, bigint][] = [
    [a, 1n],
    [b, -1n],
  ];
  const { factors, constant } = linearOf(parts, width);
  if (factors.size === 0) return constant ? g.false : g.true;
  const terms = [...factors].sort(([x], [y]) => x.id - y.id);
  const zeros = Math.min(...terms.map(([term, factor]) => trailingZeros(factor, width) + lowZeros(term)));
  // (x * 2^k == c) = false, unless 2^k divides c
  if (trailingZeros(constant, width) < Math.min(zeros, width)) return g.false;

  // Whichever way round it was written, the first term gets a positive factor, and the negative ones move right.
  const isNegative = (factor: bigint): boolean => BigInt.asIntN(width, factor) < 0n;
  const sign = isNegative(terms[0][1]) ? -1n : 1n;
  const [left, right]: [Term, bigint][][] = [[], [[g.constant(constant, width), -sign]]];
  for (const [term, factor] of terms) {
    if (term !== terms[0][0] && isNegative(sign * factor)) right.push([term, -sign * factor]);
    else left.push([term, sign * factor]);
  }
  const [x, y] = [sum(g, left, width), sum(g, right, width)];
  // (x == c) = false, if x is always below c
  if (isConstant(y) && bigValue(y) > upperBound(x)) return g.false;
  return (isConstant(y) && fieldEquality(g, x, bigValue(y))) || g.node({ op: "ieq", width: 1 }, [x, y]);
}

/** ((x >>> k) & m == c) = (x & (m << k) == c << k), for a `c` that the field can hold. */
function fieldEquality(g: Graph, field: Term, value: bigint): Term | undefined {
  const { width } = field;
  const [{ op, args }, mask] = masked(field) ?? [field, allOnes(width)];
  if (op !== "ushr" || !isConstant(args[1])) return undefined;
  const places = bigValue(args[1]);
  if (value > allOnes(width) >> places) return g.false;
  return equal(g, same(g, "iand", args[0], g.constant(mask << places, width)), g.constant(value << places, width));
}

/** A field is cut out in one way: shifted down, then masked, then shifted up. */
function shiftedField(g: Graph, a: Term, places: bigint): Term | undefined {
  const { op, width, args } = a;
  const down = (term: Term, by: bigint): Term => same(g, "ushr", term, g.constant(by, 32));
  const keeping = (term: Term, mask: bigint): Term => same(g, "iand", term, g.constant(mask, width));
  // (x & m) >>> k = (x >>> k) & (m >>> k)
  const [whole, mask] = masked(a) ?? [];
  if (whole) return keeping(down(whole, places), mask! >> places);
  if (args.length !== 2 || !isConstant(args[1])) return undefined;
  const amount = bigValue(args[1]);
  // (x >>> j) >>> k = x >>> (j + k). A sum beyond the width has been found to give zero.
  if (op === "ushr") return amount + places < width ? down(args[0], amount + places) : undefined;
  if (op !== "imul" || !isPowerOfTwo(amount)) return undefined;
  const up = BigInt(trailingZeros(amount, width));
  // (x << j) >>> k = (x >>> (k - j)) & (~0 >>> k), or (x & (~0 >>> j)) << (j - k)
  if (up <= places) return keeping(down(args[0], places - up), allOnes(width) >> places);
  return sum(g, [[keeping(args[0], allOnes(width) >> up), 1n << (up - places)]], width);
}

function less(g: Graph, op: "ilt" | "ult", a: Term, b: Term): Term {
  const { width } = a;
  const signBit = 1n << BigInt(width - 1);
  const [lowest, highest] = op === "ilt" ? [signBit, signBit - 1n] : [0n, allOnes(width)];
  // (x < x) = false
  if (a === b) return g.false;
  // (highest < x) = false, and otherwise (c < x) = !(x < c + 1)
  if (isConstant(a))
    return bigValue(a) === highest ? g.false : not(g, less(g, op, b, g.constant(bigValue(a) + 1n, width)));
  if (isConstant(b)) {
    const limit = bigValue(b);
    // (x < lowest) = false
    if (limit === lowest) return g.false;
    // (x <u 1) = (x == 0)
    if (op === "ult" && limit === 1n) return equality(g, a, g.constant(0, width));
    // (x <u c) = true, if x is always below c
    if (op === "ult" && upperBound(a) < limit) return g.true;
    // If x is never negative, (x <s c) = false for a negative c, and (x <u c) for any other.
    if (op === "ilt" && upperBound(a) < signBit) return limit >= signBit ? g.false : less(g, "ult", a, b);
  }
  return g.node({ op, width: 1 }, [a, b]);
}

function shift(g: Graph, op: "ishl" | "ishr" | "ushr", a: Term, count: Term): Term {
  const { width } = a;
  // 0 << n = 0 >> n = 0
  if (a.value !== undefined && !a.value) return a;
  if (!isConstant(count)) {
    // x << (n & m) = x << n, and so for >>, if m has every bit of n that a shift reads
    const [inner, mask] = count.args;
    const wraps = count.op === "iand" && count.args.length === 2 && (bigValue(mask) + 1n) % BigInt(width) === 0n;
    return g.node({ op, width }, [a, wraps && isConstant(mask) ? inner : count]);
  }
  const places = bigValue(count) % BigInt(width);
  // x << c = x * 2^c, and x >> 0 = x
  if (op === "ishl" || places === 0n) return sum(g, [[a, 1n << places]], width);
  // x >>> c = 0, if x is always below 2^c
  if (op === "ushr" && upperBound(a) >> places === 0n) return g.constant(0, width);
  return (op === "ushr" && shiftedField(g, a, places)) || g.node({ op, width }, [a, g.constant(places, 32)]);
}

function resize(g: Graph, op: "u2u" | "i2i", a: Term, width: number): Term {
  if (a.width === width) return a;
  // u2u(b) = b ? 1 : 0, and i2i(b) = b ? -1 : 0
  if (a.width === 1) return select(g, a, g.constant(op === "u2u" ? 1 : -1, width), g.constant(0, width));
  const [inner] = a.args;
  const isExtension = (a.op === "u2u" || a.op === "i2i") && inner.width < a.width;
  // resize(extend(x)) = x resized as it was extended, unless zeros would follow copies of the sign
  if (isExtension && (width < a.width || a.op === op || a.op === "u2u")) return apply(g, { op: a.op, width }, [inner]);
  // u2u32(x) = i2i32(x) = low32(x)
  if (a.width === 64 && width === 32) return apply(g, { op: "low32", width }, [a]);
  const [whole, mask] = (a.op === "u2u" && inner.width > a.width ? [inner, allOnes(a.width)] : masked(a)) ?? [];
  if (whole && (op === "u2u" || width < a.width || mask! >> BigInt(a.width - 1) === 0n)) {
    // u2u(x & m) = u2u(x) & m, and u2u32(u2u16(x)) = u2u32(x) & 0xffff. Masks stay inside a 64-bit extension.
    const inWord = Math.min(width, 32);
    const field = same(g, "iand", apply(g, { op: "u2u", width: inWord }, [whole]), g.constant(mask!, inWord));
    return width === inWord || isConstant(field) || field.op === "u2u"
      ? apply(g, { op: "u2u", width }, [field])
      : g.node({ op: "u2u", width }, [field]);
  }
  // i2i(x) = u2u(x), if it narrows
  return g.node({ op: width < a.width ? "u2u" : op, width }, [a]);
}

function half(g: Graph, op: "low32" | "high32", a: Term): Term {
  // low32(pack64(x, y)) = x, and high32(pack64(x, y)) = y
  if (a.op === "pack64") return a.args[op === "low32" ? 0 : 1];
  const extension = a.args[0]?.op;
  const isExtended = (factor: Term): boolean => factor.op === extension && factor.args[0].width === 32;
  if (a.op === "imul" && (extension === "u2u" || extension === "i2i") && a.args.every(isExtended)) {
    // The halves of extend(x) * extend(y) are x * y and mul_high(x, y).
    const high = extension === "u2u" ? "umul_high" : "imul_high";
    return same(g, op === "low32" ? "imul" : high, ...a.args.map(({ args }) => args[0]));
  }
  const isExtension = a.op === "u2u" || a.op === "i2i";
  // low32(extend(x)) = x extended to 32 bits
  if (isExtension && op === "low32") return apply(g, { op: a.op, width: 32 }, a.args);
  // high32(u2u64(x)) = 0
  return a.op === "u2u" ? g.constant(0, 32) : g.node({ op, width: 32 }, [a]);
}

/** Arithmetic on one bit is logic. As a signed number, true is -1. */
function onBooleans(g: Graph, op: Op, args: readonly Term[]): Term | undefined {
  const [a, b] = args;
  switch (op) {
    case "iand":
    case "imul":
      return and(g, a, b);
    case "ior":
      return or(g, a, b);
    case "ixor":
    case "iadd":
    case "isub":
      return xor(g, a, b);
    case "inot":
      return not(g, a);
    case "ieq":
      return not(g, xor(g, a, b));
    case "ult":
      return andNot(g, b, a);
    case "ilt":
      return andNot(g, a, b);
    default:
      return undefined;
  }
}

/** The normal form of an integer operation whose operands are not all constant. */
export function simplifyInteger(g: Graph, head: Head, args: readonly Term[]): Term {
  const { op, width } = head;
  const [a, b] = args;
  const logical = a.width === 1 && onBooleans(g, op, args);
  if (logical) return logical;
  switch (op) {
    case "iadd":
    case "isub":
      return sum(
        g,
        args.map((arg, i) => [arg, op === "isub" && i ? -1n : 1n]),
        width,
      );
    case "imul":
      return product(g, args, width);
    case "iand":
    case "ior":
    case "ixor":
      return bitwise(g, op, args, width);
    case "inot":
      // ~x = x ^ ~0
      return bitwise(g, "ixor", [a, g.constant(-1, width)], width);
    case "ishl":
    case "ishr":
    case "ushr":
      return shift(g, op, a, b);
    case "ieq":
      return equality(g, a, b);
    case "ilt":
    case "ult":
      return less(g, op, a, b);
    case "u2u":
    case "i2i":
      return resize(g, op, a, width);
    case "i2imp":
      return resize(g, "u2u", a, width);
    case "low32":
    case "high32":
      return half(g, op, a);
    case "pack64":
      // pack64(low32(x), high32(x)) = x
      return a.op === "low32" && b.op === "high32" && a.args[0] === b.args[0] ? a.args[0] : g.node(head, args);
    case "umul_high":
    case "imul_high":
      // x op y = y op x
      return g.node(head, args.toSorted(byId));
    case "udiv":
      // x / 2^k = x >>> k
      if (!isPowerOfTwo(bigValue(b))) return g.node(head, args);
      return same(g, "ushr", a, g.constant(trailingZeros(bigValue(b), width), 32));
    case "idiv": {
      // x / 2^k = x < 0 ? -(-x >>> k) : x >>> k
      if (!isPowerOfTwo(bigValue(b)) || bigValue(b) >> BigInt(width - 1)) return g.node(head, args);
      const negated = (x: Term): Term => sum(g, [[x, -1n]], width);
      const [ifNegative, otherwise] = [negated(same(g, "udiv", negated(a), b)), same(g, "udiv", a, b)];
      return select(g, test(g, "ilt", a, g.constant(0, width)), ifNegative, otherwise);
    }
    case "umod":
      // x % 2^k = x & (2^k - 1)
      return isPowerOfTwo(bigValue(b)) ? same(g, "iand", a, g.constant(bigValue(b) - 1n, width)) : g.node(head, args);
    default:
      return g.node(head, args);
  }
}

export const equal = (g: Graph, a: Term, b: Term): Term => (a === b ? g.true : test(g, "ieq", a, b));
export const offset = (g: Graph, a: Term, by: number): Term => same(g, "iadd", a, g.constant(by, a.width));
