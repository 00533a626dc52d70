import { expect, test } from "vitest";
import { NO_FLOAT_FLAGS } from "../../src/nir/decode/float-rules.js";
import { floatBits, FORMATS } from "../../src/core/primitives/float-format.js";
import { wrapBits } from "../../src/core/primitives/integer.js";
import { Random } from "../../src/core/random.js";
import { Splitter } from "../../src/prove/split.js";
import { compute } from "../../src/prove/terms/compute.js";
import { floatHead } from "../../src/prove/terms/float-heads.js";
import { Graph } from "../../src/prove/terms/graph.js";
import { all, and, forcedAtoms, not, or, restrict, xor } from "../../src/prove/terms/logic.js";
import { apply, Substitution } from "../../src/prove/terms/simplify.js";

const WIDTHS = [8, 16, 32, 64];
const BINARY = "iadd iadd isub imul iand iand ior ixor udiv umod idiv irem umul_high imul_high".split(" ");

/** Builds random expressions twice: as normalised terms, and as their plain values on a few inputs. */
function expressions(random, g, points) {
  const edge = (width) => {
    const top = 1n << BigInt(width - 1);
    const noise = BigInt(random.word()) * BigInt(random.word());
    return wrapBits(
      random.pick([0n, 0n, 1n, 1n, 2n, 3n, 4n, 7n, 8n, 31n, 255n, -1n, -2n, top, top - 1n, noise]),
      width,
    );
  };
  const inputs = [];
  const made = { 1: [], 8: [], 16: [], 32: [], 64: [] };
  const input = (width, draw) => {
    inputs.push({ term: g.unknown(`x${inputs.length}`, width), values: Array.from({ length: points }, draw) });
    return inputs.at(-1);
  };
  for (const width of [1, ...WIDTHS])
    made[width].push(
      input(width, () => edge(width)),
      input(width, () => edge(width)),
    );
  const constant = (bits, width) => ({ term: g.constant(bits, width), values: Array(points).fill(bits) });
  const build = (head, ...args) => {
    const widths = args.map(({ term }) => term.width);
    const terms = args.map(({ term }) => term);
    const valueAt = (_, i) => compute(head, widths, args.map(({ values }) => values[i])); // prettier-ignore
    return { term: apply(g, head, terms), values: Array.from({ length: points }, valueAt) };
  };
  const any = (width) => (random.oneIn(3) ? constant(edge(width), width) : random.pick(made[width].slice(-5)));
  const grow = (width) => {
    const other = random.pick([1, width, width, ...WIDTHS]);
    const resize = () => build({ op: random.pick(["u2u", "i2i"]), width }, any(other));
    const choose = () => {
      const [c, a, b] = [any(1), any(width), any(width)];
      const values = c.values.map((bit, i) => (bit ? a : b).values[i]);
      return { term: apply(g, { op: "select", width }, [c.term, a.term, b.term]), values };
    };
    const binary = () => build({ op: random.pick(BINARY), width }, any(width), any(width));
    const special = {
      1: () => build({ op: random.pick(["ieq", "ilt", "ult"]), width }, any(other), any(other)),
      32: () => build({ op: random.pick(["low32", "high32"]), width }, any(64)),
      64: () => build({ op: "pack64", width }, any(32), any(32)),
    }[width];
    const shift = () => build({ op: random.pick(["ishl", "ishr", "ushr"]), width }, any(width), any(32));
    const invert = () => build({ op: "inot", width }, any(width));
    const ways = [resize, choose, binary, binary, invert, ...(width === 1 ? [special, special, special] : [shift])];
    made[width].push(random.pick([...ways, special ?? binary])());
    return made[width].at(-1);
  };
  const valuesOf = (term) =>
    Array.from({ length: points }, (_, i) => {
      const known = inputs.map((each) => [each.term, g.constant(each.values[i], each.term.width)]);
      return new Substitution(g, new Map(known)).of(term).value;
    });
  return { grow, build, input, constant, valuesOf };
}

test("normalising an integer expression keeps its value", () => {
  const random = new Random(1);
  for (let round = 0; round < 400; round++) {
    const { grow, valuesOf } = expressions(random, new Graph(), 5);
    const main = random.pick(WIDTHS);
    for (let i = 0; i < 25; i++) {
      const { term, values } = grow(random.pick([1, main, main, main, 32, 64]));
      expect(valuesOf(term).join(), `round ${round}: ${term.op}`).toBe(values.join());
    }
  }
});

