import { expect, test } from "vitest";
import { bisect, replay } from "../../src/index.js";
import { mutate, type Mutation } from "./mutate.js";

interface Mutant extends Mutation {
  name: string;
  verdict?: "differs" | "invalid";
  /** The mistake is to leave the shader as it was. Replay catches the broken promise, and there is no change to bisect. */
  changesNothing?: boolean;
}

const mutantsOf = (commit: string, mutants: Omit<Mutant, "commit">[]) => mutants.map((it) => ({ commit, ...it }));

const spoilMcs = (when: string, condition: string): Omit<Mutant, "commit"> => ({
  name: `zeroes the MCS only ${when}`,
  file: "mcs/fetch-mcs.ts",
  edits: [
    [
      "instr.srcs.push(",
      `const query = { ...instr, op: "texture_samples", srcs: srcs.filter(({ role }) => role.endsWith("deref")) };
       const samples = b.emit(query, { components: 1, bits: 32 });
       instr.srcs.push(`,
    ],
    ["value: mcs.id", `value: b.alu("bcsel", ${condition}, 0, mcs).id`],
  ],
  witness: "intel/mcs/fetch.frag",
});

const MUTANTS: Mutant[] = [
  ...mutantsOf("multisample compression", [
    {
      name: "ignores the second MCS word, which only 16 samples need",
      file: "mcs/fetch-mcs.ts",
      edits: [["value: mcs.id", "value: b.vec(b.channels(mcs, 0), 0, b.channels(mcs, 2), b.channels(mcs, 3)).id"]],
      witness: "intel/mcs/fetch.frag",
    },
    {
      name: "fetches the MCS without the texel offset",
      file: "mcs/fetch-mcs.ts",
      edits: [['role !== "ms_index"', 'role !== "ms_index" && role !== "offset"']],
      witness: "intel/mcs/offset-fetch.frag",
    },
    // These show that the agreement of the right version covers every kind of surface.
    ...[2, 4, 8, 16].map((samples) => spoilMcs(`at ${samples} samples`, `b.alu("ieq", samples, ${samples})`)),
    spoilMcs("of a cleared pixel", 'b.alu("iand", b.alu("ieq", samples, 8), b.alu("ieq", b.channels(mcs, 0), -1))'),
  ]),
  ...mutantsOf("fmask sample index", [
    {
      name: "omits the test of descriptor word 1",
      file: "fmask/remap-shared.ts",
      edits: [
        [
          "load.readFmask(load.coord, load.isArray)",
          'b.read("load_fmask_model", load.sample, [load.surface, load.coord])',
        ],
      ],
      witness: "amd/multisample/fetch.frag",
    },
    {
      name: "shifts by the sample index, not four times it",
      file: "fmask/remap-shared.ts",
      edits: [['b.alu("imul", load.sample, 4)', "load.sample"]],
      witness: "amd/multisample/image-load.comp",
    },
  ]),
  ...mutantsOf("uses_sample_shading", [
    {
      name: "scans after dead code is removed",
      edits: [['"glsl_to_nir_info":', '"gather_info":']],
      stages: { glsl_to_nir_info: "sample-shading/clear-flag.ts" },
      witness: "intel/sample-shading/dead-sample-id.frag",
      changesNothing: true,
    },
    {
      name: "misses sample-qualified inputs",
      file: "sample-shading/per-sample.ts",
      edits: [['qualifiers.includes("sample")', "false"]],
      witness: "intel/sample-shading/dead-sample-input.frag",
      changesNothing: true,
    },
  ]),
  ...mutantsOf("Devendor", [
    {
      name: "renames to load_sample_mask_in",
      edits: [[':"load_sample_mask"', ':"load_sample_mask_in"']],
      witness: "panfrost/sample-mask/reload.frag",
    },
    {
      name: "merges two loads across a write",
      file: "sample-mask/writes.ts",
      edits: [
        [
          "rewrite(shader,",
          `let first;
           rewrite(shader, (it) => (it.name === coverageIntrinsic ? (first ??= it.def) : undefined));
           rewrite(shader,`,
        ],
      ],
      witness: "panfrost/sample-mask/reload.frag",
    },
  ]),
  ...mutantsOf("lower_mem_access_bit_size", [
    {
      name: "really stores eight bytes",
      file: "mem-access/split.ts",
      edits: [
        ["const words = wordsFor(bytes, true)", "const words = wordsFor(bytes, false)"],
        ["4 * words <= bytes", "bytes >= 4"],
      ],
      witness: "dxil/narrow-access/store-3x16.comp",
    },
    {
      name: "drops the two-byte tail",
      file: "mem-access/split.ts",
      edits: [["next += 2 * words", "next = end"]],
      witness: "dxil/narrow-access/store-3x16.comp",
    },
  ]),
  ...mutantsOf("nir_opt_if", [
    {
      name: "sinks the tail into the branch that jumps",
      file: "loops/rewrites.ts",
      edits: [["lastOf(staying).instrs.push(", "fork.jumping.instrs.splice(-1, 0, "]],
      witness: "intel/loops/last-continue.comp",
      verdict: "invalid",
    },
    {
      name: "merges breaks without repairing the exit's phis",
      file: "loops/rewrites.ts",
      edits: [["of phisOf(destination))", "of jumpOf(join) === 'break' ? [] : phisOf(destination))"]],
      witness: "intel/loops/two-breaks.comp",
      verdict: "invalid",
    },
    {
      name: "merges breaks with a stale value in the new phi",
      file: "loops/rewrites.ts",
      edits: [["srcs: [early, ", "srcs: [{ ...early, value: b.producer(early.value).srcs[0].value }, "]],
      witness: "intel/loops/two-breaks.comp",
    },
  ]),
  ...mutantsOf("rotate lowering", [
    {
      name: "shifts right arithmetically",
      edits: [["('ushr', a, ('isub', 8, b))", "('ishr', a, ('isub', 8, b))"]],
      witness: "panfrost/rotate/rotate8.comp",
    },
    {
      name: "complements a 64-bit count against 32",
      edits: [["('isub', 64, b)", "('isub', 32, b)"]],
      witness: "panfrost/rotate/rotate64.comp",
    },
  ]),
  ...mutantsOf("ACCESS_COHERENT", [
    {
      name: "stores by adding",
      file: "coherent/promote-coherent.ts",
      edits: [['emit("xchg", value)', 'emit("iadd", value)']],
      witness: "dxil/coherent/scalar.comp",
    },
    {
      name: "promotes only the first component of a vector",
      file: "coherent/promote-coherent.ts",
      edits: [
        ["value.components > 1", "(value.components > 1 && data === undefined)"],
        ['emit("xchg", value)', 'emit("xchg", b.vec(b.channels(value, 0)))'],
      ],
      witness: "dxil/coherent/vector.comp",
    },
  ]),
  ...mutantsOf("emulating scan", [
    {
      name: "reads under the range test",
      file: "scan/read-in-step.ts",
      edits: [["accumulate(other)", "accumulate(readLane())"]],
      witness: "dxil/scan/exclusive-umax.comp",
      changesNothing: true,
    },
    {
      name: "drops the ballot test",
      file: "scan/read-in-step.ts",
      edits: [['b.alu("iand", inPrefix(), isActive())', "inPrefix()"]],
      witness: "dxil/scan/inclusive-imin-partial.comp",
    },
  ]),
  ...mutantsOf("static-indexing handles", [
    {
      name: "keeps the cache",
      edits: [["create-handles", "cache-handles"]],
      witness: "dxil/handles/branch-then-after.frag",
      verdict: "invalid",
      changesNothing: true,
    },
    {
      name: "shares a handle between then and else",
      file: "handles/handles.ts",
      edits: [
        ["const precreated =", "let shared;\n const precreated ="],
        [
          "handle = onDemand(",
          `const inElse = b.impl.body.some((node) => node.else?.[0].instrs.includes(instr));
           handle = shared = inElse && shared ? shared : onDemand(`,
        ],
      ],
      witness: "dxil/handles/both-branches.frag",
      verdict: "invalid",
      changesNothing: true,
    },
  ]),
  ...mutantsOf("uniforms to UBO", [
    {
      name: "keeps the late call as well, so that indices shift twice",
      file: "uniforms/default-block.ts",
      edits: [['if (info.first_ubo_is_default_ubo === "true") return;', ""]],
      stages: { late_uniforms_to_ubo: "uniforms/lower-by-option.ts" },
      witness: "d3d12/uniforms/uniform-and-ubo.comp",
    },
    {
      name: "assumes that block 0 is reserved in internal shaders",
      file: "uniforms/lower-by-option.ts",
      edits: [
        ["{ defineTransform }", "{ defineTransform, rewrite }"],
        [
          "moveUniformsToUbo(shader);",
          `moveUniformsToUbo(shader);
           else rewrite(shader, (it, b) => { if (it.name === "load_ubo") it.srcs[0] = b.alu("iadd", b.value(it.srcs[0]), 1).id; });`,
        ],
      ],
      stages: { link_uniforms_to_ubo: "uniforms/lower-by-option.ts" },
      witness: "d3d12/uniforms/internal.comp",
    },
  ]),
  ...[
    ["global_invocation_id_zero_base", "global-id.comp"],
    ["remove workgroup_id_zero_base", "workgroup-id.comp"],
  ].flatMap(([commit, shader]) =>
    mutantsOf(commit, [
      {
        name: "adds the base twice",
        file: "compute-ids/ids.ts",
        edits: [["isZero ? 0 : load(`base_${id}`)", 'isZero ? 0 : b.alu("imul", load(`base_${id}`), 2)']],
        witness: `opencl/compute-ids/${shader}`,
      },
      {
        name: "omits the base",
        file: "compute-ids/ids.ts",
        edits: [["isZero ? 0 : load(`base_${id}`)", "0"]],
        witness: `opencl-early/compute-ids/${shader}`,
      },
    ]),
  ),
  ...mutantsOf("nir_intrinsic_discard", [
    {
      name: "ignores discard_is_demote",
      file: "discard/choose-kill.ts",
      edits: [['options.discard_is_demote ? "demote" : "terminate"', '"terminate"']],
      witness: "intel/discard/derivative.frag",
    },
    {
      name: "drops the condition of discard_if",
      file: "discard/choose-kill.ts",
      edits: [["b.effect(`${kill}_if`, instr.srcs)", "b.effect(kill)"]],
      witness: "panfrost/discard/alpha-test.frag",
    },
  ]),
];

test.each(MUTANTS)("$commit: $name", async (mutant) => {
  const options = { shader: [mutant.witness], solver: false };
  const { series, subject } = await mutate(mutant);
  const blamed = (await replay(series, options)).filter(({ status }) => status !== "preserved");
  const culprit = { shader: mutant.witness, step: { name: subject }, status: "unexpected" };
  expect(blamed).toMatchObject([culprit]);

  const searched = mutant.changesNothing ? (await mutate(mutant, { asRegression: true })).series : series;
  const { results } = await bisect(searched, options);
  expect(results).toMatchObject([{ ...culprit, verdict: mutant.verdict ?? "differs" }]);
});

test.each([8, 16])(
  "complementing a %i-bit rotate's count against 32 is no mistake, since shifts wrap",
  async (bits) => {
    const witness = `panfrost/rotate/rotate${bits}.comp`;
    const { series } = await mutate({
      commit: "rotate",
      witness,
      edits: [[`('isub', ${bits}, b)`, "('isub', 32, b)"]],
    });
    const results = await replay(series, {
      shader: [witness],
      step: ["rotate"],
      solver: false,
    });
    expect(results).toMatchObject([{ status: "preserved" }]);
  },
);
