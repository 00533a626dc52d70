/**
 * Counts, for each family, how many of a Mesa's intrinsics have a model.
 *
 *   npm run count:intrinsics -- MESA_SOURCE_TREE [--list]
 */
import { flagsOfCheckout } from "../../src/sources/intrinsic-flags.js";
import { intrinsicOp } from "../../src/targets/index.js";

/** Mesa marks a vendor's intrinsics by a word of the name. The first family that fits is taken. */
const FAMILIES: [name: string, pattern: RegExp][] = [
  ["AMD", /_amd(_|$)/],
  ["Intel", /_intel(_|$)/],
  ["Panfrost", /_pan(_|$)/],
  ["DXIL", /_dxil(_|$)/],
  ["other vendors", /_(agx|ir3|nv|nak|v3d|vc4|pco|r600|kk|poly|zink|etna|lvp|llvmpipe|lima|apple)(_|$)/],
  ["ray tracing and cooperative matrices", /^(rq_|cmat_)|(^|_)(ray|rt|callable|intersection|shader_record)(_|$)/],
  ["common and Vulkan", /./],
];

const [tree, option] = process.argv.slice(2);
const flags = tree && (await flagsOfCheckout(tree, console.error));
if (!flags) {
  console.error("usage: npm run count:intrinsics -- MESA_SOURCE_TREE [--list]");
  process.exit(2);
}

const familyOf = (name: string) => FAMILIES.find(([, pattern]) => pattern.test(name))![0];
const isModelled = (name: string) => (intrinsicOp(name)?.meaning.action ?? "opaque") !== "opaque";

console.log("| family | intrinsics | modelled | share |\n|---|---|---|---|");
for (const [family] of FAMILIES) {
  const names = Object.keys(flags).filter((name) => familyOf(name) === family);
  const modelled = names.filter(isModelled).length;
  const share = names.length ? `${Math.floor((100 * modelled) / names.length)}%` : "";
  console.log(`| ${family} | ${names.length} | ${modelled} | ${share} |`);
  if (option === "--list") console.error(`opaque: ${names.filter((name) => !isModelled(name)).join(" ")}`);
}
