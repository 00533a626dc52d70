// The layout of src/, as docs/architecture.md describes it. `npm run lint` checks it.

/** Each folder may import only those before it. */
const LAYERS = [
  ...["tree", "spec", "dialects", "syntax", "logs", "diff", "edit", "validate", "decode"].map((part) => `nir/${part}`),
  ...["core", "lower", "targets", "link", "execute", "prove", "search", "explain", "check", "reduce", "rules"],
  ...["series", "sources", "hunt", "report", "cli"],
];

/** A placer only serves link/placement, which supports no proof. A target's definition names it and never calls it. */
const PLACER = "^src/(lower|targets/\\w+)/placer\\.ts$";
const TARGET = "^src/(lower/target|targets/\\w+/index)\\.ts$";

/** The trusted base: the files whose mistakes can give a false `proved` or `identical`. */
const TRUSTED = [
  "^src/nir/(tree|spec|dialects|syntax|validate|decode)/",
  "^src/nir/(diff/canonical|edit/(terms|term-forms))\\.ts$",
  "^src/core/",
  "^src/lower/(?!placer\\.ts$)",
  "^src/targets/(?!\\w+/placer\\.ts$|amd/(arguments|outputs/restore-\\w+|overwrites|size-queries|storage|vertex-inputs)\\.ts$)",
  "^src/link/(?!(doubts|learned|hardware-interface)\\.ts$|placement/)",
  "^src/prove/(?!(solver/pins|unobservable|vacuous|idle-loops)\\.ts$)",
  "^src/check/(check|inquiry|entry-points|placed|pipeline|program)\\.ts$",
];

/** The policy is trusted, but it must call the heuristics, which decide every verdict short of a proof. */
const POLICY = "^src/check/";

/** The solver turns a model into inputs to try. They count only once the executor reproduces a difference. */
const SOLVER = "^src/prove/solver/(index|attempt)\\.ts$";
const CANDIDATES = "^src/prove/solver/pins\\.ts$";

const upwardOnly = LAYERS.slice(0, -1).map((layer, i) => ({
  name: `${layer.replace("/", "-")}-imports-upward`,
  from: { path: `^src/${layer}/` },
  to: { path: `^src/(${LAYERS.slice(i + 1).join("|")})/` },
}));

const trustedOnly = [
  { from: { path: TRUSTED, pathNot: [POLICY, SOLVER, TARGET] }, to: { pathNot: TRUSTED } },
  { from: { path: TARGET }, to: { pathNot: [...TRUSTED, PLACER] } },
  { from: { path: SOLVER }, to: { pathNot: [...TRUSTED, CANDIDATES], dependencyTypesNot: ["type-only"] } },
].map((rule) => ({ name: "trusted-imports-untrusted", ...rule }));

const noCycles = { name: "no-cycles", from: {}, to: { circular: true } };

export default {
  forbidden: [...upwardOnly, ...trustedOnly, noCycles].map((rule) => ({ severity: "error", ...rule })),
  options: {
    includeOnly: "^src/",
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
