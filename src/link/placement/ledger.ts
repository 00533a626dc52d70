import { describeStorage, type Ledger, type Storage } from "../../lower/placer.js";
import type { Term } from "../../nir/edit/terms.js";
import type { Shader, Stage } from "../../nir/tree/types.js";

const overlap = (a: Storage, b: Storage): boolean => a.first < b.first + b.bits && b.first < a.first + a.bits;

const MOST_LISTED = 3;

export class OneToOneLedger implements Ledger {
  /** The first thing that broke a rule. */
  conflict?: string;
  /** Terms of *before*, each with that of *after*. */
  readonly shared: [before: Term, after: Term][] = [];
  private readonly descriptions = new Map<string, string>();
  private readonly listed = new Set<string>();
  private readonly claims = new Map<string, Map<string, Storage>>();

  constructor(
    readonly stage: Stage,
    readonly header: Shader["info"],
  ) {}

  claim(value: string, storage: Storage): void {
    this.assume(value, describeStorage(storage));
    if (storage.first < 0) this.refuse(`after reads ${value} from before the start of ${storage.home}`);
    for (const detail of Object.entries(storage.details ?? {})) this.agree(...detail);
    const neighbours = this.claims.get(storage.home) ?? new Map<string, Storage>();
    for (const [other, theirs] of neighbours)
      if (other !== value && overlap(storage, theirs))
        this.refuse(`after reads both ${other} and ${value} from ${describeStorage(storage)}`);
    this.claims.set(storage.home, neighbours.set(value, storage));
  }

  assume(subject: string, description: string): void {
    this.agree(subject, description);
    this.listed.add(subject);
  }

  agree(subject: string, description: string): void {
    const known = this.descriptions.get(subject) ?? description;
    if (known !== description) this.refuse(`after takes ${subject} to be both ${known} and ${description}`);
    this.descriptions.set(subject, known);
  }

  refuse(reason: string): void {
    this.conflict ??= reason;
  }

  share(before: Term, after: Term): void {
    this.shared.push([before, after]);
  }

  /** What was learned, as a phrase that follows "taking". */
  summary(): string {
    const all = [...this.listed].map((subject) => `${subject} to be ${this.descriptions.get(subject)}`);
    const rest = all.length - MOST_LISTED;
    return all.slice(0, MOST_LISTED).join(", ") + (rest > 0 ? `, and ${rest} more to be where after reads them` : "");
  }
}
