/**
 * Proves a pipeline stage by stage. An input is an unknown that is named by the term which the producer computes for it,
 * so two inputs are equal where those terms are, whichever slots carry them.
 */
import type { Code, Pair } from "../core/program.js";
import { keyOfResource, type Space } from "../core/resources.js";
import { backColourOf, isTextureCoordinate, sourceOf, type Source } from "../link/wiring.js";
import type { Stage } from "../nir/tree/types.js";
import { analyse, type Analysis } from "./analyse.js";
import { anyAddress } from "./symbolic/induction.js";
import type { Feed } from "./symbolic/subject.js";
import type { State, Trace } from "./symbolic/trace.js";
import { definite, nothing, type Value } from "./symbolic/value.js";
import { cone, GiveUp, Graph, isConstant, type Term } from "./terms/graph.js";

/** A stage lowered in both ways of `Wiring.keeps`. The last has no varyings. */
export interface WiredCode {
  effects: Pair<Code>;
  varyings?: Pair<Code>;
}

function isOrdinaryFloat(bits: number): boolean {
  const exponent = (bits >>> 23) & 0xff;
  return bits === 0 || (exponent > 0 && exponent < 0xff);
}

const isConstants = ({ kind, family }: Space): boolean => kind === "input" && family === "constants";

/** Only GL's loose uniforms have names that hold in every stage. */
const isOfWholeProgram = ({ id }: Space): boolean =>
  id.kind === "variable" && id.role === "uniform" && id.name === id.declaredAs;

/** What one side of a stage hands on. */
class Handed {
  /** The states in which it completes a vertex. */
  private readonly vertices: State[];
  /** Tells under which conditions, and in which order, it does so. */
  private readonly occasions: string;

  constructor(
    private readonly g: Graph,
    private readonly trace: Trace,
    private readonly producer: Stage,
    private readonly consumer: Stage,
    private readonly side: keyof Pair,
    /** The values that all vertices share and *after*, which is evaluated first, interpolates. */
    private readonly interpolated: Set<Term>,
  ) {
    const emits = trace.effects.filter(({ what }) => what === "vertex 0");
    this.vertices = producer === "geometry" ? emits.map(({ state }) => state) : [trace.end];
    this.occasions = emits.map(({ state, clock }) => `${state.path.id} ${clock.id}`).join();
  }

  readonly feed: Feed = (space, at, width) => {
    const { g, producer } = this;
    const source = sourceOf(space.id, producer, this.consumer);
    if (!source) return undefined;
    if (width !== 32) throw new GiveUp("a varying that is not a word");
    // These write their outputs as effects, which their own proof has shown to be the same.
    if (producer === "tess_ctrl" || producer === "mesh") return undefined;

    const [keys, address] = [at.slice(0, -1), at[at.length - 1]];
    const values = this.valuesOf(keyOfResource(source.output), address);
    const back = backColourOf(source);
    if (back) values.push(...this.valuesOf(back, address));
    // The API's state may clamp a colour and replace a texture coordinate.
    const isPlain = !back && !isTextureCoordinate(source);
    if (isPlain && values.every(({ defined }) => defined === g.false)) return this.unwritten(source);

    const [{ bits }] = values;
    const isFixed = isConstant(address) && values.every((each) => each.bits === bits && each.defined === g.true);
    const isConvergent = isPlain && isFixed && this.readsOnly(bits, isConstants);
    if (isConvergent && source.axis) return definite(g, g.constant(0, 32));
    const arrivesUnchanged = isConvergent && this.arrivesUnchanged(bits, source);
    if (arrivesUnchanged && this.readsOnly(bits, isOfWholeProgram)) return definite(g, bits);
    const how = arrivesUnchanged
      ? ""
      : isConvergent
        ? "interpolated"
        : `${source.mode} ${source.axis} ${source.otherwise} ${this.occasions}`;
    const where = isPlain ? "" : source.role === "colour" ? "as a colour" : `at ${address.id}`;
    const name = `the ${producer} shader's ${values.map((each) => `${each.bits.id}/${each.defined.id}`)} ${how} ${where}`;
    const args = isConstant(address) ? keys : at;
    const isDefined = source.otherwise || values.every(({ defined }) => defined === g.true);
    return { bits: g.unknown(name, 32, args), defined: isDefined ? g.true : g.unknown(`${name} is defined`, 1, args) };
  };

  /** Interpolation may keep an infinity or an integer's bits. *Before* takes it to, unless *after* leaves that open. */
  private arrivesUnchanged(value: Term, { mode = "flat" }: Source): boolean {
    if (mode === "flat" || (isConstant(value) && isOrdinaryFloat(Number(value.value)))) return true;
    if (this.side === "after") this.interpolated.add(value);
    return !this.interpolated.has(value);
  }

  private unwritten({ otherwise }: Source): Value | undefined {
    if (otherwise === "supplied") return undefined;
    return otherwise ? definite(this.g, this.g.constant(0, 32)) : nothing(this.g, 32);
  }

  /** The consumer's address is no term of the producer's, so one that is computed stands for any. */
  private valuesOf(output: string, address: Term): Value[] {
    const { g, trace } = this;
    const area = trace.storage.areas.get(output);
    if (!area || this.vertices.length === 0) return [nothing(g, 32)];
    const at = isConstant(address) ? address : anyAddress(g);
    return this.vertices.map(({ contents }) => trace.storage.loadCell(contents, area, at));
  }

  private readsOnly(term: Term, isAllowed: (space: Space) => boolean): boolean {
    return cone([term]).every(({ op, name }) => {
      const load = op === "unknown" ? this.trace.loads.get(name) : undefined;
      return op !== "unknown" || (load !== undefined && isAllowed(load.space));
    });
  }
}

/** For each stage, the analysis of its effects on the inputs that it is fed. It stops where those are no longer known. */
export function analysePipeline(stages: WiredCode[]): Analysis[] {
  const graph = new Graph();
  const analyses: Analysis[] = [];
  let feeds: Record<keyof Pair, Feed> | undefined;
  let isFedRegrouped = false;
  for (const [i, { effects, varyings }] of stages.entries()) {
    const own = analyse(effects, { graph, feeds });
    analyses.push({ ...own, isRegrouped: own.isRegrouped || isFedRegrouped });
    const handed = varyings && analyse(varyings, { graph, feeds, handsOn: true });
    if (!handed?.proved) break;
    isFedRegrouped ||= handed.isRegrouped;
    const { traces } = handed.encoding!;
    const interpolated = new Set<Term>();
    const feed = (side: keyof Pair): Feed =>
      new Handed(graph, traces[side], effects.before.stage, stages[i + 1].effects.before.stage, side, interpolated)
        .feed;
    feeds = { before: feed("before"), after: feed("after") };
  }
  return analyses;
}
