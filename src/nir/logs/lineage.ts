import { detached, type Dump } from "./log.js";
import { memoized } from "../tree/memo.js";

/** Header fields that compiling sets and never clears. */
const MILESTONES = ["\nflrp_lowered: ", "\nfirst_ubo_is_default_ubo: ", "\nubos: "];
const IO_LOWERED = "\nio_lowered: true";
const OPERATIONS = /(?:= | @|[\t ]intrinsic )(@|intrinsic )?(?:\(\w+\))?([a-z]\w*)/g;
/** Any pass may bring these back. */
const GLUE = /^(?:mov|vec\d+|load_const|undefined|phi|deref_\w+|@copy_deref)$/;
const DEREF_ACCESS = /^@(?:load|store)_deref$/;
const LOCAL_DEREF = /= deref_var .*\(function_temp /;
const GLOBAL_DEREF = /= deref_(?:var|cast) (?!.*\(function_temp )/;
/** How many pass names in a row identify a place in a driver's pipeline. */
const CONTEXT = 3;

interface Traits {
  milestones: string[];
  /** Intrinsics start with `@`. */
  operations: Set<string>;
}

/** Empty for glue. */
const operationOf = memoized((spelling) => {
  const [, intrinsic, name] = new RegExp(OPERATIONS.source).exec(detached(spelling))!;
  const operation = intrinsic || !spelling.startsWith("=") ? `@${name}` : name;
  return GLUE.test(operation) ? "" : operation;
});

function traitsOf(text: string): Traits {
  const operations = new Set<string>();
  const spellings = new Set(text.slice(Math.max(text.indexOf("\nimpl "), 0)).match(OPERATIONS));
  for (const spelling of spellings) if (operationOf(spelling)) operations.add(operationOf(spelling));
  if (text.includes("\tdecl_reg ") || text.includes(" decl_reg ")) operations.add("@decl_reg");
  const header = text.slice(0, Math.max(text.indexOf("decl_"), 0));
  return { milestones: MILESTONES.filter((milestone) => header.includes(milestone)), operations };
}

/**
 * How far a shader's compilation has come. Variants and a driver's own shaders share a name and a hash, so only their
 * contents show where one ends and the next begins: the next undoes work that earlier passes did.
 */
export class Lineage {
  private text: string;
  /** Of `text`, once there is another to compare it with. */
  private traits: Traits | undefined;
  private steps = 0;
  private readonly removedAt = new Map<string, number>();
  private readonly addedAt = new Map<string, number>();
  private readonly revived = new Set<string>();
  readonly firstPass: string | undefined;
  private readonly passes = new Set<string | undefined>();
  private readonly contexts = new Set<string>();

  constructor(first: Dump) {
    this.text = first.text;
    this.firstPass = first.passes.at(-1);
    this.notePass(first);
  }

  /** Takes `dump` as the next state and returns true, unless it looks like a fresh start. */
  advance(dump: Dump): boolean {
    if (dump.text === this.text) {
      this.steps++;
      this.notePass(dump);
      return true;
    }
    const next = traitsOf(dump.text);
    const { milestones, operations } = (this.traits ??= traitsOf(this.text));
    if (milestones.some((milestone) => !next.milestones.includes(milestone))) return false;
    const added = [...next.operations].filter((operation) => !operations.has(operation));
    const removed = [...operations].filter((operation) => !next.operations.has(operation));
    const revived = added.filter(
      (operation) =>
        this.removedAt.has(operation) && !this.isScaffolding(operation, dump) && !this.isUnlowered(operation, dump),
    );
    if (revived.length > 0 && this.startsOver(dump, revived, removed)) return false;

    this.steps++;
    for (const operation of added) this.addedAt.set(detached(operation), this.steps);
    for (const operation of removed) this.removedAt.set(detached(operation), this.steps);
    for (const operation of revived) this.revived.add(detached(operation));
    this.notePass(dump);
    [this.text, this.traits] = [dump.text, next];
    return true;
  }

  /** A driver's pass may keep values in local variables of its own, which says nothing of those lowered before. */
  private isScaffolding(operation: string, dump: Dump): boolean {
    if (!DEREF_ACCESS.test(operation) || !this.isNewPass(dump)) return false;
    return LOCAL_DEREF.test(dump.text) && !GLOBAL_DEREF.test(dump.text);
  }

  /** Interpolation goes back to variables together with the rest of I/O. */
  private isUnlowered(operation: string, dump: Dump): boolean {
    const isUndone = this.text.includes(IO_LOWERED) && !dump.text.includes(IO_LOWERED);
    return operation.startsWith("@interp_deref_") && isUndone && this.isNewPass(dump);
  }

  private isNewPass({ labelled, hash, passes }: Dump): boolean {
    return labelled && hash !== undefined && !this.passes.has(passes.at(-1));
  }

  /** One pass may undo another, as when I/O goes back to variables; it does not undo many, nor do so twice. */
  private startsOver(dump: Dump, revived: string[], removed: string[]): boolean {
    const pass = dump.passes.at(-1);
    if (dump.hash === undefined && pass === this.firstPass) return true;

    const undone = new Set(revived.map((operation) => this.removedAt.get(operation)));
    const intrinsics = revived.filter((operation) => operation.startsWith("@"));
    // Variants are made of linked shaders, and those have a name.
    if (dump.name === undefined) return intrinsics.length > (this.isNewPass(dump) ? 1 : 0) && undone.size >= 3;
    if (removed.includes("@decl_reg") && this.addedAt.has("@decl_reg")) return true;
    // Optimisation loops bring back ALU operations all the time.
    if (intrinsics.length === 0) return undone.size >= 4;
    if (undone.size >= 3 || this.contexts.has(contextOf(dump))) return true;
    if (intrinsics.every((operation) => this.revived.has(operation))) return true;

    const revivesSeveral = undone.size >= 2;
    for (const operation of removed) if (this.addedAt.has(operation)) undone.add(this.addedAt.get(operation));
    return revivesSeveral && undone.size >= 3 && this.passes.has(pass);
  }

  private notePass(dump: Dump): void {
    this.passes.add(dump.passes.at(-1));
    if (dump.passes.length >= CONTEXT) this.contexts.add(contextOf(dump));
  }
}

function contextOf({ passes }: Dump): string {
  return passes.slice(-CONTEXT).join(" ");
}
