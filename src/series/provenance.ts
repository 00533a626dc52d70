/** What went wrong in building a commit or in capturing its NIR. */
export interface Cause {
  kind: "build" | "crash" | "timeout" | "no-nir" | "unstable" | "wrong-mesa";
  /** The file that holds the command's output. */
  log?: string;
}

export interface Origin {
  file: string;
  line: number;
}
