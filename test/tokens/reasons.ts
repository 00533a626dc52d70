/**
 * The reasons for which a change to a field that is not inert may be proved, provided that the executor agrees. They
 * restate facts about NIR and do not call the checker's tables of promises and guarantees, which they test.
 */
import type { Change } from "./changes.js";
import * as code from "./reasons/code.js";
import * as flags from "./reasons/flags.js";
import * as statements from "./reasons/statements.js";
import type { Setting } from "./setting.js";

export const REASONS: Record<string, (change: Change, setting: Setting) => boolean> = {
  "dead code": code.isDead,
  "an unused declaration": statements.isUnused,
  "a consistent renaming": statements.isRenaming,
  "an operand with the same value": code.hasSameValue,
  "an operand that the operation does not read": code.isUnreadOperand,
  "a default left out or spelled out": statements.isDefault,
  "a guarantee added": flags.addsGuarantee,
  "a promise dropped": flags.dropsPromise,
  "a promise that the text bears out": flags.isGrounded,
  "a statement that another one repeats": flags.isRepeated,
  "a statement about something that the shader does not have": statements.isIrrelevant,
  "a field that linking or the driver assigns": statements.isAssigned,
  "a sampler's or image's type, where each instruction states its own": statements.isOverridden,
  "another type for the same bits": statements.keepsBits,
  "other code, which the executor runs": code.isOtherCode,
  "a discard made one of the two things that it may mean": code.choosesDiscard,
  "code that constant folding leaves dead": code.isPruned,
};