test("normalising a chain of shifts, masks and extensions keeps its value, and that of a test for it", () => {
  const random = new Random(5);
  for (let round = 0; round < 600; round++) {
    const { build, input, constant, valuesOf } = expressions(random, new Graph(), 4);
    const width = random.pick(WIDTHS);
    const places = () => BigInt(random.oneIn(2) ? random.below(width) : (width / 4) * random.below(4));
    const number = (value) => constant(wrapBits(value, width), width);
    const shift = (op) => (x) => build({ op, width }, x, constant(Number(places()), 32));
    const steps = [
      ...["ushr", "ushr", "ishl"].map(shift),
      (x) => build({ op: "iand", width }, x, number(((2n << places()) - 1n) << (random.oneIn(2) ? 0n : places()))),
      (x) => build({ op: "imul", width }, x, number(3n << places())),
      ...["u2u", "u2u", "i2i"].map(
        (op) => (x) => build({ op, width }, build({ op: random.pick(["u2u", "i2i"]), width: random.pick(WIDTHS) }, x)),
      ),
    ];
    let field = input(width, () => wrapBits((BigInt(random.word()) << 32n) | BigInt(random.word()), width));
    for (let i = 0; i < 4; i++) {
      field = random.pick(steps)(field);
      const near = number(BigInt(field.values[0]) + (random.oneIn(3) ? 1n << places() : 0n));
      for (const { term, values } of [field, build({ op: "ieq", width: 1 }, field, near)])
        expect(valuesOf(term).join(), `round ${round}`).toBe(values.join());
    }
  }
});

test("normalising a float expression keeps its value, but for the payload of a NaN", () => {
  const random = new Random(2);
  const number = () => floatBits(random.pick([0, -0, 1, -1, 1.5, -2.5, 1e-40, 3e38, Infinity, NaN]), 32);
  const arities = { fneg: 1, fabs: 1, ffloor: 1, ftrunc: 1, fmul: 2, fadd: 2, fmin: 2, fmax: 2, ffma: 3, fdiv: 2 };
  for (let round = 0; round < 300; round++) {
    const { build, input, constant, valuesOf } = expressions(random, new Graph(), 6);
    const rules = { ...NO_FLOAT_FLAGS, denormals: round % 3 ? {} : { 32: "flush" } };
    const made = [input(32, number), input(32, number)];
    for (let i = 0; i < 10; i++) {
      const op = random.pick([...Object.keys(arities), "fneg", "fmul"]);
      const operand = () => (random.oneIn(3) ? constant(number(), 32) : random.pick(made.slice(-3)));
      made.push(build(floatHead(op, 32, rules), ...Array.from({ length: arities[op] }, operand)));
      const { term, values } = made.at(-1);
      expect(valuesOf(term).map(FORMATS[32].decode)).toEqual(values.map(FORMATS[32].decode));
    }
  }
});

test("splitting never proves a goal that some input breaks", () => {
  const random = new Random(3);
  let proofs = 0;
  for (let round = 0; round < 600; round++) {
    const g = new Graph();
    const { grow } = expressions(random, g, 60);
    const made = Array.from({ length: 16 }, () => grow(random.pick([1, 8])));
    const [bits, bytes] = [1, 8].map((width) => made.filter(({ term }) => term.width === width));
    if (!bits.length || !bytes.length) continue;
    // Without its samples, nothing but the reasoning itself stands between the splitter and a false proof.
    const splitter = Object.assign(new Splitter(g), { isRefuted: () => false });
    for (const kind of [bits, bytes, bytes]) {
      const [p, q, a, b] = [bits, bits, kind, kind].map((each) => random.pick(each));
      const goal = { given: and(g, p.term, q.term), left: a.term, right: b.term };
      if (a.term === b.term || goal.given === g.false || !splitter.proves(goal, 5000)) continue;
      proofs++;
      expect(a.values.filter((value, i) => p.values[i] && q.values[i] && value !== b.values[i])).toEqual([]);
    }
  }
  expect(proofs).toBeGreaterThan(20);
});

