import { below, fclamp, floatLike, isNonZero, narrowBool, not, plus, widenBool } from "./idioms.js";
import { each, type AluOp, type AluTable, type Primitive } from "./op.js";

function conversion(signature: string, name: Primitive, bits: number): AluOp {
  return each(signature, (s, a) => s.convert(name, a, bits));
}

/** Rounds toward zero, then steps away from zero if that went the wrong way. */
function directedToHalf(direction: "down" | "up"): AluOp {
  return each("f -> f16", (s, a) => {
    const truncated = s.convert("f2f_rtz", a, 16);
    const back = s.convert("f2f", truncated, s.bitsOf(a));
    const wrongWay = direction === "down" ? s.op("flt", a, back) : s.op("flt", back, a);
    // The product flushes a denormal where the shader asks for that.
    const stepped = s.op("select", wrongWay, s.op("fmul", plus(s, truncated, 1), s.float(1, 16)), truncated);
    // Between the largest denormal and the least normal number, the truncated value may already have been flushed.
    const sign = direction === "down" ? -1 : 1;
    const outward = direction === "down" ? s.op("fneg", a) : a;
    const isAboveDenormals = s.op("flt", floatLike(s, a, 2 ** -14 - 2 ** -24), outward);
    const isInGap = s.op("iand", isAboveDenormals, s.op("flt", outward, floatLike(s, a, 2 ** -14)));
    return s.op("select", isInGap, s.float(sign * 2 ** -14, 16), stepped);
  });
}

/** A double holds every limit exactly. NaN becomes 0. */
function saturating(to: "i" | "u", bits: number): AluOp {
  const [lowest, highest] = to === "i" ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  return each(`f -> ${to}${bits}`, (s, a) => {
    const clamped = s.convert(`f2${to}`, fclamp(s, s.convert("f2f", a, 64), lowest, highest), bits);
    return s.op("select", s.op("feq", a, a), clamped, s.int(0, bits));
  });
}

function sizedConversions(): AluTable {
  const table: AluTable = {};
  for (const bits of [16, 32, 64]) {
    for (const from of ["f", "i", "u"] as const) {
      table[`${from}2f${bits}`] = conversion(`${from} -> f${bits}`, `${from}2f`, bits);
    }
    table[`b2f${bits}`] = each(`b -> f${bits}`, (s, a) =>
      s.op("select", narrowBool(s, a), s.float(1, bits), s.float(0, bits)),
    );
  }
  for (const bits of [1, 8, 16, 32, 64]) {
    for (const to of ["i", "u"] as const) {
      table[`f2${to}${bits}`] = conversion(`f -> ${to}${bits}`, `f2${to}`, bits);
      table[`${to}2${to}${bits}`] = conversion(`${to} -> ${to}${bits}`, to === "i" ? "i2i" : "u2u", bits);
    }
    table[`b2i${bits}`] = each(`b -> i${bits}`, (s, a) => s.convert("u2u", narrowBool(s, a), bits));
  }
  for (const bits of [8, 16, 32]) {
    for (const to of ["i", "u"] as const) table[`f2${to}${bits}_sat`] = saturating(to, bits);
  }
  for (const bits of [1, 8, 16, 32]) {
    table[`b2b${bits}`] = each(`b -> b${bits}`, (s, a) => widenBool(s, narrowBool(s, a), bits));
    table[`i2b${bits}`] = each(`i -> b${bits}`, (s, a) => widenBool(s, isNonZero(s, a), bits));
    table[`f2b${bits}`] = each(`f -> b${bits}`, (s, a) =>
      widenBool(s, not(s, s.op("feq", a, floatLike(s, a, 0))), bits),
    );
  }
  return table;
}

export const CONVERT_OPS: AluTable = {
  ...sizedConversions(),
  f2f16_rtne: conversion("f -> f16", "f2f_rtne", 16),
  f2f16_rtz: conversion("f -> f16", "f2f_rtz", 16),
  f2f16_rd: directedToHalf("down"),
  f2f16_ru: directedToHalf("up"),
  f2i32_rtne: each("f32 -> i32", (s, a) => s.convert("f2i", s.op("fround_even", a), 32)),

  // A mediump conversion may be dropped, so nothing may depend on its having narrowed the value.
  f2fmp: conversion("f32 -> f16", "f2fmp", 16),
  i2fmp: each("i32 -> f16", (s, a) => s.convert("f2fmp", s.convert("i2f", a, 32), 16)),
  u2fmp: each("u32 -> f16", (s, a) => s.convert("f2fmp", s.convert("u2f", a, 32), 16)),
  f2imp: conversion("f32 -> i16", "f2i", 16),
  f2ump: conversion("f32 -> u16", "f2u", 16),
  i2imp: each("i32 -> i16", (s, a) => {
    const fitsEitherWay = below(s, plus(s, a, 0x8000), 0x18000);
    return s.op("assuming", fitsEitherWay, s.convert("i2imp", a, 16));
  }),
};
