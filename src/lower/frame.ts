import { ByValue } from "../nir/tree/by-value.js";
import { Unsupported, type Reg } from "../core/program.js";
import type { DerefInstr } from "../nir/decode/form.js";
import { signatureOf } from "../nir/decode/instruction.js";
import { isPartOfSampler } from "../nir/decode/surfaces.js";
import { declarationOf, type DecodedVariable } from "../nir/decode/variable.js";
import { PURE } from "../nir/spec/intrinsics/op.js";
import { formatType } from "../nir/tree/glsl-type.js";
import type { Def, Deref, ValueId } from "../nir/tree/types.js";
import type { Values } from "./call.js";
import type { Context } from "./context.js";
import { alignmentPromises } from "./memory/access.js";
import { advanced } from "./memory/addresses.js";
import { placedMemberOf, pointerTo } from "./memory/homes.js";
import { initialize } from "./memory/initializers.js";
import { castPointer, elementOf, globalPointer, promising, type Pointer } from "./memory/pointer.js";
import type { Register } from "./memory/registers.js";
import { markUnwritten } from "./memory/variables.js";
import { emitOpaque } from "./opaque.js";
import { handleOfVariable } from "./textures/surfaces.js";

/** A pointer, and the way to the value that it has where an opaque operation is given it. */
export interface Reference {
  pointer: Pointer | Unsupported;
  address(): Reg[];
}

export type Lowered = Reg[] | Reference | Register;

/** A variable of one inlined call. It has no pointer if it is opaque. */
export interface Declared {
  variable: DecodedVariable;
  instance: number;
  pointer: Pointer | Unsupported;
}

/** Sets a variable up before the code that uses it. One that cannot be is opaque, and its initializer with it. */
export function declare(context: Context, variable: DecodedVariable, instance: number): Declared {
  const { e, exposure } = context;
  const pointer = e.attempt(() => {
    if (exposure.variables.has(variable.name))
      throw new Unsupported(`variable ${variable.baseName}, whose address an operation without a model is given`);
    const made = pointerTo(context, variable, instance);
    const { initializer, mode, isFetched } = variable;
    if (isFetched && mode === "shader_out") markUnwritten(context, made);
    const isSetByApplication = mode === "uniform" && !context.binding.constantUniforms.has(variable.name);
    if (initializer !== undefined && !isSetByApplication) initialize(context, made, initializer);
    return made;
  });
  return { variable, instance, pointer };
}

/** The values of one inlined call of a function. */
export class Frame implements Values {
  private readonly values = new ByValue<Lowered>();

  constructor(
    private readonly context: Context,
    private readonly variableNamed: (name: string) => Declared,
  ) {}

  define(def: Def, value: Lowered): void {
    this.values.set(def.id, value);
  }

  find(id: ValueId | undefined): Lowered | undefined {
    return this.values.get(id!);
  }

  value(id: ValueId): Lowered {
    const value = this.values.get(id);
    if (!value) throw new Unsupported(`a use of %${id} that its definition does not reach`);
    return value;
  }

  vector(id: ValueId): Reg[] {
    return vectorOf(this.value(id));
  }

  pointer(id: ValueId): Pointer {
    const value = this.value(id);
    if (!("pointer" in value)) throw new Unsupported("a pointer that is chosen at run time");
    if (value.pointer instanceof Unsupported) throw value.pointer;
    return value.pointer;
  }

  register(id: ValueId): Register {
    const value = this.value(id);
    if (!("space" in value)) throw new Unsupported("an access to something that is not a register");
    return value;
  }

  /** The address is computed only if something asks for it, and where it does. */
  reference(deref: DerefInstr): Reference {
    const pointer = this.context.e.attempt(() => this.follow(deref));
    return { pointer, address: () => this.addressOf(deref.source, pointer) };
  }

