import { expect, test } from "vitest";
import { Builder, floatBits } from "../../src/nir/edit/builder.js";
import { implsOf, removeDeadCode, rewrite } from "../../src/nir/edit/rewrite.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { blocksOf, instrsOf } from "../../src/nir/tree/traverse.js";
import { validate } from "../../src/targets/index.js";

const COUNTER = `shader: MESA_SHADER_COMPUTE
decl_function main () (entrypoint)

impl main {
    block b0:
    32 %0 = load_const (0x00000000)
    32 %1 = load_const (0x00000003)
    loop {
        block b1:
        32 %2 = phi b0: %0, b4: %4
        1  %3 = uge %2, %1
        if %3 {
            block b2:
            break
        } else {
            block b3:
        }
        block b4:
        32 %4 = iadd %2, %1
    }
    block b5:
    @store_ssbo (%2, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
    block b6:
}
`;
const empty = () => new Builder({ locals: [], body: [] });

test.each([
  [1, 0x3c00],
  [-0, 0x8000],
  [65504, 0x7bff],
  [65520, 0x7c00],
  [-Infinity, 0xfc00],
  [2 ** -24, 0x0001],
  [1 + 2 ** -11, 0x3c00],
  [1 + 3 * 2 ** -11, 0x3c02],
])("%d as a 16-bit float is %d", (value, bits) => expect(floatBits(value, 16)).toBe(BigInt(bits)));

test("an operation's shape and literals follow its signature", () => {
  const b = empty();
  const vector = b.int([1, 2, 3], 16);
  const shifted = b.alu("ishl", vector, 1);
  expect(shifted).toMatchObject({ components: 3, bits: 16 });
  const [, count] = b.producer(shifted.id).srcs;
  expect([b.value(count.value).bits, count.swizzle]).toEqual([32, [0, 0, 0]]);
  expect(b.alu("ieq", b.channels(vector, 2, 1), -1)).toMatchObject({ components: 2, bits: 1 });
  expect(b.constantOf(b.producer(b.alu("fadd", vector, 1).id).srcs[1].value)).toBe(0x3c00n);
  expect(b.constantOf(b.vec(7, b.channels(vector, 2)).id, 1)).toBe(3n);
});

test("misuse is refused in words", () => {
  const b = empty();
  expect(() => b.alu("iplus", 1, 2)).toThrow('no ALU opcode "iplus"');
  expect(() => b.alu("iadd", 1)).toThrow("takes 2 operands");
  expect(() => b.alu("iadd", b.int([1, 2]), b.int([1, 2, 3]))).toThrow("has 2 components, not 3");
  expect(() => b.value(99)).toThrow("%99 is not defined");
});

test("a replacement reaches phis above it and the conditions of ifs", () => {
  const shader = parseShader(COUNTER);
  const progress = rewrite(shader, (instr, b) => {
    if (instr.op === "iadd") return b.alu("isub", instr.srcs[0], -3);
    return instr.op === "uge" ? b.alu("inot", b.alu("ult", ...instr.srcs)) : undefined;
  });
  expect([progress, validate(shader)]).toEqual([true, []]);
  expect(printShader(shader)).not.toMatch(/iadd|uge/);
});

test("control flow built inside a block leaves the phis after it right", () => {
  const shader = parseShader(COUNTER);
  rewrite(shader, (instr, b) => {
    if (instr.op !== "iadd") return undefined;
    const sum = b.local("sum", instr.def);
    b.store(sum, b.value(instr.srcs[0].value));
    b.loop(() => {
      b.store(sum, b.alu("iadd", b.load(sum), 1));
      b.if(b.alu("uge", b.load(sum), 3), () => b.jump("break"));
    });
    return b.load(sum);
  });
  expect(validate(parseShader(printShader(shader)))).toEqual([]);
  expect(blocksOf(implsOf(shader)[0].body).map(({ id }) => id)).toEqual([...Array(11).keys()]);
});

test("a visitor that does nothing changes nothing", () => {
  const shader = parseShader(COUNTER);
  expect([rewrite(shader, () => {}), shader]).toEqual([false, parseShader(COUNTER)]);
});

test("dead code goes, while atomics and volatile loads stay", () => {
  const shader = parseShader(COUNTER);
  const b = new Builder(implsOf(shader)[0]);
  const zero = b.value(0);
  b.alu("ineg", b.read("load_ssbo", zero, [zero, zero], { access: "none" }));
  b.read("load_ssbo", zero, [zero, zero], { access: "volatile" });
  b.read("ssbo_atomic", zero, [zero, zero, zero], { access: "none", atomic_op: "iadd" });
  removeDeadCode(shader);
  expect(
    instrsOf(shader)
      .slice(-3)
      .map(({ name }) => name),
  ).toEqual(["store_ssbo", "load_ssbo", "ssbo_atomic"]);
  expect(validate(shader)).toEqual([]);
});
