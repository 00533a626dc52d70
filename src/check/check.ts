import type { Shader } from "../ir/types.js";
import { validate, type Problem } from "../ir/validate.js";
import { lowerPair, type Pair, type Reading } from "../machine/lower/index.js";
import { survey } from "../machine/lower/survey.js";
import { Unsupported } from "../machine/program.js";
import { canonicalText } from "../text/canonical.js";
import { conclude, differs, unknown } from "./conclude.js";
import { interfaceChanges, type InterfaceChanges } from "./interface.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { changedBlocks } from "./test/changed-blocks.js";
import { Correspondence } from "./test/correspondence.js";
import { Tester } from "./test/tester.js";

/** Each dump of a log takes part in two checks. */
function remembered<T>(compute: (shader: Shader) => T): (shader: Shader) => T {
  const known = new WeakMap<Shader, T>();
  return (shader) => {
    if (!known.has(shader)) known.set(shader, compute(shader));
    return known.get(shader) as T;
  };
}

const canonical = remembered(canonicalText);
const problemsOf = remembered(validate);

const describe = ({ message, line }: Problem): string => (line === undefined ? message : `${message} (line ${line})`);

/**
 * Does `after` do only what `before` was allowed to do? What is learned about a shader is kept, so pass a copy rather
 * than changing one that has been checked.
 */
export async function check(before: Shader, after: Shader, options: CheckOptions = {}): Promise<Outcome> {
  if (before.stage !== after.stage)
    return unknown("interface-changed", `a ${before.stage} shader became a ${after.stage} shader`);
  if (canonical(before) === canonical(after))
    return { verdict: "identical", reason: "the same but for numbering and layout" };

  const [old] = problemsOf(before);
  const broken = problemsOf(after).find(({ rule }) => !problemsOf(before).some((problem) => problem.rule === rule));
  if (broken) return { verdict: "invalid", reason: describe(broken) };
  if (old) return unknown("invalid-before", `before is not valid NIR: ${describe(old)}`);

  try {
    return await compareMeanings(before, after, options);
  } catch (error) {
    if (error instanceof Unsupported) return unknown("unsupported", `unsupported: ${error.message}`);
    throw error;
  }
}

/** A pair under one reading of what its text leaves open. */
class Inquiry {
  readonly pair: Pair;
  readonly changes: InterfaceChanges;

  constructor(
    private readonly shaders: [Shader, Shader],
    private readonly options: CheckOptions,
    uniformUnit: Reading["uniformUnit"],
  ) {
    this.pair = lowerPair(...shaders, { assume: options.assume ?? {}, uniformUnit });
    this.changes = interfaceChanges(this.pair, options.linked);
  }

  test(correspondence?: Correspondence): Tester {
    const changed = changedBlocks(this.shaders, [this.pair.before, this.pair.after]);
    return new Tester(this.pair, this.changes, changed, this.options.seed ?? 0, correspondence).explore();
  }

  conclude(tester: Tester, note?: string): Outcome {
    const outcome = conclude(tester, this.pair, note);
    const { unmodelled } = this.changes;
    return unmodelled && outcome.verdict !== "unknown" ? unknown("interface-changed", unmodelled) : outcome;
  }
}

const agrees = (tester: Tester): boolean => !tester.witness && !tester.doubtful;

async function compareMeanings(before: Shader, after: Shader, options: CheckOptions): Promise<Outcome> {
  const inquiry = new Inquiry([before, after], options, 16);
  const tester = inquiry.test();
  if (agrees(tester) && !(tester.dropped && inquiry.changes.doubts.has("outputs"))) return inquiry.conclude(tester);

  if ([before, after].some((shader) => survey(shader).operations.has("load_uniform"))) {
    for (const unit of [4, 1] as const) {
      const packed = new Inquiry([before, after], options, unit);
      const retest = packed.test();
      if (agrees(retest))
        return packed.conclude(retest, `, taking uniform offsets to count ${unit === 4 ? "words" : "bytes"}`);
    }
  }
  if (tester.witness) return differs(tester.witness, before.stage);

  const { doubts } = inquiry.changes;
  const correspondence = new Correspondence(
    inquiry.pair,
    new Set([...doubts.keys()].filter((family) => family !== "driver")),
  );
  const retest = inquiry.test(correspondence);
  if (agrees(retest) && !retest.dropped)
    return inquiry.conclude(retest, `, matching ${[...doubts.keys()].join(" and ")} in the order of their use`);
  const witness = retest.witness ?? retest.doubtful;
  if (witness && correspondence.overlap) {
    const [first, second] = [correspondence.overlap.first, correspondence.overlap.second].map(
      ({ space, keys, address }) => space.describe(keys, address),
    );
    const outcome = differs(witness, before.stage);
    return { ...outcome, reason: `after reads ${first} and ${second} from one address: ${outcome.reason}` };
  }
  if (witness?.difference.isUndefined && doubts.size === 1 && doubts.has("constants"))
    return differs(witness, before.stage);
  return agrees(tester)
    ? inquiry.conclude(tester)
    : unknown("interface-changed", `the interface changed: ${[...doubts.values()][0]}`);
}
