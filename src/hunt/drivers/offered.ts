import { InputError } from "../../nir/tree/input-error.js";
import { ALL_FEATURES, type Feature } from "../program/features.js";
import { assign, COLOUR, construct, literal, operation, variable } from "../program/tree.js";
import type { Expression, Program, Stage } from "../program/tree.js";
import { BOOL, INT, vector } from "../program/types.js";
import { testOf } from "../shader-test.js";
import type { Driver } from "./driver.js";

const stage = (kind: Stage["kind"]): Stage => ({ kind, outputs: [], routines: [], body: [] });

function drawing(value: Expression, ...between: Stage[]): Program {
  const body = [assign(COLOUR, construct(COLOUR.type, value))];
  const stages = [stage("vertex"), ...between, { ...stage("fragment"), outputs: [COLOUR], body }];
  return { stages, invocations: 1, uniforms: [], buffer: [], shared: [] };
}

const PLAINEST = drawing(literal(INT, 0));

/** The least program that needs each. */
const SAMPLES: Record<Feature, Program> = {
  compute: { ...PLAINEST, stages: [stage("compute")] },
  buffers: { ...PLAINEST, buffer: [variable("m", INT)] },
  geometry: drawing(literal(INT, 0), stage("geometry")),
  textures: drawing(operation("fetch", vector("int", 4), literal(vector("int", 2), 0))),
  bitfields: drawing(operation("bitCount", INT, literal(INT, 0))),
  int64: drawing(literal(vector("int64_t"), 0)),
  int16: drawing(literal(vector("int16_t"), 0)),
  int8: drawing(literal(vector("int8_t"), 0)),
  votes: drawing(operation("voteAny", BOOL, literal(BOOL, 0))),
  subgroups: drawing(operation("elect", BOOL)),
};

/** Tries each feature on the driver. */
export async function offeredFeatures(driver: Driver): Promise<Set<Feature>> {
  const [plainest] = await driver.run([testOf(PLAINEST, [{}])], { pace: "patient" });
  if (plainest.kind !== "passed")
    throw new InputError(
      `this build fails the plainest shader: ${"message" in plainest ? plainest.message : "it hangs"}`,
    );
  const offered = new Set<Feature>();
  for (const feature of ALL_FEATURES) {
    const [fate] = await driver.run([testOf(SAMPLES[feature], [{}])], { pace: "patient" });
    if (fate.kind !== "refused") offered.add(feature);
  }
  return offered;
}
