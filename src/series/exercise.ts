import type { StepRef } from "./result.js";

/** Whether the shaders reached what a commit changed. It says how much the verdicts are worth, and changes none. */
export interface Exercise {
  state:
    /** A shader's NIR changed at some pass, or all its measured lines ran. */
    | "exercised"
    /** No NIR changed, and some changed lines ran while others did not, as when a new condition never holds. */
    | "partly-exercised"
    /** Its changed lines did not run, or are not in the build. */
    | "not-exercised"
    /** No NIR changed, and no changed line could be measured. */
    | "no-sign"
    /** It changes only comments and documents. */
    | "no-code"
    /** It or its parent gave no NIR. */
    | "not-run";
  reason: string;
  /** How many shaders both sides have, and how many of them changed at any pass. */
  shaders: number;
  changedShaders: number;
  /** `changedShaders` counts only those whose last dump changed. */
  lastDumpsOnly?: true;
  /** The files whose code changed. */
  files: FileExercise[];
}

export interface FileExercise {
  file: string;
  /** Changed lines that did and did not run, numbered as in the commit. Both are absent if it was not measured. */
  ran?: number[];
  missed?: number[];
  /** No object of the build is compiled from it. */
  isNotBuilt?: true;
}

export interface StepExercise extends Exercise {
  step: StepRef;
}

/** Whether the shaders missed it, wholly or in part. */
export function isUnexercised({ state }: Exercise): boolean {
  return state === "not-exercised" || state === "no-sign" || state === "partly-exercised";
}
