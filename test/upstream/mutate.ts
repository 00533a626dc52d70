import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import { loadModelledSeries } from "../../src/index.js";

export const UPSTREAM = fileURLToPath(new URL("../../series/upstream", import.meta.url));

/** The series file, to be edited and written to a folder that lasts for this test. */
function copyOfUpstream() {
  const folder = mkdtempSync(join(tmpdir(), "nirvet-upstream-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const text = readFileSync(join(UPSTREAM, "series.yaml"), "utf8");
  return { folder, spec: parse(text.replaceAll(" transforms/", ` ${UPSTREAM}/transforms/`)) };
}

/** The upstream series over one other shader, such as `amd/x.comp`. Only the commit `fixedBy` declares a change. */
export async function upstreamOn(id: string, dump: string, fixedBy?: string) {
  const { folder, spec } = copyOfUpstream();
  const [, name] = id.split("/");
  writeFileSync(join(folder, `${name}.nir`), dump);
  for (const target of Object.values(spec.targets)) target.shaders = [`${name}.nir`];
  for (const commit of spec.commits) {
    commit.declares = fixedBy && commit.subject.includes(fixedBy) ? { ...commit.declares, fixes: [id] } : "preserves";
  }
  writeFileSync(join(folder, "series.yaml"), stringify({ ...spec, corpus: folder }));
  return loadModelledSeries(folder);
}

export interface Mutation {
  /** Part of the commit's subject. */
  commit: string;
  /** The shader that shows the mistake. To save time, it is the only one compiled. */
  witness: string;
  /** The transform to edit. Without one, the commit's own entry in series.yaml is edited. */
  file?: string;
  edits: [from: string, to: string][];
  /** Further stages that the wrong commit moves to the edited transforms. */
  stages?: Record<string, string>;
}

/**
 * The upstream series with one commit implemented wrongly. The edited transforms are a copy that only that commit's
 * stages use, so earlier revisions and the migration stay right. With `asRegression`, the right implementation is there
 * from the start and the commit replaces it, which gives bisect something to find when the mistake is to change nothing.
 */
export async function mutate({ commit, witness, file, edits, stages = {} }: Mutation, { asRegression = false } = {}) {
  const { folder, spec } = copyOfUpstream();
  const edit = (text: string) =>
    edits.reduce((result, [from, to]) => {
      expect(result).toContain(from);
      return result.replace(from, to);
    }, text);

  const entry = spec.commits.find(({ subject }) => subject.includes(commit));
  for (const target of Object.values(spec.targets)) target.shaders = [`${witness.replace(/^.*?\//, "")}.nir`];
  for (const other of spec.commits) {
    const kind = other.declares.fixes ? "fixes" : "changes";
    other.declares = other.declares[kind]?.includes(witness) ? { ...other.declares, [kind]: [witness] } : "preserves";
  }
  if (asRegression) {
    Object.assign(spec.stages, entry.stages);
    entry.declares = "preserves";
  }
  cpSync(join(UPSTREAM, "transforms"), folder, { recursive: true });
  if (file) writeFileSync(join(folder, file), edit(readFileSync(join(folder, file), "utf8")));
  const own = JSON.stringify(entry.stages);
  entry.stages = { ...JSON.parse(file ? own.replaceAll(`${UPSTREAM}/transforms`, folder) : edit(own)), ...stages };
  writeFileSync(join(folder, "series.yaml"), stringify({ ...spec, corpus: join(UPSTREAM, "shaders") }));
  return { series: await loadModelledSeries(folder), subject: entry.subject as string };
}
