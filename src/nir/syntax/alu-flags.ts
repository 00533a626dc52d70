const ORDER = ["exact", "no_contract", "no_reassoc", "no_transform", "preserve_sz", "preserve_inf", "preserve_nan"];
const LAST = ["nsw", "nuw"];
const RULES =
  /^\/\/\s*(exact|no-contract|no-reassoc|no-transform)?(?:,?\s*preserve:((?:sz|inf|nan)(?:,\s*(?:sz|inf|nan))*))?(?:\s*\(pass_flags.*)?$/;

/** Mesa 26.1 prints float rules as a comment: `// exact, preserve:sz,inf,nan`. Any other comment gives no flags. */
export function flagsInComment(comment: string): string[] {
  const [, exactness, preserved] = RULES.exec(comment) ?? [];
  const flags = preserved?.split(",").map((what) => `preserve_${what.trim()}`) ?? [];
  return exactness ? [exactness.replace("-", "_"), ...flags] : flags;
}

export function sortFlags(flags: string[]): string[] {
  if (flags.length < 2) return flags;
  return [...new Set([...[...ORDER, ...LAST].filter((flag) => flags.includes(flag)), ...flags])];
}

/** What follows the opcode, and what ends the line. */
export function printFlags(flags: string[]): { suffix: string; comment: string } {
  const suffix = flags.map((flag) => (ORDER.includes(flag) ? "" : `.${flag}`)).join("");
  const rules = ORDER.filter((flag) => flags.includes(flag));
  const preserved = rules.filter((flag) => flag.startsWith("preserve_")).map((flag) => flag.slice("preserve_".length));
  const parts = rules.length > preserved.length ? [rules[0].replace("_", "-")] : [];
  if (preserved.length > 0) parts.push(`preserve:${preserved.join(",")}`);
  return { suffix, comment: parts.length > 0 ? ` // ${parts.join(", ")}` : "" };
}
