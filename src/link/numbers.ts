/** Gives uniform, texture and image variables the numbers by which a lowered shader reaches them. */
import { holdsStruct, sizeOf } from "../lower/memory/layout.js";
import { isBareSampler } from "../nir/decode/surfaces.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import { withoutArrays } from "../nir/tree/glsl-type.js";
import type { Sides } from "./slots.js";

interface Claim {
  variable: DecodedVariable;
  kind: string;
  number: number;
  /** The least number above those that it takes. */
  end: number;
}

/** GL has several names for one piece of its state, and stores it once. */
const isState = ({ baseName }: DecodedVariable): boolean => /^(gl_|state\.)/.test(baseName);

/** The fewest numbers that a variable takes. */
function extentOf({ type, handle }: DecodedVariable, uniformUnit: number): number {
  if (handle) return sizeOf(type, "packed") / 4;
  if (uniformUnit === 16) return sizeOf(type, "slots") / 16;
  const element = withoutArrays(type);
  const share = element.kind === "numeric" && element.bits > 1 ? Math.min(element.bits / 32, 1) : 1;
  return (share * sizeOf(type, "packed")) / uniformUnit;
}

function clash(a: Claim, b: Claim): boolean {
  if (a.kind !== b.kind || a.end <= b.number || b.end <= a.number) return false;
  const both = [a.variable, b.variable];
  const isApart = ({ type, isBindless }: DecodedVariable): boolean => isBindless || isBareSampler(type);
  // A combined sampler is split into namesakes.
  return a.variable.baseName !== b.variable.baseName && !both.every(isState) && !both.some(isApart);
}

function overlapIn(claims: Claim[]): string | undefined {
  for (const first of claims) {
    const second = claims.find((each) => clash(first, each));
    if (second)
      return `the ${first.kind}s ${first.variable.baseName} and ${second.variable.baseName} are declared in one place`;
  }
  return undefined;
}

export interface BoundNumbers {
  numbers: Map<string, number>;
  /** Two variables that the other shader puts in one place, so that their numbers no longer tell them apart. */
  overlap: string | undefined;
}

/** A variable has a number where one of the shaders reaches that kind of resource by number. */
export function bindNumbers({ own, other }: Sides, uniformUnit: number): BoundNumbers {
  const numbers = new Map<string, number>();
  const borrowed: Claim[] = [];
  for (const variable of own.shader.variables) {
    const { mode, name, handle } = variable;
    const kind = handle?.kind ?? "uniform";
    if ((mode !== "uniform" && mode !== "image") || kind === "counter" || !own.used.has(name)) continue;
    // A shader that has both forms of uniform has just gained this variable, and has not placed it yet.
    if (kind === "uniform" && (own.numbered.has(kind) || holdsStruct(variable))) continue;
    const twin = other.numbered.has(kind) && own.namesake(variable) ? other.namesake(variable) : undefined;
    const number = (own.numbered.has(kind) ? variable : twin)?.[kind === "texture" ? "binding" : "driverLocation"];
    if (number === undefined) continue;
    numbers.set(name, number);
    if (!own.numbered.has(kind)) borrowed.push({ variable, kind, number, end: number + extentOf(twin!, uniformUnit) });
  }
  return { numbers, overlap: overlapIn(borrowed) };
}
