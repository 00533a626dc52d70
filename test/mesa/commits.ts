// A series for Mesa 25.0. Each edit finds its own place, so that no line of Mesa is kept here.

export interface Edit {
  subject: string;
  file: string;
  edit(text: string): string;
}

const nir = (name: string) => `src/compiler/nir/${name}`;

const addRule = (list: string, rule: string) => (text: string) =>
  text.replace(new RegExp(`^${list} = \\[\n`, "m"), (opening) => `${opening}   ${rule},\n`);

/** Mesa starts a function's name on a line of its own, under its return type. */
const renameFirstHelper = (prefix: string) => (text: string) => {
  const [, name] = /^static [^\n(]*\n(\w+)\(/m.exec(text)!;
  return text.replace(new RegExp(`\\b${name}\\b`, "g"), prefix + name);
};

const COUNTER = `
unsigned nir_cse_count_functions(nir_shader *shader);

unsigned
nir_cse_count_functions(nir_shader *shader)
{
   return exec_list_length(&shadre->functions);
}
`;

const SWEEP_TWICE = `
bool
nir_opt_dce(nir_shader *shader)
{
   bool progress = false;
   while (sweep_once(shader))
      progress = true;
   return progress;
}
`;

export const VALID = ["nir/algebraic: fold (a & b) + (a | b)", "nir/algebraic: fold (a | b) - (a & b)"];
export const BROKEN = "nir/cse: add a way to count functions";
export const MISCOMPILE = "nir/algebraic: simplify the average of two integers";

export const COMMITS: Edit[] = [
  {
    subject: "nir/dce: say what the pass is for",
    file: nir("nir_opt_dce.c"),
    edit: (text) => `/* Drops instructions whose results nobody reads. */\n${text}`,
  },
  { subject: "nir/cse: prefix a helper", file: nir("nir_opt_cse.c"), edit: renameFirstHelper("cse_") },
  {
    subject: VALID[0],
    file: nir("nir_opt_algebraic.py"),
    edit: addRule("optimizations", "(('iadd', ('iand', a, b), ('ior', a, b)), ('iadd', a, b))"),
  },
  { subject: BROKEN, file: nir("nir_opt_cse.c"), edit: (text) => text + COUNTER },
  { subject: "nir/cse: mend a typo", file: nir("nir_opt_cse.c"), edit: (text) => text.replace("shadre", "shader") },
  {
    subject: "nir/dce: sweep until nothing changes",
    file: nir("nir_opt_dce.c"),
    edit: (text) => text.replace(/^bool\nnir_opt_dce\(/m, "static bool\nsweep_once(") + SWEEP_TWICE,
  },
  {
    // Wrong only where the sum overflows, so the shader's own probe still passes.
    subject: MISCOMPILE,
    file: nir("nir_opt_algebraic.py"),
    edit: addRule(
      "late_optimizations",
      "(('iadd', ('iand', a, b), ('ushr', ('ixor', a, b), 1)), ('ushr', ('iadd', a, b), 1))",
    ),
  },
  {
    subject: VALID[1],
    file: nir("nir_opt_algebraic.py"),
    edit: addRule("optimizations", "(('iadd', ('ior', a, b), ('ineg', ('iand', a, b))), ('ixor', a, b))"),
  },
  {
    subject: "nir/copy_prop: prefix a helper",
    file: nir("nir_opt_copy_propagate.c"),
    edit: renameFirstHelper("copy_prop_"),
  },
  { subject: "docs: end the index with a note", file: "docs/index.rst", edit: (text) => `${text}\n.. A note.\n` },
];
