import fc from "fast-check";

export type Type = "float" | "int" | "bool";

/**
 * `op` is an ALU opcode, a literal such as `#2.5`, or one of these:
 *
 * - `inputN`; `carried` and `turn`, which are the innermost loop's value of this type and its counter
 * - `branch(condition, then, else)`, with a phi
 * - `loop(bound, first, next)`, which takes up to three turns, and `unrolled`, the same without a loop
 * - `spill(value)`, which goes through a variable
 * - `lanes:OP(a, b, c, d)`, which is `OP(a, c) - OP(b, d)` by one vector operation; `dot(a, b, c, d)`
 */
export interface Expression {
  type: Type;
  op: string;
  args: Expression[];
}

export const node = (type: Type, op: string, ...args: Expression[]): Expression => ({ type, op, args });

export function show({ op, args }: Expression): string {
  return args.length ? `${op}(${args.map(show).join(", ")})` : op;
}

const LEAVES = {
  float: "input0 input1 input2 input0 input1 input2 carried carried #0.0 #1.0 #-1.0 #0.5 #0.1 #3.0 #1000.0",
  int: "input0 input1 input2 input0 input1 input2 carried turn #0 #1 #-1 #3 #8 #0x80000000",
};

/** Operands are f, i or b. Sums and products are repeated, as most rewrites need them. */
const OPERATIONS = {
  float: `fadd/ff fadd/ff fadd/ff fmul/ff fmul/ff fmul/ff fsub/ff fdiv/ff ffma/fff flrp/fff fmin/ff fmax/ff fneg/f fabs/f
    fsat/f ffloor/f ffract/f fsqrt/f fexp2/f fsin/f i2f32/i b2f32/b bcsel/bff branch/bff loop/iff lanes:fmul/ffff dot/ffff`,
  int: `iadd/ii iadd/ii imul/ii imul/ii isub/ii iand/ii ior/ii ixor/ii ishl/ii ushr/ii imin/ii umax/ii udiv/ii ineg/i
    f2i32/f b2i32/b bcsel/bii branch/bii loop/iii lanes:imul/iiii`,
  bool: "flt/ff fge/ff feq/ff ilt/ii uge/ii ieq/ii iand/bb inot/b",
};

const TYPES: Record<string, Type> = { f: "float", i: "int", b: "bool" };
const made = new Map<string, fc.Arbitrary<Expression>>();

export function expression(type: Type, depth: number): fc.Arbitrary<Expression> {
  const key = `${type} ${depth}`;
  if (!made.has(key)) made.set(key, build(type, depth));
  return made.get(key)!;
}

function build(type: Type, depth: number): fc.Arbitrary<Expression> {
  const leaf =
    type === "bool"
      ? fc.tuple(expression("int", 0), expression("int", 0)).map((args) => node(type, "ilt", ...args))
      : fc.constantFrom(...LEAVES[type].split(" ")).map((op) => node(type, op));
  if (depth === 0) return leaf;
  const operations = OPERATIONS[type].split(/\s+/).map((word) => {
    const [op, operands] = word.split("/");
    const args = [...operands].map((letter) => expression(TYPES[letter], depth - 1));
    return fc.tuple(...args).map((values) => node(type, op, ...values));
  });
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: leaf, weight: 1 },
    { arbitrary: fc.oneof(...operations), weight: 5 },
  );
}
