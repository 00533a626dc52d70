import type { Random } from "../../src/core/random.js";
import { expandShorthand } from "../machine/shorthand.js";

const UNARY = "inot ineg iabs mov fneg fabs ffloor ftrunc fsat f2i32 f2u32 i2f32 u2f32 bit_count".split(" ");
const BINARY = "iadd isub imul iand ior ixor ishl ushr ishr imin umax udiv umod fadd fmul fmin ieq32 ult32".split(" ");
const TESTS = "ieq ine ilt ige ult uge flt feq".split(" ");
const CONSTANTS = "#0 #0 #1 #1 #2 #3 #4 #-1 #31 #0x80000000 #1.0 #-1.0".split(" ");
const VARIABLES = ["u", "v", "w"];
const ALIGNED = "access=none, align_mul=4, align_offset=0";
const HEADERS = {
  FRAGMENT: "",
  COMPUTE: "workgroup_size: 4, 1, 1",
  GEOMETRY: "vertices_out: 8\ninvocations: 1\noutput_primitive: LINE_STRIP",
};

/** Writes a small shader in which undefined values, loops, memory and lanes all meet. */
class Writer {
  readonly lines: string[] = [];
  private values: string[] = [];
  private count = 0;

  constructor(
    private readonly random: Random,
    private readonly stage: string,
  ) {}

  program() {
    for (let i = 0; i < 3; i++) this.keep(`@load_ubo (#0, #${4 * i}) (${ALIGNED})`);
    this.keep(this.stage === "COMPUTE" ? "@load_local_invocation_index" : "@load_subgroup_invocation");
    if (this.random.oneIn(3)) this.keep("undefined");
    for (const name of VARIABLES) if (!this.random.oneIn(5)) this.store(this.variable(name));
    for (let i = 0; i < 4; i++) if (!this.random.oneIn(8)) this.store(this.element(`#${i}`));
    this.statements(0, false);
    if (this.random.oneIn(3)) this.loop(1);
    this.output(this.value());
    for (const [i, name] of VARIABLES.entries())
      this.output(this.define(`@load_deref (${this.variable(name)}) (access=none)`), i);
    if (this.stage === "GEOMETRY") this.lines.push("@emit_vertex (stream_id=0)");
  }

  private define(text, bits = 32) {
    this.lines.push(`${bits} %t${this.count} = ${text}`);
    return `%t${this.count++}`;
  }

  private keep(text) {
    this.values.push(this.define(text));
  }

  private value() {
    const { random, values } = this;
    return random.oneIn(4) ? random.pick(CONSTANTS) : random.pick(random.oneIn(2) ? values.slice(-3) : values);
  }

  private condition() {
    const test = () => this.define(`${this.random.pick(TESTS)} ${this.value()}, ${this.value()}`, 1);
    return this.random.oneIn(4) ? this.define(`${this.random.pick(["iand", "ior"])} ${test()}, ${test()}`, 1) : test();
  }

  private index() {
    if (this.random.oneIn(3)) return `#${this.random.below(4)}`;
    return this.random.oneIn(4) ? this.value() : this.define(`iand ${this.value()}, #3`);
  }

  private variable(name = this.random.pick(VARIABLES)) {
    return this.define(`deref_var &${name} (shader_temp uint)`);
  }

  private element(index = this.index()) {
    return this.define(
      `deref_array &(*${this.define("deref_var &a (shader_temp uint[4])")})[${index}] (shader_temp uint)`,
    );
  }

  private store(pointer, value = this.value()) {
    this.lines.push(`@store_deref (${pointer}, ${value}) (wrmask=x, access=none)`);
  }

  private buffer() {
    return `#${this.random.below(2)}, ${this.define(`ishl ${this.index()}, #2`)}`;
  }

  private output(value, component = this.random.below(4)) {
    if (this.stage === "COMPUTE")
      return this.lines.push(`@store_ssbo (${value}, ${this.buffer()}) (wrmask=x, ${ALIGNED})`);
    const location = this.stage === "FRAGMENT" ? "FRAG_RESULT_DATA0" : "VARYING_SLOT_VAR0";
    const indices = `base=0, wrmask=x, component=${component}, src_type=uint32`;
    return this.lines.push(`@store_output (${value}, #0) (${indices}, io location=${location} slots=1)`);
  }

  private nested(opening, write) {
    const outer = [...this.values];
    this.lines.push(opening);
    write();
    this.values = outer;
  }

