import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import type { Shader, Stage } from "../nir/tree/types.js";
import type { Assumptions } from "../core/assumptions.js";
import type { RuleOptions } from "../rules/check.js";
import type { RuleResult } from "../rules/result.js";
import type { Exercise } from "./exercise.js";
import type { Judge, Pair } from "./judge.js";
import type { Cause, Origin } from "./provenance.js";
import type { Finding } from "./result.js";

export type { Cause, Origin };

/** An ordered list of steps, with a revision before the first and after each. Replay and bisect know nothing else. */
export interface Series {
  name: string;
  steps: Step[];
  /** Revision 0 comes before the first step, and revision `n` after `steps[n - 1]`. */
  revision(index: number): Promise<Revision>;
  /** For a later window of a long log: its first step. No revision can be asked for that comes before that step's two. */
  resumesAt?: number;
  /** Where `--update` records, unless the user says otherwise. */
  snapshotFolder?: string;
  /** The corpus files that gave no NIR in the first revision asked for. Revisions leave them out until they do. */
  failingAtBase?(): FailingFile[];
  /** For real commits, once the revisions on both sides of step `index` have been asked for in order. */
  exercise?(index: number): Promise<Exercise>;
  /** For real commits: checks the algebraic rules that step `index` adds or changes. */
  checkRules?(index: number, options: RuleOptions): Promise<RuleResult[]>;
}

export interface FailingFile {
  file: string;
  reason: string;
  cause: Cause;
}

/** Something that the user gave, and that no result covers. */
export interface NotCompared extends Partial<Origin> {
  file: string;
  reason: string;
}

/** Series that come a few at a time. Each lot is done with before the next is asked for. */
export type Windows = Iterable<Series[]> | AsyncIterable<Series[]>;

export interface Step {
  /** The pass's name or the commit's subject. */
  name: string;
  commit?: string;
  /** Absent when the source declares nothing, so that any change is unexpected. */
  declares?: Declaration;
  /** Lifts NIR from before this step into its vocabulary, and returns a new shader. */
  migrate?(shader: Shader, id: string): Shader;
  /** Set when the step cannot be judged at all; every shader is then `unknown` for this reason. */
  unmodelled?: string;
  /** Linking, which prints nothing, may have happened during this step of a pass log. */
  mayLink?: boolean;
  /** Its two sides in a pass log may be of different shaders, so a difference between them shows nothing. */
  isDoubtful?: boolean;
}

/** `shaders` holds ids. A declaration never influences a verdict. */
export type Declaration = { kind: "preserves" } | { kind: "changes" | "fixes"; shaders: string[]; reason: string };

export interface Revision {
  /** By an id that is the same in every revision, such as `amd/resolve.frag`. */
  shaders: Map<string, Compiled | Failed>;
  /** Set when the whole revision has no NIR, as after a broken build. A shader not listed has then failed for this reason. */
  failure?: string;
  cause?: Cause;
  /** The shaders of files that failed at the base, and first compile here. They have nothing to be compared with. */
  mended?: Set<string>;
}

export interface Compiled {
  kind: "compiled";
  stage: Stage;
  /** Equal texts mean equal shaders, which spares parsing them. */
  text: string;
  shader(): Shader;
  /** No other comparison reads the text, so it is parsed even against an equal one, in case it is malformed. */
  mustParse?: boolean;
  /** The unlowered source in this revision's vocabulary, which a fix is judged against. */
  source?(): Shader;
  assume?: Assumptions;
  /** The flags of the Mesa that compiled it. */
  intrinsics?: IntrinsicFlags;
  /** Rules of its target that the shader breaks, such as an illegal opcode. */
  violations?: string[];
  /** Where `text` was read. Set it only if `shader()` just parses `text`: a worker then gets the text and parses it. */
  origin?: Origin;
  /** The stages of the program that it was linked in, itself included, by id and in pipeline order. */
  program?: ReadonlyMap<string, Compiled>;
  /** Whether it is the last stage of a program that any shader may follow. */
  isSeparable?: boolean;
  /** In a pass log: judges the step that made it, with the other stages if need be. Undefined for any other pair. */
  judgeStep?(judge: Judge, pair: Pair): Promise<Finding> | undefined;
  /** The passes that made it, where the source has a pass log. */
  passes?(): Promise<Series | undefined>;
  /** Those of every shader in the same log. */
  wholeLog?(): Promise<Series[]>;
}

/** The revision has no NIR for this shader: a transform threw, a build broke, a compiler crashed. */
export interface Failed {
  kind: "failed";
  stage?: Stage;
  reason: string;
  origin?: Origin;
  cause?: Cause;
  /** The compiler itself found the NIR invalid, which is a verdict and not a gap. */
  isInvalid?: true;
}
