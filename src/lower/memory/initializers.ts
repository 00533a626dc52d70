import { Unsupported, type Reg } from "../../core/program.js";
import { NO_ACCESS } from "../../nir/decode/access.js";
import { range } from "../../nir/spec/alu/idioms.js";
import { PURE } from "../../nir/spec/intrinsics/op.js";
import type { Initializer } from "../../nir/tree/types.js";
import type { Context } from "../context.js";
import { emitOpaque } from "../opaque.js";
import { elementOf, memberOf, type Pointer } from "./pointer.js";
import { membersOf, store, unrolled, type Numeric } from "./variables.js";

/** Mesa prints a float initializer to six decimals. */
export const DECIMAL_SLACK = 5e-7;

export const decimalKey = (bits: number, text: string): string => `${bits} ${text}`;

/** Undefined unless the text is a float as C prints it. */
export function decimalIn(text: string): number | undefined {
  if (!/^-?(?:nan|inf|\d+(?:\.\d*)?(?:e[+-]?\d+)?)$/.test(text)) return undefined;
  return Number(text.replace("inf", "Infinity"));
}

export function scalarsOf(initializer: Initializer, texts: string[] = []): string[] {
  if (typeof initializer === "string") texts.push(initializer);
  else for (const part of initializer) scalarsOf(part, texts);
  return texts;
}

function scalarConstant(context: Context, text: string, { base, bits }: Numeric): Reg {
  const { e } = context;
  if (text === "null" || (base === "bool" && text === "false")) return e.int(0, base === "bool" ? 1 : bits);
  if (base === "bool" && text === "true") return e.int(1, 1);
  const value = base === "float" ? decimalIn(text) : undefined;
  if (value === undefined) {
    if (base === "bool" || !/^(0x[0-9a-f]+|-?\d+)$/i.test(text)) throw new Unsupported(`the initializer ${text}`);
    return e.int(BigInt(text), bits);
  }
  if (Math.abs(value) === Infinity) return e.float(value, bits);
  const exact = context.binding.decimals.get(decimalKey(bits, text));
  if (exact !== undefined) return e.int(exact, bits);
  const dst = e.fresh(bits);
  e.emit({ kind: "approximate", dst, value, slack: DECIMAL_SLACK });
  return dst;
}

/** Mesa prints only the first component of a vector of 64-bit integers. */
function unprintedConstant(context: Context, pointer: Pointer, row: number, bits: number): Reg {
  const { e } = context;
  const cause = `an initializer of ${pointer.variable?.baseName} that is not printed whole`;
  if (context.binding.losesInitializers) {
    context.caveats.add(cause);
    return e.fresh(bits);
  }
  const indices = pointer.steps.flatMap((step) => (step.kind === "index" ? [step.index!] : []));
  const operation = { signature: cause, cause, opacity: PURE, result: { components: 1, bits } };
  return emitOpaque(context, operation, [...indices, e.word(row)])[0];
}

/** Throws `Unsupported` if the text does not say which value goes where. */
export function initialize(context: Context, pointer: Pointer, initializer: Initializer): void {
  const { e } = context;
  const { type } = pointer;
  switch (type.kind) {
    case "numeric": {
      const texts = scalarsOf(initializer);
      const { rows, columns, bits } = type;
      for (const column of range(columns)) {
        const values = range(rows).map((row) => {
          const text = initializer === "null" ? "null" : texts[column * rows + row];
          return text === undefined
            ? unprintedConstant(context, pointer, row, bits)
            : scalarConstant(context, text, type);
        });
        store(context, columns > 1 ? elementOf(pointer, e.word(column)) : pointer, NO_ACCESS, values, range(rows));
      }
      return;
    }
    case "array":
      if (initializer !== "null" && (!Array.isArray(initializer) || initializer.length !== type.length))
        throw new Unsupported("an initializer of the wrong length");
      for (const i of unrolled(type.length))
        initialize(context, elementOf(pointer, e.word(i)), initializer === "null" ? "null" : initializer[i]);
      return;
    case "struct": {
      const members = membersOf(context, type.name);
      if (initializer !== "null" && (members.size > 1 || initializer.length > 1))
        throw new Unsupported(`the initializer of struct ${type.name}, whose members the text does not put in order`);
      for (const [name, member] of members)
        initialize(context, memberOf(pointer, name, member), initializer === "null" ? "null" : initializer[0]);
      return;
    }
    case "opaque":
      throw new Unsupported("the initializer of a sampler or image");
  }
}
