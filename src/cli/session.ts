import { readFileSync } from "node:fs";
import { isSuspectedHang } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import { jsonPieces } from "../report/json.js";
import { plain, styleOf, type Style } from "../report/style.js";
import type { Judge } from "../series/judge.js";
import { openPool } from "../series/pool.js";
import { judgingOnce } from "../series/repeats.js";
import type { Finding } from "../series/result.js";
import { isNarrowed, unmatched } from "../series/selection.js";
import type { CheckingOptions, CommonOptions } from "./options.js";

export interface Io {
  stdout(text: string): void;
  stderr(text: string): void;
  /** Whether standard output is one. */
  isTerminal: boolean;
  env: Record<string, string | undefined>;
}

export const EXIT = { preserved: 0, changed: 1, badInput: 2, undecided: 125 } as const;

/** What a command found, in both forms. */
export interface Answer {
  json: { results: unknown[]; [more: string]: unknown };
  text(style: Style): string;
  changed: boolean;
  /** Everything that was not decided. */
  undecided: Partial<Finding>[];
  /** The user asked that every commit be exercised, and one was not. */
  lacksExercise?: boolean;
  /** No result had two sides, so there is nothing for `--allow-unknown` to pass. */
  comparedNothing?: boolean;
  /** Reports that could not be written. */
  problems?: string[];
}

/** Prints a command's answer, and makes it the run's. */
export type Deliver = (command: string, options: CommonOptions, answer: Answer) => void;

/** Prints the answer, and returns the exit status. */
export function present(io: Io, command: string, options: CommonOptions, answer: Answer): number {
  const colour = io.isTerminal && !io.env.NO_COLOR && io.env.TERM !== "dumb";
  const idle = unmatched(options).map((entry) => `nothing matches --${entry}`);
  if (options.json) for (const piece of jsonPieces(command, answer.json)) io.stdout(piece);
  // A summary of only a part of what was asked for would read as a pass.
  else if (idle.length === 0 || answer.changed) io.stdout(answer.text(styleOf({ colour, all: options.all })));

  const reasons = (gap: Finding["gap"]): string[] => [
    ...new Set(answer.undecided.filter((finding) => finding.gap === gap).map(({ reason }) => reason!)),
  ];
  const [badInput, crashed] = [[...(answer.problems ?? []), ...idle, ...reasons("malformed")], reasons("crashed")];
  for (const reason of [...badInput, ...crashed].slice(0, 10)) io.stderr(`nirvet: ${plain(reason)}\n`);

  if (answer.changed) return EXIT.changed;
  if (badInput.length > 0) return EXIT.badInput;
  const isExcused = options.allowUnknown && !answer.comparedNothing && !answer.undecided.some(isSuspectedHang);
  if (crashed.length > 0 || answer.lacksExercise || (answer.undecided.length > 0 && !isExcused)) return EXIT.undecided;
  return EXIT.preserved;
}

/** `isLarge` work goes to the workers at once, which spares this process compiling the checker too. */
export async function withJudge<T>(
  options: CheckingOptions,
  work: (judge: Judge) => Promise<T>,
  isLarge = false,
): Promise<T> {
  const { jobs, seed, solver } = options;
  const pool = openPool({ jobs, seed, solver, patience: isLarge ? 0 : undefined });
  try {
    return await work(judgingOnce(pool.judge));
  } finally {
    await pool.close();
  }
}

/** A run that looked at nothing must not pass for a clean one. */
export function nothingToDo(options: CommonOptions, otherwise: string): InputError {
  return new InputError(isNarrowed(options) ? "nothing matches the given --shader, --stage or --step" : otherwise);
}

export function version(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}
