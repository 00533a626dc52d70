import { fileURLToPath } from "node:url";
import type { SimpleGit } from "simple-git";
import { renameOperations } from "../../nir/edit/rewrite.js";
import type { Shader } from "../../nir/tree/types.js";
import type { Step } from "../../series/series.js";
import { INTRINSICS } from "../intrinsic-flags.js";
import { changesIn } from "../modelled/import/patch.js";
import { renamesIn } from "../modelled/import/renames.js";
import { KNOWN_OPERATIONS } from "../modelled/operations.js";
import { transformLoader } from "../modelled/index.js";
import type { Options, Transform } from "../modelled/transform.js";
import type { History } from "./repository.js";

/** When one of these left the table, its plain namesake changed meaning. The bundled series has the migrations. */
const REDEFINED = { workgroup_id_zero_base: "lift-workgroup-id", global_invocation_id_zero_base: "lift-global-id" };
const BUNDLED = new URL("../../../series/upstream/transforms/compute-ids/", import.meta.url);

/** For each commit after the base, the migrations that its change to the table of intrinsics calls for. */
export async function detectMigrations(git: SimpleGit, history: History): Promise<Transform[][]> {
  const [base, ...commits] = history;
  const range = `${base.hash}..${commits.at(-1)!.hash}`;
  const touching = await git.raw(["rev-list", "--first-parent", range, "--", `:(top)${INTRINSICS}`]);
  const loader = transformLoader();
  const migrations: Transform[][] = commits.map(() => []);

  for (const [index, { hash }] of commits.entries()) {
    if (!touching.includes(hash)) continue;
    const files = changesIn((await git.raw(["diff-tree", "--patch", history[index].hash, hash])).split("\n"));
    const table = files.find(({ path }) => path === INTRINSICS);
    for (const [name, file] of Object.entries(REDEFINED)) {
      const isIn = (lines: string[] = []): boolean => lines.some((line) => /^\w+\(["'](\w+)/.exec(line)?.[1] === name);
      if (!isIn(table?.removed) || isIn(table?.added)) continue;
      migrations[index].push(await loader.load(fileURLToPath(new URL(`${file}.ts`, BUNDLED))));
    }
    migrations[index].push(...renaming(renamesIn(files)?.names ?? {}));
  }
  return migrations;
}

/** A rename between two operations that the checker knows is left for it to judge: migrating would hide a wrong one. */
export function renaming(names: Record<string, string>): Transform[] {
  const unknown = Object.entries(names).filter((pair) => !pair.every((name) => KNOWN_OPERATIONS.has(name)));
  return unknown.length > 0 ? [(shader) => renameOperations(shader, Object.fromEntries(unknown))] : [];
}

export function migrationOf(transforms: Transform[], options: Options): Step["migrate"] {
  if (transforms.length === 0) return undefined;
  return (shader) =>
    transforms.reduce((lifted, transform) => {
      const result: unknown = transform(lifted, options);
      if (!(result instanceof Promise)) return typeof result === "object" && result ? (result as Shader) : lifted;
      result.catch(() => {});
      throw new Error("a transform cannot be async");
    }, structuredClone(shader));
}
