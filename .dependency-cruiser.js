// The layout of src/, as docs/architecture.md describes it. `npm run lint` checks it.

/** Each folder may import only those before it. */
const LAYERS = [
  ...["tree", "spec", "dialects", "syntax", "logs", "diff", "edit", "validate", "decode"].map((part) => `nir/${part}`),
  ...["core", "lower", "targets", "link", "execute", "prove", "search", "explain", "check", "reduce"],
  ...["series", "sources", "report", "cli"],
];

const upwardOnly = LAYERS.slice(0, -1).map((layer, i) => ({
  name: `${layer.replace("/", "-")}-imports-upward`,
  severity: "error",
  from: { path: `^src/${layer}/` },
  to: { path: `^src/(${LAYERS.slice(i + 1).join("|")})/` },
}));

export default {
  forbidden: [...upwardOnly, { name: "no-cycles", severity: "error", from: {}, to: { circular: true } }],
  options: {
    includeOnly: "^src/",
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
