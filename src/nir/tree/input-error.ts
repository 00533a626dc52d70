/** Bad usage or bad input. The command line prints its message alone and exits 2. */
export class InputError extends Error {
  constructor(
    readonly problem: string,
    readonly file?: string,
    readonly line?: number,
  ) {
    const place = [file, line].filter((part) => part !== undefined).join(":");
    super(place ? `${file === undefined ? "line " : ""}${place}: ${problem}` : problem);
    this.name = "InputError";
  }
}
