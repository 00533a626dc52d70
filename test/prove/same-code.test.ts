import { describe, expect, test } from "vitest";
import { BoundPair, lowerPair } from "../../src/link/pair.js";
import { seal } from "../../src/nir/tree/sealed.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { isPlainlyRefined } from "../../src/prove/index.js";

const shader = (body: string) =>
  parseShader(`shader: MESA_SHADER_FRAGMENT
decl_var shader_in INTERP_MODE_FLAT none int x (VARYING_SLOT_VAR0.x, 0, 0)
decl_var shader_out INTERP_MODE_NONE none int y (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)
impl main {
decl_var INTERP_MODE_NONE none int s
decl_var INTERP_MODE_NONE none int t
block b0:
32 %0 = deref_var &x (shader_in int)
32 %1 = @load_deref (%0) (access=none)
32 %2 = load_const (0)
32 %3 = load_const (1)
32 %4 = deref_var &y (shader_out int)
32 %5 = deref_var &s (function_temp int)
32 %6 = deref_var &t (function_temp int)
${body.replaceAll("; ", "\n")}
}`);

const put = (place: number, value: number) => `@store_deref (%${place}, %${value}) (wrmask=x, access=none)`;
const get = (value: number, place: number) => `32 %${value} = @load_deref (%${place}) (access=none)`;
const read = (value: number) => `32 %${value} = @load_ssbo (%2, %2) (access=none, align_mul=4, align_offset=0)`;
const write = "@store_ssbo (%1, %2, %2) (wrmask=x, access=none, align_mul=4, align_offset=0)";
const loop = ({ early = "", late = "", phis = "32 %10 = phi b0: %2, b4: %12; 32 %11 = phi b0: %3, b4: %13" }) =>
  `${early}; loop {; block b1:; ${phis}; 1 %20 = ige %10, %1; if %20 {; block b2:; break; } else {; block b3:; }; ` +
  `block b4:; ${late}; 32 %12 = iadd %10, %3; 32 %13 = imul %11, %30; }; block b5:; ${put(4, 11)}`;
const SQUARE = "32 %30 = imul %1, %1";

const isSame = (before: string, after: string) => isPlainlyRefined(lowerPair(shader(before), shader(after)));

describe("one sweep", () => {
  test.each([
    ["dead code", `32 %10 = ineg %1; ${put(4, 1)}`, put(4, 1)],
    ["a copy", `32 %10 = mov %1; ${put(4, 10)}`, put(4, 1)],
    [
      "a shared value",
      `32 %10 = ineg %1; 32 %11 = ineg %1; 32 %12 = imul %10, %11; ${put(4, 12)}`,
      `32 %10 = ineg %1; 32 %12 = imul %10, %10; ${put(4, 12)}`,
    ],
    ["another variable", `${put(5, 1)}; ${get(10, 5)}; ${put(4, 10)}`, `${put(6, 1)}; ${get(10, 6)}; ${put(4, 10)}`],
    ["a value hoisted from a loop", loop({ late: SQUARE }), loop({ early: SQUARE })],
    [
      "phis in another order",
      loop({ early: SQUARE }),
      loop({ early: SQUARE, phis: "32 %11 = phi b0: %3, b4: %13; 32 %10 = phi b0: %2, b4: %12" }),
    ],
  ])("proves %s, both ways", (_, a, b) => expect([isSame(a, b), isSame(b, a)]).toEqual([true, true]));

  test.each([
    ["a load moved across a store", `${read(10)}; ${write}; ${put(4, 10)}`, `${write}; ${read(10)}; ${put(4, 10)}`],
    [
      "the wrong one of two loads",
      `${read(10)}; ${write}; ${read(11)}; 32 %12 = isub %10, %11; ${put(4, 12)}`,
      `${read(10)}; ${write}; ${read(11)}; 32 %12 = isub %11, %10; ${put(4, 12)}`,
    ],
    [
      "two variables made one",
      `${put(5, 1)}; ${put(6, 3)}; ${get(10, 5)}; ${get(11, 6)}; 32 %12 = iadd %10, %11; ${put(4, 12)}`,
      `${put(5, 1)}; ${put(5, 3)}; ${get(10, 5)}; ${get(11, 5)}; 32 %12 = iadd %10, %11; ${put(4, 12)}`,
    ],
    [
      "phis that start from each other's values",
      loop({ early: SQUARE }),
      loop({ early: SQUARE, phis: "32 %10 = phi b0: %3, b4: %12; 32 %11 = phi b0: %2, b4: %13" }),
    ],
    [
      "phis that go on from each other's values",
      loop({ early: SQUARE }),
      loop({ early: SQUARE, phis: "32 %10 = phi b0: %2, b4: %13; 32 %11 = phi b0: %3, b4: %12" }),
    ],
    ["a lost exact", `32 %10 = fadd! %1, %1; ${put(4, 10)}`, `32 %10 = fadd %1, %1; ${put(4, 10)}`],
    ["a constant made undefined", put(4, 2), `32 %10 = undefined; ${put(4, 10)}`],
    [
      "a store moved out of a branch",
      `1 %10 = ieq %1, %2; if %10 {; ${write}; ${put(4, 1)}; }`,
      `1 %10 = ieq %1, %2; if %10 {; ${write}; }; ${put(4, 1)}`,
    ],
    [
      "a helper test moved across a demotion",
      `1 %10 = @is_helper_invocation; @demote; 32 %11 = b2i32 %10; ${put(4, 11)}`,
      `@demote; 1 %10 = @is_helper_invocation; 32 %11 = b2i32 %10; ${put(4, 11)}`,
    ],
  ])("does not prove %s, either way", (_, a, b) => expect([isSame(a, b), isSame(b, a)]).toEqual([false, false]));
});

describe("a lowering", () => {
  const lowerForProof = (before, after, reading?) => new BoundPair(seal(before), seal(after), reading).codes();
  const discards = shader("1 %10 = ieq %1, %2; @discard_if (%10)");
  const demotes = shader("1 %10 = ieq %1, %2; @demote_if (%10)");
  const terminates = shader("1 %10 = ieq %1, %2; @terminate_if (%10)");

  test("serves the next step too", () => {
    const [a, b, c] = [1, 2, 3].map((value) => shader(put(4, value)));
    expect(lowerForProof(a, b).after).toBe(lowerForProof(b, c).before);
  });

  test("is made again when the other shader changes what it means", () => {
    const first = lowerForProof(demotes, discards);
    const second = lowerForProof(discards, terminates);
    expect(second.before).not.toBe(first.after);
    expect([isPlainlyRefined(first), isPlainlyRefined(second)]).toEqual([true, true]);
  });

  test("is made again under other assumptions", () => {
    const under = (discardIsDemote: boolean) =>
      isPlainlyRefined(lowerForProof(discards, demotes, { assume: { discardIsDemote }, uniformUnit: 16 }));
    expect([under(true), under(false), under(true)]).toEqual([true, false, true]);
  });
});
