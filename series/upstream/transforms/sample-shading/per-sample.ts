import type { Variable } from "nirvet";

/** Whether using this variable makes a fragment shader run once per sample. */
export function isPerSample({ mode, location, qualifiers }: Variable): boolean {
  if (mode === "shader_in") return qualifiers.includes("sample");
  return mode === "system" && (location === "SYSTEM_VALUE_SAMPLE_ID" || location === "SYSTEM_VALUE_SAMPLE_POS");
}
