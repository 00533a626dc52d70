/** Vectors of up to four components are spelled `xyzw`, wider ones `a` to `p`. */
export function swizzleLetters(swizzle: number[], width: number): string {
  const letters = width > 4 || swizzle.some((component) => component > 3) ? "abcdefghijklmnop" : "xyzw";
  return swizzle.map((component) => letters[component]).join("");
}

/** The component that a letter names, or -1. */
export function componentOf(code: number): number {
  if (code >= 120 && code <= 122) return code - 120;
  if (code === 119) return 3;
  return code >= 97 && code <= 112 ? code - 97 : -1;
}

export function isIdentity(swizzle: number[], width: number | undefined): boolean {
  return swizzle.length === width && swizzle.every((component, i) => component === i);
}
