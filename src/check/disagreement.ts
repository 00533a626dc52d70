import type { Claim } from "../core/reading.js";
import { slotOfSpace, type Family } from "../core/resources.js";
import { LearnedBinding } from "../link/learned.js";
import type { Tester } from "../search/tester.js";
import { differs, unknown } from "./conclude.js";
import { Inquiry } from "./inquiry.js";
import type { Outcome } from "./outcome.js";
import { testedWithPackedUniforms } from "./packed-uniforms.js";
import { unjustifiedChange } from "./unjustified.js";

/** Whether the shaders agree once these claims may be broken. */
function agreesButFor(overlooks: Claim[], { shaders, options }: Inquiry, learned?: Family[]): boolean {
  if (overlooks.length === 0) return false;
  const lenient = new Inquiry(shaders, options, { overlooks });
  return lenient.test(learned && new LearnedBinding(lenient.pair, new Set(learned))).agrees;
}

/** Where both sides give their varyings locations, only linking may move them, and then for both stages at once. */
function isLearnable(family: Family, { pair, options }: Inquiry): boolean {
  if (family !== "inputs" && family !== "outputs") return true;
  const spaces = [pair.before, pair.after].flatMap(({ footprint }) => [...footprint.spaces.values()]);
  if (spaces.some(({ space, live }) => space.family === family && live.size > 0 && !slotOfSpace(space))) return true;
  // Attributes move up when one is removed, or takes two slots.
  if (family === "inputs" && pair.before.stage === "vertex") return true;
  return options.linked === true;
}

/** Two shaders disagreed. That is a difference only once no other reading of their interfaces explains it. */
export function explainDisagreement(inquiry: Inquiry, tester: Tester): Outcome {
  const packed = tester.agrees ? undefined : testedWithPackedUniforms(inquiry);
  if (packed) return packed;
  const { promises } = inquiry.pair.after.footprint;
  const uncheckable = [...promises].filter((claim) => claim !== "buffer alignment");
  if (tester.witness && agreesButFor(uncheckable, inquiry)) {
    return unknown("new-hazard", `what after states about ${uncheckable.join(" or ")} does not hold on every input`);
  }
  const firm = tester.witness ?? unjustifiedChange(inquiry, tester);
  if (firm) return differs(firm);

  const { doubts } = inquiry.changes;
  const families = [...doubts.keys()].filter((family) => family !== "driver" && isLearnable(family, inquiry));
  const binding = new LearnedBinding(inquiry.pair, new Set(families));
  const retest = inquiry.test(binding);
  if (retest.agrees && !retest.dropped)
    return inquiry.conclude(retest, `, matching ${families.join(" and ")} in the order of their use`);

  const witness = retest.witness ?? retest.doubtful;
  const onlyLayoutIsOpen = doubts.size === 1 && doubts.has("constants");
  if (witness && onlyLayoutIsOpen && binding.overlap) {
    const [first, second] = binding.overlap.map(({ space, keys, address }) => space.describe(keys, address));
    const outcome = differs(witness);
    return { ...outcome, reason: `after reads ${first} and ${second} from one address: ${outcome.reason}` };
  }
  if (
    witness &&
    onlyLayoutIsOpen &&
    promises.has("buffer alignment") &&
    !agreesButFor(uncheckable, inquiry, families) &&
    agreesButFor([...promises], inquiry, families)
  ) {
    const outcome = differs(witness);
    return {
      ...outcome,
      reason: `after loads from an address that breaks the load's own alignment: ${outcome.reason}`,
    };
  }
  return tester.agrees
    ? inquiry.conclude(tester)
    : unknown("interface-changed", `the interface changed: ${[...doubts.values()][0]}`);
}
