import type { FileChange } from "./patch.js";

export interface Renaming {
  names: Record<string, string>;
  /** Whether the patch does nothing else, apart from comments in nir_intrinsics.py. */
  isAll: boolean;
}

interface Definition {
  name: string;
  /** The helper and its other arguments, without spaces. */
  signature: string;
}

/** The helpers of nir_intrinsics.py that define one intrinsic, and what each puts before its name. */
const PREFIXES = new Map([
  ["intrinsic", ""],
  ["barrier", ""],
  ["system_value", "load_"],
  ["load", "load_"],
  ["store", "store_"],
]);

/** Finds intrinsics that a patch removes from nir_intrinsics.py and adds again, alike but for the name. */
export function renamesIn(files: FileChange[]): Renaming | undefined {
  const table = files.find(({ path }) => /(^|\/)nir_intrinsics\.py$/.test(path));
  if (!table) return undefined;
  const others = files.filter((file) => file !== table);
  const [removed, added] = [table.removed, table.added].map(statementsOf);
  const [gone, fresh] = [removed, added].map((statements) => statements.flatMap(definitionOf));
  const only = (list: Definition[], other: Definition[]): Definition[] =>
    list.filter(({ name }) => !other.some((it) => it.name === name));

  // Many intrinsics share a signature, so where the patch touches users, one must be seen to change over.
  const fits = (from: Definition, to: Definition): boolean =>
    from.signature === to.signature && (others.length === 0 || others.some((it) => replaces(it, from.name, to.name)));
  const pairs = only(gone, fresh).flatMap((from) =>
    only(fresh, gone)
      .filter((to) => fits(from, to))
      .map((to) => [from.name, to.name]),
  );
  const unique = pairs.filter(([from, to]) => pairs.filter((it) => it[0] === from || it[1] === to).length === 1);
  if (unique.length === 0) return undefined;

  const names = Object.fromEntries(unique);
  const spell = (list: Definition[], rename: Record<string, string>): string =>
    String(list.map(({ name, signature }) => `${rename[name] ?? name} ${signature}`).sort());
  const isAll =
    gone.length === removed.length &&
    fresh.length === added.length &&
    spell(gone, names) === spell(fresh, {}) &&
    others.every(
      (file) =>
        file.added.length > 0 && squeezed(file.removed.map((it) => renamed(it, names))) === squeezed(file.added),
    );
  return { names, isAll };
}

/** Python statements, each on one line, without comments or spaces. */
function statementsOf(lines: string[]): string[] {
  const statements: string[] = [];
  let depth = 0;
  for (const line of lines.map((it) => it.replace(/#.*|\s/g, "")).filter(Boolean)) {
    statements.push((depth > 0 ? statements.pop() : "") + line);
    depth = Math.max(0, depth + line.split("(").length - line.split(")").length);
  }
  return statements;
}

function definitionOf(statement: string): Definition[] {
  const [, helper, name, rest] = /^(\w+)\(["'](\w+)["'](.*)$/.exec(statement) ?? [];
  return PREFIXES.has(helper) ? [{ name: PREFIXES.get(helper) + name, signature: helper + rest }] : [];
}

function renamed(line: string, names: Record<string, string>): string {
  return line.replace(/\b(nir_intrinsic_|nir_build_|nir_)?(\w+)/g, (word, prefix: string | undefined, name: string) =>
    Object.hasOwn(names, name) ? (prefix ?? "") + names[name] : word,
  );
}

function replaces({ removed, added }: FileChange, from: string, to: string): boolean {
  const changed = removed.filter((line) => renamed(line, { [from]: to }) !== line);
  return changed.some((line) => squeezed(added).includes(squeezed([renamed(line, { [from]: to })])));
}

function squeezed(lines: string[]): string {
  return lines.join("").replace(/\s/g, "");
}
