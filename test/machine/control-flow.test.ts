import { describe, expect, test } from "vitest";
import { compute, store, stored } from "./nir.js";

describe("control flow", () => {
  test.each([
    ["#1", 10],
    ["#3", 20],
  ])("a phi takes the value of the branch that ran, for %s", (x, expected) => {
    const result = compute(`
      1 %small = ult ${x}, #2
      if %small {
      } else {
      }
      32 %r = phi b1: #10, b2: #20
      ${store("%r")}`);
    expect(stored(result)).toEqual([expected]);
  });

  test("phis are read together, so three turns of a swap leave the values swapped", () => {
    const result = compute(`
      loop {
        32 %i = phi b0: #0, b4: %next
        32 %a = phi b0: #10, b4: %b
        32 %b = phi b0: #20, b4: %a
        1 %done = uge %i, #3
        if %done {
          break
        } else {
        }
        32 %next = iadd %i, #1
      }
      32x2 %r = vec2 %a, %b
      ${store("%r", "#0", "xy")}`);
    expect(stored(result)).toEqual([20, 10]);
  });

  test("continue skips the rest of a turn", () => {
    const result = compute(`
      loop {
        32 %i = phi b0: #0, b5: %next, b7: %next
        32 %sum = phi b0: #0, b5: %sum, b7: %more
        32 %next = iadd %i, #1
        1 %done = uge %i, #5
        if %done {
          break
        } else {
        }
        1 %skip = ieq %i, #2
        if %skip {
          continue
        } else {
        }
        32 %more = iadd %sum, %i
      }
      ${store("%sum")}`);
    expect(stored(result)).toEqual([1 + 3 + 4]);
  });

  test("break leaves only the inner loop, and return leaves the shader", () => {
    const result = compute(`
      loop {
        loop {
          break
        }
        ${store("#7")}
        return
      }
      ${store("#8")}`);
    expect(stored(result)).toEqual([7]);
  });

  test("an endless loop is unknown", () => {
    expect(compute("loop {\n}")).toMatchObject({ status: "unknown", reason: expect.stringContaining("budget") });
  });
});

describe("undefined values", () => {
  test("spread through arithmetic, but not past a select, a zero mask or into other components", () => {
    const result = compute(`
      32 %u = undefined
      1 %yes = ieq #1, #1
      32 %sum = iadd %u, #1
      32 %chosen = bcsel %yes, #5, %u
      32 %masked = iand %u, #0
      32 %quotient = udiv #1, #0
      32x4 %r = vec4 %sum, %chosen, %masked, %quotient
      ${store("%r", "#0", "xyzw")}`);
    expect(stored(result)).toEqual(["undefined", 5, 0, "undefined"]);
  });

  test("leave nothing defined when a branch depends on them", () => {
    const result = compute(`
      1 %u = undefined
      if %u {
        ${store("#1")}
      } else {
      }`);
    expect(result).toMatchObject({ status: "unknown", reason: expect.stringContaining("undefined") });
  });

  test("an operation that the machine lacks is unknown, by name", () => {
    expect(compute(`32 %r = frobnicate #1\n${store("%r")}`).reason).toMatch(/unsupported.*frobnicate/);
  });
});
