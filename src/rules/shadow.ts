/** The cases of a rule that an earlier rule of its pass takes first. */
import { floatLike, fold, like } from "../nir/spec/alu/idioms.js";
import type { Operand } from "../nir/spec/alu/op.js";
import type { Exclusion, Instance } from "./claim.js";
import { valueTest } from "./conditions.js";
import { guardImplies } from "./guard.js";
import {
  isUnsizedConversion,
  operationsOf,
  signatureOf,
  type Constant,
  type Operation,
  type Pattern,
  type Rule,
  type Variable,
} from "./rule.js";
import { canMatch } from "./sizes.js";

export interface Shadow {
  rule: Rule;
  /** Holds for the inputs that it takes. */
  takes: Exclusion;
}

/** A way for the earlier pattern to match: what its variables stand for, and what it needs of constants. */
interface Match {
  bound: Map<string, Pattern>;
  needs: Exclusion[];
}

const keyOf = (pattern: Pattern): string => {
  if (pattern.kind === "operation")
    return `(${pattern.opcode}.${pattern.component} ${pattern.args.map(keyOf).join(" ")})`;
  return pattern.kind === "variable"
    ? pattern.name
    : `${pattern.type} ${Object.is(pattern.value, -0) ? "-0" : pattern.value}`;
};

class Matcher {
  private readonly constants: Set<string>;

  constructor(private readonly instance: Instance) {
    const uses = [...instance.sizes.keys()].filter((part) => part.kind === "variable");
    this.constants = new Set(uses.filter((use) => use.isConstant).map(({ name }) => name));
  }

  /** The ways in which `earlier` matches every instruction that `own` does. */
  matches(earlier: Pattern, own: Pattern, type: Operand["type"], match: Match): Match[] {
    if (earlier.kind === "constant") {
      const canBeEqual = this.isConstant(own) && canMatch(earlier, this.instance.sizes.get(own)!);
      return canBeEqual ? [needing(match, equalTo(earlier, own))] : [];
    }
    if (earlier.bits && earlier.bits !== this.instance.sizes.get(own)) return [];
    if (earlier.kind === "variable") return this.variable(earlier, own, type, match);
    return own.kind === "operation" ? this.operation(earlier, own, match) : [];
  }

  private isConstant(own: Pattern): boolean {
    return own.kind === "constant" || (own.kind === "variable" && this.constants.has(own.name));
  }

  private variable(earlier: Variable, own: Pattern, type: Operand["type"], match: Match): Match[] {
    const known = match.bound.get(earlier.name);
    if ((known && keyOf(known) !== keyOf(own)) || (earlier.isConstant && !this.isConstant(own))) return [];
    let next = { ...match, bound: new Map(match.bound).set(earlier.name, own) };
    for (const name of earlier.conditions) {
      if (own.kind === "variable" && own.conditions.includes(name)) continue;
      const test = valueTest(name);
      if (!test || name === "@bool" || !this.isConstant(own)) return [];
      const use = { type, isConstant: true, hasFloatClasses: this.instance.tree.hasControlsPerInstruction };
      next = needing(next, (s, meaning) => test(s, meaning.of(own, 1), use));
    }
    return [next];
  }

  private operation(earlier: Operation, own: Operation, match: Match): Match[] {
    const { sizes, tree, rule } = this.instance;
    const sized = ({ opcode }: Operation): string => opcode + (isUnsizedConversion(opcode) ? sizes.get(own) : "");
    const { srcs, isCommutative } = signatureOf(tree, own.opcode)!;
    if (sized(earlier) !== sized(own) || earlier.component !== own.component) return [];
    const isInexact = operationsOf(rule.search).some((it) => it.isInexact && operationsOf(it).includes(own));
    if ((earlier.isInexact && !isInexact) || earlier.conditions.some((name) => !own.conditions.includes(name)))
      return [];
    // Conditions on a vector are only followed for one component.
    if (srcs.some(({ components }) => components > 1)) return [];
    const [first, second, ...rest] = own.args;
    return (isCommutative ? [own.args, [second, first, ...rest]] : [own.args]).flatMap((args) =>
      args.reduce(
        (ways, arg, i) => ways.flatMap((way) => this.matches(earlier.args[i], arg, srcs[i].type, way)),
        [match],
      ),
    );
  }
}

const needing = (match: Match, need: Exclusion): Match => ({ ...match, needs: [...match.needs, need] });

function equalTo(constant: Constant, own: Pattern): Exclusion {
  return (s, meaning) => {
    const [a] = meaning.of(own, 1);
    return s.op("ieq", a, constant.type === "float" ? floatLike(s, a, constant.value) : like(s, a, constant.value));
  };
}

/** Those of `earlier` that are tried whenever the rule is, and match some of its cases. */
export function shadowsOf(instance: Instance, earlier: Rule[]): Shadow[] {
  const matcher = new Matcher(instance);
  return earlier.flatMap((rule) => {
    const ways = matcher.matches(rule.search, instance.rule.search, "uint", { bound: new Map(), needs: [] });
    if (ways.length === 0 || !guardImplies(instance.rule.guard, rule.guard)) return [];
    return ways.map(({ needs }): Shadow => ({
      rule,
      takes: (s, meaning) => fold(s, "iand", [s.int(1, 1), ...needs.map((need) => need(s, meaning))]),
    }));
  });
}
