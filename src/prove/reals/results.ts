import { mix } from "../../core/random.js";
import { floatHead } from "../terms/float-heads.js";
import type { Graph, Term } from "../terms/graph.js";
import { apply } from "../terms/simplify.js";
import { octaves } from "./polynomial.js";
import { addValues, isArithmetic, ordinaryValue, type Field } from "./real-value.js";
import { isRegrouping } from "./regroup.js";
import { Residues } from "./residues.js";

/** Values this close, relatively, share a bucket or are neighbours. That covers a folded constant's rounding. */
const BUCKETS_PER_OCTAVE = 1 << 14;
/** In buckets: the rounding of a few 32-bit constants, where nothing cancels. */
const CLOSE = 1 / 256;
const MOST_TRIED = 4;
/** A long shader crowds the buckets. After this many neighbours in vain, only close values are tried. */
const MOST_MISSES = 50;

const bucketOf = (value: number): number => Math.log2(Math.abs(value)) * BUCKETS_PER_OCTAVE;

/** A long chain of products would overflow, so it starts again from any other value. */
const isModerate = (value: number): boolean => value === 0 || octaves(value) < 200;

/** One program's float results, by their value over the reals at one arbitrary point. That only suggests a match. */
export class RealResults {
  private readonly values = new Map<Term, number>();
  private readonly buckets = new Map<number, Term[]>();
  private misses = 0;
  private hasRestarted = false;
  private residues?: Residues;
  private readonly field: Field<number> = {
    constant: (value) => value,
    plus: (a, b) => a + b,
    times: (a, b) => a * b,
    of: (term) => {
      const value = this.values.get(term);
      if (value !== undefined && isModerate(value)) return value;
      this.hasRestarted ||= value !== undefined;
      return this.leafValue(term);
    },
    reciprocalOf: (term) => 1 / this.field.of(term),
  };

  constructor(
    private readonly g: Graph,
    private readonly results: Iterable<Term>,
  ) {
    for (const term of results) {
      const bucket = Math.round(bucketOf(this.valueOf(term)));
      const known = this.buckets.get(bucket);
      if (known) known.push(term);
      else this.buckets.set(bucket, [term]);
    }
  }

  /** A result, a near part of `older`, a zero or the negation of one, that is a regrouping of `older`. */
  regroupingOf(older: Term): Term | undefined {
    const { g } = this;
    const value = this.valueOf(older);
    const bucket = bucketOf(value);
    const near = [...new Set([Math.floor(bucket), Math.ceil(bucket)])].flatMap((each) => this.buckets.get(each) ?? []);
    const operands = older.args
      .flatMap((arg) => [arg, ...(isArithmetic(arg) ? arg.args : [])])
      .filter((arg) => Math.abs(bucketOf(this.valueOf(arg)) - bucket) < 1);
    const hasSign = (term: Term): boolean => this.valueOf(term) > 0 === value > 0;
    const isClose = (term: Term): boolean => value === 0 || Math.abs(bucketOf(this.valueOf(term)) - bucket) < CLOSE;
    const candidates = value === 0 ? [g.constant(0, older.width)] : [...near.toReversed(), ...operands];
    const match = candidates
      .filter((term) => term.width === older.width && term !== older && (this.misses < MOST_MISSES || isClose(term)))
      .sort((a, b) => Number(hasSign(b)) - Number(hasSign(a)) || Number(isClose(b)) - Number(isClose(a)))
      .slice(0, MOST_TRIED)
      .find((term) => {
        const isMatch = isRegrouping(g, term, older, hasSign(term) ? 1 : -1);
        if (!isMatch && !isClose(term)) this.misses++;
        return isMatch;
      });
    if (!match) return this.hasRestarted ? this.acrossRestart(older) : undefined;
    return hasSign(match) ? match : apply(g, floatHead("fneg", older.width, older.rules), [match]);
  }

  /** Two groupings of a chain start again at different links, and their values then part. */
  private acrossRestart(older: Term): Term | undefined {
    const twin = (this.residues ??= new Residues(this.g, this.results)).twinOf(older);
    return twin && isRegrouping(this.g, twin, older, 1) ? twin : undefined;
  }

  private leafValue(term: Term): number {
    return ordinaryValue(term) ?? 0.5 + (mix(term.id, 1) >>> 0) / 2 ** 32;
  }

  private valueOf(root: Term): number {
    addValues(this.g, this.field, this.values, root);
    return this.values.get(root) ?? this.leafValue(root);
  }
}
