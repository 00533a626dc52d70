import { describe, expect, test } from "vitest";
import { bitVectorExpression, literal } from "../../src/prove/solver/bit-vectors.js";
import { floatExpression } from "../../src/prove/solver/floats.js";
import { z3, Z3Process } from "../../src/prove/solver/z3.js";
import { compute } from "../../src/prove/terms/compute.js";
import { floatBits } from "../../src/core/primitives/float-format.js";
import { wrapBits } from "../../src/core/primitives/integer.js";
import { Random } from "../../src/core/random.js";

const random = new Random(1);
const noise = (width) => wrapBits((BigInt(random.word()) << 32n) | BigInt(random.word()), width);

function integers(width) {
  const top = 1n << BigInt(width - 1);
  return [0n, 1n, -1n, top, top - 1n, BigInt(width), BigInt(width + 1)].map((edge) => wrapBits(edge, width));
}

const floats = (width) =>
  [0, -0, -1, 2.5, -0.5, 2 ** -20, 1e-40, 128, 2 ** 31, -(2 ** 31), Infinity, -Infinity, NaN].map((edge) => floatBits(edge, width)); // prettier-ignore

/** Opcodes are defined in primitives, so where Z3 and the executor agree on these, they agree on every opcode. */
async function expectAgreement(encode, edges, signatures) {
  const cases = signatures.flatMap(([head, ...widths]) => {
    const [first, second = [0]] = widths.map((width) => [...edges(width), noise(width), noise(width)]);
    return first.flatMap((a) =>
      second.map((b) => {
        const operands = [a, b, noise(widths[2] ?? 1)].slice(0, widths.length);
        const term = { name: "", ...head, args: widths.map((width) => ({ width })) };
        const names = operands.map((bits, i) => literal(bits, widths[i]));
        return { label: `${head.op} ${names}`, text: encode(term, names), expected: compute(term, widths, operands) };
      }),
    );
  });
  const output = await z3.run(cases.map(({ text }) => `(simplify ${text})`).join("\n"));
  const lines = output.trim().split("\n");
  const wrong = cases.filter(({ expected }, i) => BigInt(lines[i].replace("#", "0")) !== BigInt(expected));
  expect(wrong.map(({ label }) => label)).toEqual([]);
}

const each = (names, make) => names.split(" ").map(make);

describe("the encoding agrees with the executor", () => {
  test.each([1, 8, 16, 32, 64])("on %i-bit integers", (width) =>
    expectAgreement(bitVectorExpression, integers, [
      ...each("iadd isub imul umul_high imul_high udiv umod idiv irem iand ior ixor", (op) => [
        { op, width },
        width,
        width,
      ]),
      ...each("ishl ishr ushr", (op) => [{ op, width }, width, 32]),
      ...each("ieq ilt ult", (op) => [{ op, width: 1 }, width, width]),
      ...each("inot bit_reverse", (op) => [{ op, width }, width]),
      ...each("bit_count ufind_msb find_lsb", (op) => [{ op, width: 32 }, width]),
      ...[1, 8, 16, 32, 64].flatMap((to) => each("u2u i2i", (op) => [{ op, width: to }, width])),
      ...(width === 32 ? [[{ op: "i2imp", width: 16 }, 32]] : []),
    ]),
  );

  test("on halves of 64-bit values", () =>
    expectAgreement(bitVectorExpression, integers, [
      [{ op: "pack64", width: 64 }, 32, 32],
      ...each("low32 high32", (op) => [{ op, width: 32 }, 64]),
    ]));

  test.each([16, 32, 64])("on %i-bit floats", async (width) => {
    await expectAgreement(floatExpression, floats, [
      ...each("fadd fmul fdiv fmin fmax", (op) => [{ op, width }, width, width]),
      [{ op: "ffma", width }, width, width, width],
      ...each("fneg fabs ffloor fceil ftrunc fround_even", (op) => [{ op, width }, width]),
      ...each("feq flt fge", (op) => [{ op, width: 1 }, width, width]),
      ...[32, 64].map((to) => [{ op: "f2f", width: to }, width]),
      ...each("f2f_rtne f2f_rtz", (op) => [{ op, width: 16 }, width]),
      ...[8, 16, 32, 64].flatMap((to) => [
        ...each("f2i f2u", (op) => [{ op, width: to }, width]),
        ...each("f2i_fits f2u_fits", (op) => [{ op, width: 1, name: String(to) }, width]),
      ]),
    ]);
    const conversions = [8, 16, 32, 64].flatMap((from) => each("i2f u2f", (op) => [{ op, width }, from]));
    await expectAgreement(floatExpression, integers, conversions);
  });
});

test("a query that hangs costs its own answer and no other", async () => {
  const factoring = `(declare-const a (_ BitVec 512)) (declare-const b (_ BitVec 512))
    (assert (= (bvmul a b) (_ bv${(2n ** 127n - 1n) * (2n ** 107n - 1n)} 512)))
    (assert (and (bvult (_ bv1 512) a) (bvule a b) (bvult b (_ bv${2n ** 200n} 512)))) (check-sat)`;
  const solver = new Z3Process();
  const [stuck, next] = [solver.run(factoring, 1000), solver.run("(assert false) (check-sat)")];
  expect(await stuck).toBeUndefined();
  expect(await next).toBe("unsat\n");
});

test("an idle solver ends, and the next query starts another", async () => {
  const solver = new Z3Process(1);
  expect(await solver.run("(assert false) (check-sat)")).toBe("unsat\n");
  await expect.poll(() => solver.isRunning).toBe(false);
  expect(await solver.run("(assert true) (check-sat)")).toBe("sat\n");
  expect(solver.lostAnswers).toBe(0);
});
