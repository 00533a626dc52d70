// Small stages with lowered varyings, and logs in which linking changes them between two dumps.
import { Readable } from "node:stream";
import { splitLog } from "../../src/nir/logs/log.js";
import { replayLog } from "../../src/sources/replay-log.js";

const HEADERS = {
  VERTEX: "",
  TESS_CTRL: "tcs_vertices_out: 3\n",
  TESS_EVAL: "primitive_mode: TRIANGLES\n",
  GEOMETRY:
    "input_primitive: TRIANGLES\noutput_primitive: TRIANGLE_STRIP\nvertices_in: 3\nvertices_out: 3\ninvocations: 1\n",
  MESH: "workgroup_size: 3, 1, 1\n",
  FRAGMENT: "",
};

const CONSTANTS = { zero: "00000000", first: "00000001", second: "00000002", one: "3f800000", two: "40000000" };

/** Values in `body` are written `$name`, and the constants above are there. */
export function stage(kind, body, top = "") {
  const numbers = new Map();
  const lines = [
    ...Object.entries(CONSTANTS).map(([name, bits]) => `32 $${name} = load_const (0x${bits})`),
    ...body.flat(),
  ];
  const code = lines.join("\n    ").replace(/\$(\w+)/g, (_, name) => {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return `%${numbers.get(name)}`;
  });
  const hash = Object.keys(HEADERS).indexOf(kind) + 1;
  return (
    `shader: MESA_SHADER_${kind}\nsource_blake3: {0x0000000${hash}}\nmin_subgroup_size: 1\nmax_subgroup_size: 128\n` +
    `${HEADERS[kind]}${top}decl_function main () (entrypoint)\n\nimpl main {\n    block b0:\n    ${code}\n}\n`
  );
}

/** `place` is such as `VAR1.y`. */
function io(place, type, flags = "") {
  const [slot, letter = "x"] = place.split(".");
  const location = /^(VERT|FRAG)_/.test(slot) ? slot : `VARYING_SLOT_${slot}`;
  return `base=0, component=${"xyzw".indexOf(letter)}, ${type}=float32, io location=${location} slots=1${flags}`;
}

export const flat = (name, place) => `32 $${name} = @load_input ($zero) (${io(place, "dest_type")})`;
export const attribute = (name, index) => flat(name, `VERT_ATTRIB_GENERIC${index}`);
export const smooth = (name, place, mode = "SMOOTH") => [
  `32x2 $at_${name} = @load_barycentric_pixel (interp_mode=INTERP_MODE_${mode})`,
  `32 $${name} = @load_interpolated_input ($at_${name}, $zero) (${io(place, "dest_type")})`,
];
export const ofVertex = (name, vertex, place) =>
  `32 $${name} = @load_per_vertex_input ($${vertex}, $zero) (${io(place, "dest_type")})`;
export const store = (name, place, flags = "") =>
  `@store_output ($${name}, $zero) (wrmask=x, ${io(place, "src_type", flags)})`;
export const storeVertex = (name, vertex, place) =>
  `@store_per_vertex_output ($${name}, $${vertex}, $zero) (wrmask=x, ${io(place, "src_type")})`;
export const colour = (name, letter = "x") => store(name, `FRAG_RESULT_DATA0.${letter}`);

const printed = (pass, dumps) => dumps.map((text) => `${pass}\n${text}\n`).join("");

/** Every stage prints once before linking and once after. The compiler then goes on with the first few. */
export const logOf = (before, after, goesOn = after) =>
  printed("nir_first", before) + printed("nir_next", after) + printed("nir_last", goesOn);

export const replayed = (log, options = {}) =>
  replayLog(Readable.from([splitLog(log, "app.log")]), { solver: false, step: ["nir_next"], ...options });
