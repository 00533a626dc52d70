import { stringify } from "yaml";
import { nir } from "../cli/nir.js";

export const QUICK = ["--no-solver", "--jobs", "1"];

export const HOSTILE =
  "</script><img src=x onerror=alert(1)> &amp; &x; ]]> \"q\" 'q' | ``` `t` \\| *b* [l](u) @all \x1b[2J\x07\u202e\n/merge";
/** How HOSTILE reads once it is safe to show. */
export const SHOWN = HOSTILE.replace("\x1b", "\\u001b")
  .replace("\x07", "\\u0007")
  .replace("\u202e", "\\u202e")
  .replace("\n", "\\u000a");

export function result(shader: string, index: number, verdict = "identical", more = {}) {
  const status = { differs: "unexpected", invalid: "unexpected", unknown: "undecided" }[verdict] ?? "preserved";
  const step = { index, name: `commit ${index}` };
  return { source: "s", shader, stage: "fragment", step, verdict, reason: `it is ${verdict}`, status, ...more };
}

export function reportOf(results, kind = "commits") {
  return { command: "replay", sources: [{ name: results[0].source, kind }], results, snapshots: [] };
}

/** A report with HOSTILE in every string that comes from an input. */
export function hostileReport(kind = "commits") {
  const x = HOSTILE;
  const trace = { text: x, line: 1, operands: [{ name: x, value: x }], result: x };
  const counterexample = {
    ...{ format: 1, seed: 0, observable: x, before: x, after: x, lane: x, path: { before: x, after: x } },
    inputs: [{ name: x, cell: x, bits: x, value: x }],
    parting: { how: "the sides part at", before: trace, after: trace },
  };
  const hunks = [["same", "removed", "added"].map((kind) => ({ kind, text: x }))];
  const common = { source: x, stage: x, reason: x, file: x, line: 1, evidence: { before: 2, after: 1, hunks } };
  const declared = { kind: "fixes", reason: x, judgement: "wrong", after: { verdict: "differs", reason: x } };
  const results = [
    result(x, 1, "differs", { ...common, step: { index: 1, name: x }, counterexample, declared, fixes: x }),
    result(x, 2, "unknown", { ...common, step: { index: 2, name: `\`${x}\ud800\uffff\`` } }),
  ];
  return {
    ...reportOf(results, kind),
    snapshots: [{ source: x, file: x, state: "failed", verdict: "differs", reason: x, diff: x }],
    baseline: { file: x, stale: [{ shader: x, step: x, verdict: "unknown" }] },
  };
}

/** Two shaders, interleaved. The fragment shader changes at nir_opt_algebraic, and the other has an unknown opcode. */
export function passLog(last = nir("imul", 3)) {
  const [vertex, odd] = [nir("iadd", 5, "VERTEX"), nir("ifrobnicate", 1, "VERTEX")];
  return (
    `${nir("iadd", 0)}${vertex}nir_opt_cse\n${nir("imul", 1)}nir_opt_dce\n${vertex}` +
    `nir_opt_algebraic\n${last}nir_lower_odd\n${odd}`
  );
}

/** Six shaders under two commits. The first removes an addition of 0, and the second wrongly doubles. */
export function seriesFiles(subjects = ["nir: fold x + 0", "nir: fold x * 3"]) {
  const shaders = [nir("iadd", 0), nir("imul", 3), nir("iadd", 7), nir("iadd", 0), nir("imul", 3), nir("ixor", 1)];
  const rules = ["(('iadd', a, 0), a)", "(('imul', a, 3), ('iadd', a, a))"];
  const spec = {
    format: 1,
    stages: { fold0: { rules: ["(('iand', a, 0), 0)"] }, fold1: { rules: ["(('iand', a, 0), 0)"] } },
    targets: { gpu: { shaders: ["*.nir"], pipeline: ["fold0", "fold1"] } },
    commits: subjects.map((subject, i) => ({
      subject,
      stages: { [`fold${i}`]: { rules: [rules[i]] } },
      declares: "preserves",
    })),
  };
  return {
    "series/series.yaml": stringify(spec),
    ...Object.fromEntries(shaders.map((text, i) => [`series/shaders/s${i}.frag.nir`, text])),
  };
}

/** Writes its input to its output, after `middle`, which gets the input as %1 and must define %5. */
export function gradient(middle = "32x4 %5 = mov %1") {
  return `shader: MESA_SHADER_FRAGMENT
decl_var shader_in INTERP_MODE_SMOOTH none vec4 uv (VARYING_SLOT_VAR0.xyzw, 0, 0)
decl_var shader_out INTERP_MODE_NONE none vec4 color (FRAG_RESULT_DATA0.xyzw, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:
    32    %0 = deref_var &uv (shader_in vec4)
    32x4  %1 = @load_deref (%0) (access=none)
    ${middle}
    32    %6 = deref_var &color (shader_out vec4)
               @store_deref (%6, %5) (wrmask=xyzw, access=none)
    block b1:
}
`;
}
