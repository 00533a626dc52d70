/** Shaders at and past the limits. Each comes as a function of a constant that it stores, so that two can differ. */

const repeat = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

function compute({ header = "workgroup_size: 1, 1, 1", body = "", functions = "" }) {
  return (constant: number) => `shader: MESA_SHADER_COMPUTE
${header}
decl_function main () (entrypoint)
impl main {
block b0:
32 %0 = load_const (0)
32 %1 = load_const (${constant})
32 %2 = @load_local_invocation_index
${body}
@store_ssbo (%1, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
}
${functions}`;
}

function array(stage: string, mode: string, type: string, place = "") {
  const element = type.replace(/\[.*/, "");
  const lengths = type.match(/\[\d+\]/g)!;
  const declaration = `decl_var ${mode.replace(/.*_temp/, "")} INTERP_MODE_NONE none ${type} a ${place}`;
  const path = lengths.map((_, i) => {
    const inner = element + lengths.slice(i + 1).join("");
    return `32 %${11 + i} = deref_array &(*%${10 + i})[%3] (${mode} ${inner})`;
  });
  const last = `%${10 + lengths.length}`;
  return (constant: number) => `shader: MESA_SHADER_${stage}
workgroup_size: 1, 1, 1
${mode === "function_temp" ? "" : declaration}
decl_function main () (entrypoint)
impl main {
${mode === "function_temp" ? declaration : ""}
32 %0 = load_const (0)
32 %1 = load_const (${constant})
32 %3 = @load_ssbo (%0, %0) (access=none, align_mul=4, align_offset=0)
32 %10 = deref_var &a (${mode} ${type})
${path.join("\n")}
${/uniform|shader_in/.test(mode) ? "" : `@store_deref (${last}, %1) (wrmask=x, access=none)`}
32 %4 = @load_deref (${last}) (access=none)
32 %5 = iadd %4, %1
@store_ssbo (%5, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
}
`;
}

const barrier = `@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)`;
const callee = (name: string, body: string) => `decl_function ${name} ()\nimpl ${name} {\n${body}\n}\n`;
const HUGE = "int[4000000000]";
const DEEP = "int[200][200][200][200][200]";

export const PAST_LIMITS = {
  "an endless loop": compute({ body: "@store_ssbo (%1, %0, %0) (wrmask=x, access=none)\nloop {\n}" }),
  recursion: compute({ body: "call f", functions: callee("f", "call f") }),
  "calls that double at each level": compute({
    body: "call f0",
    functions: repeat(30, (i) => callee(`f${i}`, i < 29 ? `call f${i + 1}\ncall f${i + 1}` : "")),
  }),
  "a huge workgroup": compute({ header: "workgroup_size: 65535, 65535, 65535", body: barrier }),
  "a huge local array": array("COMPUTE", "function_temp", HUGE),
  "a huge shared array": array("COMPUTE", "shared", HUGE),
  "a huge uniform array": array("COMPUTE", "uniform", DEEP, "(0, 0, 0)"),
  "a huge input array": array("FRAGMENT", "shader_in", DEEP, "(VARYING_SLOT_VAR0.x, 0, 0)"),
  "a huge output array": array("VERTEX", "shader_out", DEEP, "(VARYING_SLOT_VAR0.x, 0, 0)"),
  "a huge patch": (constant: number) =>
    compute({ header: "tcs_vertices_out: 4000000000", body: barrier })(constant).replace("COMPUTE", "TESS_CTRL"),
};

export const WITHIN_LIMITS = {
  "a workgroup of 1024": compute({ header: "workgroup_size: 32, 32, 1", body: barrier }),
  "a local array of a million": array("COMPUTE", "function_temp", "int[1000000]"),
  "a huge amount of shared memory": compute({ header: "workgroup_size: 1, 1, 1\nshared_size: 4000000000" }),
  "control flow nested 400 deep": compute({
    body: `1 %3 = ieq %2, %0\n${repeat(400, () => "if %3 {")}\n${barrier}\n${repeat(400, () => "}")}`,
  }),
};
