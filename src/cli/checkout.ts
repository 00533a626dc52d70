/** Logs and files do not say which Mesa printed them, so they are checked with the flags of the checkout at hand. */
import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import { plain } from "../report/style.js";
import type { Judge } from "../series/judge.js";
import { flagsOfCheckout } from "../sources/intrinsic-flags.js";
import type { GitOptions } from "./git-options.js";

export function notice(message: string): void {
  process.stderr.write(`nirvet: ${plain(message)}\n`);
}

/** By a command's options, so that its sources share one table and one notice. */
const asked = new WeakMap<GitOptions, Promise<IntrinsicFlags | undefined>>();

export function checkoutFlags(options: GitOptions): Promise<IntrinsicFlags | undefined> {
  if (!asked.has(options)) asked.set(options, flagsOfCheckout(options.repo, notice));
  return asked.get(options)!;
}

export async function withCheckoutFlags(judge: Judge, options: GitOptions): Promise<Judge> {
  const intrinsics = await checkoutFlags(options);
  return intrinsics ? (pair) => judge({ ...pair, intrinsics }) : judge;
}
