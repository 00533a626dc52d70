import type { InputError } from "../../nir/tree/input-error.js";
import type { Declaration } from "../../series/series.js";
import type { Options, Transform } from "../modelled/transform.js";
import type { GitSettings } from "./settings.js";

/** Which commits to replay, and how. */
export interface Plan {
  name?: string;
  commits: { range: string } | { patches: string } | { before: string; after: string };
  settings: GitSettings;
  snapshotFolder?: string;
  /** The driver's compiler options, which its NIR does not show. */
  options?: Options;
  notes?: Note[];
  /** Whether to measure which changed lines run. */
  measures?: boolean;
  /** Otherwise a file that already fails at the base is left out of the revisions. */
  showsEveryFailure?: boolean;
}

/** What a series.yaml says of one commit. It goes by subject, which survives a rebase. */
export interface Note {
  subject: string;
  /** Replaces the migrations that would be detected. */
  migration?: Transform[];
  declares?: Declaration;
  error(problem: string): InputError;
}
