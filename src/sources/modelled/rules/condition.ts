import { InputError } from "../../../nir/tree/input-error.js";
import type { Options } from "../transform.js";

type Test = (options: Options) => boolean;

export interface Condition {
  holds: Test;
  /** The options that it reads. */
  options: string[];
}

/** Reads C conditions made of `options->name`, `!`, `&&`, `||` and parentheses. */
export function parseCondition(text: string): Condition {
  const tokens = text.match(/&&|\|\||(?:options->)?\w+|\S/g) ?? [];
  const names: string[] = [];
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const unreadable = (): InputError =>
    new InputError(`cannot read the condition '${text}': use options->name, !, &&, || and parentheses`);

  const atom = (): Test => {
    if (take("!")) {
      const inner = atom();
      return (options) => !inner(options);
    }
    if (take("(")) {
      const inner = any();
      if (!take(")")) throw unreadable();
      return inner;
    }
    const name = /^options->(\w+)$/.exec(tokens.shift() ?? "")?.[1];
    if (!name) throw unreadable();
    names.push(name);
    return (options) => Boolean(options[name]);
  };
  const joined = (operator: string, operand: () => Test): Test[] => {
    const tests = [operand()];
    while (take(operator)) tests.push(operand());
    return tests;
  };
  const all = (): Test => {
    const tests = joined("&&", atom);
    return (options) => tests.every((test) => test(options));
  };
  const any = (): Test => {
    const tests = joined("||", all);
    return (options) => tests.some((test) => test(options));
  };

  const holds = any();
  if (tokens.length > 0) throw unreadable();
  return { holds, options: names };
}