test("restricting a formula keeps it where it matters, and forced atoms are exactly those implied", () => {
  const random = new Random(4);
  const g = new Graph();
  const atoms = [..."abcdef"].map((name) => g.unknown(name, 1));
  const formula = (depth) =>
    depth === 0
      ? random.pick(atoms)
      : random.pick([and, and, or, xor])(g, formula(depth - 1), not(g, formula(depth - 1)));
  for (let round = 0; round < 300; round++) {
    const [f, care] = [formula(3), formula(2)];
    expect(and(g, care, restrict(g, f, care))).toBe(and(g, care, f));
    if (f === g.false) continue;
    const implied = (atom) => (and(g, f, atom) === f ? g.true : and(g, f, atom) === g.false ? g.false : undefined);
    expect(atoms.map((atom) => forcedAtoms(g, f).get(atom)?.id)).toEqual(atoms.map((atom) => implied(atom)?.id));
  }
});

test("a formula whose diagram would explode stays small and keeps its value", () => {
  const g = new Graph();
  const [xs, ys] = ["x", "y"].map((name) => Array.from({ length: 40 }, (_, i) => g.unknown(name + i, 1)));
  const alike = all(g, xs.map((x, i) => not(g, xor(g, x, ys[i])))); // prettier-ignore
  expect(g.work).toBeLessThan(200_000);
  const at = (odd) =>
    new Substitution(g, new Map([...xs, ...ys].map((x) => [x, x === odd ? g.false : g.true]))).of(alike);
  expect([at(undefined), at(xs[3]), at(ys[39])].map(({ value }) => value)).toEqual([1, 0, 0]);
});

test("a multiple forgets a shift or a mask only where that loses no bit", () => {
  const { build, input, constant, valuesOf } = expressions(new Random(4), new Graph(), 3);
  const edges = [0xffffffff, 0x12345679, 0x80000001];
  const x = input(32, () => edges.pop());
  const by = (op, a, n) => build({ op, width: 32 }, a, constant(n, 32));
  for (const [low, shift, factor] of [8, 16, 48].flatMap((a) =>
    [3, 4, 5].flatMap((b) => [8, 16, 96].map((c) => [a, b, c])),
  )) {
    for (const part of [by("ushr", by("imul", x, low), shift), by("iand", x, 2 ** (32 - shift) - 1)]) {
      const { term, values } = by("imul", part, factor);
      expect(valuesOf(term)).toEqual(values);
    }
  }
  expect(by("imul", by("ushr", by("imul", x, 48), 4), 16).term).toBe(by("imul", x, 48).term);
  expect(by("imul", by("iand", x, 0x0fffffff), 16).term).toBe(by("imul", x, 16).term);
});

test("the halves of a widened product are narrow products", () => {
  const random = new Random(5);
  const { build, input, valuesOf } = expressions(random, new Graph(), 12);
  const [x, y] = [0, 1].map(() => input(32, () => random.word()));
  const halfOf = (op, first, second) => {
    const factors = [build({ op: first, width: 64 }, x), build({ op: second, width: 64 }, y)];
    const half = build({ op, width: 32 }, build({ op: "imul", width: 64 }, ...factors));
    expect(valuesOf(half.term)).toEqual(half.values);
    return half.term.op;
  };
  expect(halfOf("high32", "u2u", "u2u")).toBe("umul_high");
  expect(halfOf("high32", "i2i", "i2i")).toBe("imul_high");
  expect(halfOf("low32", "i2i", "i2i")).toBe("imul");
  expect(halfOf("high32", "i2i", "u2u")).toBe("high32");
});

test("a sum of magnitudes is zero just when each is", () => {
  const random = new Random(6);
  const g = new Graph();
  const { build, input, constant, valuesOf } = expressions(random, g, 60);
  const [x, y] = [0, 1].map(() => input(32, () => floatBits(random.pick([0, -0, 1, -1, 1e-45, Infinity, NaN]), 32)));
  const float = (op, ...args) => build(floatHead(op, op === "feq" ? 1 : 32), ...args);
  const isZero = (a) => float("feq", a, constant(0, 32));
  const sums = [float("fabs", y), y].map((second) => isZero(float("fadd", float("fabs", x), second)));
  for (const { term, values } of sums) expect(valuesOf(term)).toEqual(values);
  expect(sums[0].term).toBe(and(g, isZero(x).term, isZero(y).term));
  const balances = [float("fabs", y), y].map((second) => float("feq", float("fabs", x), float("fneg", second)));
  for (const { term, values } of balances) expect(valuesOf(term)).toEqual(values);
  expect(balances[0].term).toBe(sums[0].term);
});
