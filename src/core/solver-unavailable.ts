/** Going on without the solver would quietly turn some `differs` into `tested`. */
export class SolverUnavailable extends Error {
  constructor(cause: string) {
    super(
      `the solver cannot start (${cause}). It reserves over 10 GB of address space: raise ulimit -v, or give --no-solver`,
    );
  }
}
