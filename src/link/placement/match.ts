/** Lines two functions up from their effects backwards, and finds where a lowering replaced one term by another. */
import { nameOfValue, type Descriptor, type Placer } from "../../lower/placer.js";
import { fieldOf } from "../../nir/edit/term-forms.js";
import { operationOf, type Term, type Terms } from "../../nir/edit/terms.js";
import { defOf, forEachNode } from "../../nir/tree/traverse.js";
import type { Instr, Intrinsic, Node, Shader, Tex, ValueId } from "../../nir/tree/types.js";
import { intrinsicOp } from "../../targets/index.js";
import { OneToOneLedger } from "./ledger.js";
import { namedResource, placeResource } from "./resources.js";

/** A source of *after* that holds a descriptor, and what *before* has in its place. */
export interface ResourceSite {
  source: number;
  before: Intrinsic | Tex;
  /** Of `before`'s source. */
  beforeSource: number;
}

const NO_INDICES: Intrinsic["indices"] = {};

/** The three forms of an image intrinsic are one operation. */
const commonName = (instr: Instr): string => operationOf(instr).replace(/^(image_deref|bindless_image)_/, "image_");

const commonRole = (role: string): string => role.replace(/_(deref|handle)$/, "");

const isEffect = (instr: Instr): boolean =>
  instr.kind === "intrinsic" && (!defOf(instr) || instr.name.includes("atomic"));

function nodesOf({ impl }: Terms): Node[] {
  const nodes: Node[] = [];
  forEachNode(impl.body, (node) => nodes.push(node));
  return nodes;
}

const isGivenValue = ({ op, operands }: Term): boolean =>
  operands.length === 0 && ["system value", "driver state"].includes(intrinsicOp(op)?.meaning.action ?? "");

export class Match {
  readonly ledger: OneToOneLedger;
  /** For a term of *before*, the one of *after* that stands for it. */
  readonly values = new Map<Term, Term>();
  /** By instruction of *after*. */
  readonly resources = new Map<Instr, ResourceSite[]>();
  private readonly pending: [Term, Term][] = [];
  private readonly seen = new Map<Term | Instr, Set<Term | Instr>>();

  constructor(
    private readonly before: Terms,
    private readonly after: Terms,
    private readonly shader: Shader,
    private readonly placer: Placer,
  ) {
    this.ledger = new OneToOneLedger(shader.stage, shader.info);
    const [older, newer] = [nodesOf(before), nodesOf(after)];
    if (older.length !== newer.length) return;
    older.forEach((node, i) => this.nodes(node, newer[i]));
    for (let next = 0, shared = 0; next < this.pending.length; next++) {
      this.terms(...this.pending[next]);
      while (shared < this.ledger.shared.length) this.pending.push(this.ledger.shared[shared++]);
    }
  }

  private isNew<Part extends Term | Instr>(was: Part, is: Part): boolean {
    const partners = this.seen.get(was) ?? new Set();
    if (partners.has(is)) return false;
    this.seen.set(was, partners.add(is));
    return true;
  }

  private vectors(was: readonly Term[], is: readonly Term[]): void {
    if (was.length === is.length) was.forEach((term, i) => this.pending.push([term, is[i]]));
  }

  private sources(was: ValueId, is: ValueId): void {
    this.vectors(this.before.of(was), this.after.of(is));
  }

  private nodes(was: Node, is: Node): void {
    if (was.kind === "if" && is.kind === "if") this.sources(was.condition, is.condition);
    if (was.kind !== "block" || is.kind !== "block") return;
    const newer = is.instrs.filter(isEffect);
    let next = 0;
    for (const effect of was.instrs.filter(isEffect)) {
      const at = newer.findIndex((other, i) => i >= next && commonName(other) === commonName(effect));
      if (at < 0) continue;
      this.instructions(effect, newer[at]);
      next = at + 1;
    }
  }

  private terms(was: Term, is: Term): void {
    if (!this.isNew(was, is)) return;
    if (commonName(was.instr) !== commonName(is.instr)) {
      if (was.def.bits === is.def.bits && !this.values.has(was) && this.place(was, is)) this.values.set(was, is);
    } else if (was.instr.kind === "alu" || was.instr.kind === "deref") {
      was.operands.forEach((operand, i) => this.vectors(operand, is.operands[i] ?? []));
    } else this.instructions(was.instr, is.instr);
  }

  private place(was: Term, is: Term): boolean {
    if (was.instr.kind !== "intrinsic" && was.instr.kind !== "tex") return false;
    const descriptor = this.placer.descriptorWith?.(was, is);
    if (descriptor) return this.placeResource(was.operands[0], was.op, "descriptor", descriptor);
    const verdict = this.placer.place?.(was, is, this.ledger);
    if (verdict !== undefined || !isGivenValue(was)) return verdict ?? false;
    const { word, first, bits } = fieldOf(is);
    const storage = this.placer.storageOf(word);
    if (storage) this.ledger.claim(nameOfValue(was), { home: storage.home, first: storage.first + first, bits });
    return storage !== undefined;
  }

  private instructions(was: Instr, is: Instr): void {
    if (!this.isNew(was, is)) return;
    if (was.kind === "phi" && is.kind === "phi") {
      for (const { block, value } of was.srcs) {
        const twin = is.srcs.find((src) => src.block === block);
        if (twin) this.sources(value, twin.value);
      }
    } else if (was.kind === "intrinsic" && is.kind === "intrinsic" && was.srcs.length === is.srcs.length) {
      const roles = intrinsicOp(was.name)?.roles;
      was.srcs.forEach((value, i) => {
        const mayBeResource = roles ? roles[i] === "index" || roles[i] === "deref" : i === 0;
        const site = { source: i, before: was, beforeSource: i };
        if (!mayBeResource || !this.resource(site, is, "descriptor", value, is.srcs[i]))
          this.sources(value, is.srcs[i]);
      });
    } else if (was.kind === "tex" && is.kind === "tex") {
      was.srcs.forEach(({ role, value }, i) => {
        const source = is.srcs.findIndex((src) => commonRole(src.role) === commonRole(role));
        if (source < 0) return;
        const site = { source, before: was, beforeSource: i };
        const kind = role === "texture_deref" ? "descriptor" : role === "sampler_deref" ? "sampler" : undefined;
        const twin = is.srcs[source].value;
        if (!kind || !this.resource(site, is, kind, value, twin)) this.sources(value, twin);
      });
    }
  }

  private placeResource(operand: readonly Term[], operation: string, kind: string, descriptor: Descriptor): boolean {
    const resource = namedResource(operand, operation, this.shader);
    const own = this.placer.descriptorKind?.(operation) ?? kind;
    return resource !== undefined && placeResource(resource, own, descriptor, this.ledger);
  }

  private resource(site: ResourceSite, user: Instr, kind: string, was: ValueId, is: ValueId): boolean {
    const descriptor = this.placer.descriptorOf?.(this.after.of(is));
    if (!descriptor || this.resources.get(user)?.some(({ source }) => source === site.source)) return false;
    if (!this.placeResource(this.before.of(was), operationOf(site.before), kind, descriptor)) return false;
    const { range_base: start, range } = site.before.kind === "intrinsic" ? site.before.indices : NO_INDICES;
    if (Number(range) < 2 ** 31 && Number(start) + Number(range) > (descriptor.bytes ?? Infinity))
      this.ledger.refuse(`after gives a buffer ${descriptor.bytes} bytes, and reads beyond them`);
    this.resources.set(user, [...(this.resources.get(user) ?? []), site]);
    return true;
  }
}
