import type { Random } from "../../src/core/random.js";
import { validate } from "../../src/targets/index.js";
import { EDITS, Lexicon, mutate, type Mutant } from "./mutations.js";
import { judge, NIRVET, type Checker, type Ruling } from "./oracle.js";
import { tokenise, type Token } from "./tokens.js";

/** One mutant in so many gets the whole of `check` whatever its verdict, to find crashes in the tester. Fewer in long dumps. */
const THOROUGH = 30;

export interface Failure {
  origin: string;
  why: string;
  was: string;
  is: string;
  /** Both dumps, as in a verdict case. */
  pair: string;
}

/** Mutates one dump after another, and spends its budget on the kinds of token that it has tried least. */
export class Campaign {
  readonly results: Record<Ruling["result"], number> = { unreadable: 0, noticed: 0, inert: 0, excused: 0, failed: 0 };
  readonly reasons = new Map<string, number>();
  readonly failures: Failure[] = [];
  /** How often each kind of token has been mutated. */
  readonly kinds = new Map<string, number>();
  private readonly lexicon = new Lexicon();

  constructor(
    private readonly random: Random,
    private readonly checker: Checker = NIRVET,
  ) {}

  /** How many kinds of token in a dump are still untried. */
  novelty(text: string): number {
    return new Set(tokenise(text.split("\n")).flatMap(({ kind }) => (this.kinds.has(kind) ? [] : [kind]))).size;
  }

  /** Makes each edit to `budget` tokens, or to every token in turn. */
  async visit(origin: string, text: string, budget = Infinity): Promise<void> {
    const lines = text.split("\n");
    const original = { lines, shader: this.checker.parse(text) };
    // Nothing is proved of an invalid shader.
    if (validate(original.shader).length > 0) return;
    const tokens = tokenise(lines);
    this.lexicon.learn(tokens);
    for (const token of this.choose(tokens, budget)) {
      for (const edit of EDITS) {
        const mutant = mutate(lines, tokens, token, edit, this.lexicon, this.random);
        const ruling = await judge(original, mutant, this.checker, this.random.oneIn(THOROUGH + lines.length / 2));
        this.record(ruling, origin, lines, mutant);
      }
    }
  }

  private choose(tokens: readonly Token[], budget: number): Token[] {
    const inDump = new Map<string, number>();
    const ranked = tokens.map((token) => ({ token, rank: this.random.fraction() })).sort((a, b) => a.rank - b.rank);
    for (const each of ranked) {
      const { kind } = each.token;
      const tries = inDump.get(kind) ?? this.kinds.get(kind) ?? 0;
      inDump.set(kind, tries + 1);
      each.rank += tries;
    }
    const chosen = ranked
      .sort((a, b) => a.rank - b.rank)
      .slice(0, budget)
      .map(({ token }) => token);
    for (const { kind } of chosen) this.kinds.set(kind, (this.kinds.get(kind) ?? 0) + 1);
    return chosen;
  }

  private record({ result, why }: Ruling, origin: string, original: string[], { token, lines }: Mutant): void {
    this.results[result]++;
    if (result === "inert" || result === "excused") this.reasons.set(why, (this.reasons.get(why) ?? 0) + 1);
    if (result !== "failed") return;
    const [was, is] = [original[token.row].trim(), lines[token.row].trim()];
    this.failures.push({ origin, why, was, is, pair: [...original, ...lines].join("\n") });
  }
}
