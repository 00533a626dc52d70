/** One execution of one instruction. */
export interface TraceStep {
  /** As NIR, with the dump's own numbers. */
  text: string;
  /** In the file that the dump was read from. */
  line?: number;
  /** Such as `%5` and `0x80000000 (-2147483648)`. Constants, which the text shows, are left out. */
  operands: { name: string; value: string }[];
  result?: string;
}