  private follow({ source: { step, type }, mode, isGlobal }: DerefInstr): Pointer {
    const { context } = this;
    switch (step.kind) {
      case "var": {
        const { pointer } = this.variableNamed(step.name);
        if (pointer instanceof Unsupported) throw pointer;
        return pointer;
      }
      case "struct":
        return placedMemberOf(context, this.pointer(step.parent), step.field, type);
      case "array": {
        const element = elementOf(this.pointer(step.parent), this.indexOf(step.index));
        return step.inBounds ? promising(element, "in-bounds") : element;
      }
      case "array_wildcard":
        return elementOf(this.pointer(step.parent), undefined);
      case "cast": {
        const parent = this.value(step.parent);
        const base = isGlobal ? numberIn(parent) : undefined;
        if (base !== undefined) {
          const { stride, alignMul, alignOffset } = step;
          const earlier =
            "pointer" in parent && !(parent.pointer instanceof Unsupported) ? parent.pointer.address : undefined;
          const { modulus = 1, remainder = 0 } = alignMul
            ? { modulus: alignMul, remainder: alignOffset }
            : (earlier ?? {});
          return globalPointer(context, type, { base, stride, modulus, remainder });
        }
        const pointer = Array.isArray(parent) ? castPointer(context, mode, type, parent) : this.pointer(step.parent);
        if (formatType(pointer.type) !== formatType(type) && !isPartOfSampler(pointer.type, type))
          throw new Unsupported(`a cast from ${formatType(pointer.type)} to ${formatType(type)}`);
        return alignmentPromises(step.alignMul, step.alignOffset).reduce(promising, pointer);
      }
      case "ptr_as_array": {
        const { address } = this.pointer(step.parent);
        if (!address) throw new Unsupported("arithmetic on a pointer whose value the text does not give");
        return globalPointer(context, type, advanced(context, address, this.indexOf(step.index)));
      }
    }
  }

  private indexOf(index: { value: ValueId } | { literal: number }): Reg {
    if ("value" in index) return this.vector(index.value)[0];
    return this.context.e.int(index.literal, Math.abs(index.literal) < 2 ** 31 ? 32 : 64);
  }

  private addressOf(deref: Deref, pointer: Pointer | Unsupported): Reg[] {
    const { context } = this;
    const { step, def } = deref;
    if (!(pointer instanceof Unsupported) && pointer.address) return [pointer.address.base];
    const cause = pointer instanceof Unsupported ? pointer.message : "a pointer that is used as a value";
    const opaque = (signature: string, args: Reg[]): Reg[] =>
      emitOpaque(context, { signature, cause, opacity: PURE, result: def }, args);
    // Nothing is written through the deref of a texture or an image, so its variable need not be exposed.
    if (
      !(pointer instanceof Unsupported) &&
      pointer.type.kind === "opaque" &&
      pointer.variable?.handle?.kind !== "counter"
    )
      return opaque(`deref of ${pointer.variable ? declarationOf(pointer.variable, "") : pointer.type.name}`, [
        handleOfVariable(context, pointer, true),
      ]);
    if (step.kind !== "var") {
      const index = "index" in step ? [this.indexOf(step.index)] : [];
      return opaque(signatureOf(deref), [...this.vector(step.parent), ...index]);
    }
    const { variable, instance } = this.variableNamed(step.name);
    context.exposure.variables.add(variable.name);
    return opaque(
      `address of ${declarationOf(variable, variable.name)}${instance > 1 ? ` in call ${instance}` : ""}`,
      [],
    );
  }
}

/** The address that a value is or has, if it is one number. */
function numberIn(value: Lowered): Reg | undefined {
  if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
  return "pointer" in value && !(value.pointer instanceof Unsupported) ? value.pointer.address?.base : undefined;
}

export function vectorOf(value: Lowered): Reg[] {
  if (Array.isArray(value)) return value;
  if ("address" in value) return value.address();
  throw new Unsupported("a register used as a value");
}