  private branch(depth, inLoop) {
    this.nested(`if ${this.condition()} {`, () => {
      this.statements(depth + 1, inLoop);
      if (this.random.oneIn(inLoop ? 2 : 8))
        this.lines.push(inLoop ? this.random.pick(["break", "continue"]) : "return");
    });
    this.nested("} else {", () => this.random.oneIn(2) && this.statements(depth + 1, inLoop));
    this.lines.push("}");
  }

  private loop(depth) {
    const limit = this.random.oneIn(4)
      ? `#${this.random.below(4)}`
      : this.define(`iand ${this.random.pick(this.values.slice(0, 4))}, #3`);
    this.store(this.variable(`i${depth}`), "#0");
    this.nested("loop {", () => {
      this.keep(`@load_deref (${this.variable(`i${depth}`)}) (access=none)`);
      this.lines.push(`if ${this.define(`uge ${this.values.at(-1)}, ${limit}`, 1)} {`, "break", "} else {", "}");
      this.store(this.variable(`i${depth}`), this.define(`iadd ${this.values.at(-1)}, #1`));
      this.statements(depth + 1, true);
      this.accumulate();
    });
    this.lines.push("}");
  }

  private accumulate() {
    const pointer = this.variable();
    const old = this.define(`@load_deref (${pointer}) (access=none)`);
    this.store(pointer, this.define(`${this.random.pick(["iadd", "isub", "ixor", "fadd"])} ${old}, ${this.value()}`));
  }

  private special() {
    const { random, lines } = this;
    const choices = {
      FRAGMENT: [
        () => lines.push(`@${random.pick(["demote_if", "terminate_if"])} (${this.condition()})`),
        () => this.keep(`@ddx_fine (${this.define(`u2f32 ${this.value()}`)})`),
        () => this.keep(`b2i32 ${this.define("@is_helper_invocation", 1)}`),
      ],
      COMPUTE: [
        () => lines.push("@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL)"),
        () => lines.push(`@store_shared (${this.value()}, ${this.buffer().split(", ")[1]}) (base=0, wrmask=x)`),
        () => this.keep(`@load_shared (${this.buffer().split(", ")[1]}) (base=0)`),
      ],
      GEOMETRY: [() => lines.push(`@${random.pick(["emit_vertex", "emit_vertex", "end_primitive"])} (stream_id=0)`)],
    }[this.stage];
    random.pick([
      ...choices,
      ...choices,
      () => this.keep(`@load_ssbo (${this.buffer()}) (${ALIGNED})`),
      () => lines.push(`@store_ssbo (${this.value()}, ${this.buffer()}) (wrmask=x, ${ALIGNED})`),
      () => this.keep(`@ssbo_atomic (${this.buffer()}, ${this.value()}) (access=none, atomic_op=iadd)`),
      () => this.keep(`@ballot (${this.condition()})`),
      () => this.keep(`@shuffle (${this.value()}, ${this.index()})`),
      () => this.keep(`@reduce (${this.value()}) (reduction_op=iadd, cluster_size=0)`),
      () => lines.push(`@store_scratch (${this.value()}, ${this.index()}) (wrmask=x)`),
      () => this.keep(`@load_scratch (${this.index()})`),
    ])();
  }

  private statements(depth, inLoop) {
    const { random } = this;
    const simple = [
      () => this.keep(`${random.pick(UNARY)} ${this.value()}`),
      () => this.keep(`${random.pick(BINARY)} ${this.value()}, ${this.value()}`),
      () => this.keep(`bcsel ${this.condition()}, ${this.value()}, ${this.value()}`),
      () => this.keep(`@load_deref (${random.oneIn(3) ? this.element() : this.variable()}) (access=none)`),
      () => this.store(random.oneIn(3) ? this.element() : this.variable()),
      () => this.store(this.variable(), this.values.at(-1)),
      () => this.output(this.value()),
      () => this.special(),
    ];
    const compound = depth < 2 ? [() => this.branch(depth, inLoop), () => this.loop(depth)] : [];
    for (let left = 2 + random.below(depth ? 4 : 7); left > 0; left--) random.pick([...simple, ...compound])();
  }
}

export function generateShader(random: Random): string {
  const stage = random.pick(Object.keys(HEADERS));
  const writer = new Writer(random, stage);
  writer.program();
  const declarations = [...[...VARIABLES, "i0", "i1"].map((name) => `uint ${name}`), "uint[4] a"].map(
    (each) => `decl_var shader_temp INTERP_MODE_NONE none ${each}`,
  );
  return expandShorthand(stage, [HEADERS[stage], ...declarations].join("\n"), writer.lines.join("\n"));
}
