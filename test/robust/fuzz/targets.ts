import assert from "node:assert";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { canonicalText } from "../../../src/nir/diff/canonical.js";
import { followDumps } from "../../../src/nir/logs/follow.js";
import { LogSplitter, splitLog } from "../../../src/nir/logs/log.js";
import { parseShader } from "../../../src/nir/syntax/parse.js";
import { printShader } from "../../../src/nir/syntax/print.js";
import { InputError } from "../../../src/nir/tree/input-error.js";
import { readMailbox } from "../../../src/sources/git/mailbox.js";
import { entryFor, formatEntries } from "../../../src/sources/modelled/import/entries.js";
import { patchesIn } from "../../../src/sources/modelled/import/read-text.js";
import { loadModelledSeries } from "../../../src/sources/modelled/index.js";
import { validate } from "../../../src/targets/index.js";
import type { Random } from "./mutate.js";

export interface Target {
  seeds: string[];
  /** Anything it throws but an InputError is a crash. */
  read(text: string, random: Random): Promise<void> | void;
}

const at = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const textsUnder = (folder: string, ending: string) =>
  readdirSync(at(folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => readFileSync(path.join(at(folder), name), "utf8"));

function nir(): Target {
  const dialects = textsUnder("../../text/dialects", ".txt");
  const shaders = textsUnder("../../../series/upstream/shaders", ".nir");
  const log = dialects.map((dump) => `${dump}nir_opt_dce\nnir_opt_cse\n${dump}PIGLIT: {}\n`);
  const quoted = log.map((text) => text.replace(/^/gm, "> "));
  const stamped = log.map((text) => text.replace(/^/gm, "12-25 10:00:00.123  4242  4250 I MESA    : "));
  return {
    seeds: [...shaders, ...Array.from({ length: 4 }, () => [...dialects, ...log, ...quoted, ...stamped]).flat()],
    read(text, random) {
      const dumps = splitLog(text);
      const [splitter, cut] = [new LogSplitter(), random(text.length)];
      const inPieces = [...splitter.push(text.slice(0, cut)), ...splitter.push(text.slice(cut)), ...splitter.end()];
      assert.deepStrictEqual(inPieces, dumps, "the dumps depend on where the chunks end");
      followDumps(dumps);
      for (const source of dumps.length > 0 ? dumps.map((dump) => dump.text) : [text]) {
        const shader = parseShader(source);
        validate(shader);
        canonicalText(shader);
        printShader(shader);
      }
    },
  };
}

function series(scratch: string): Target {
  const file = path.join(scratch, "series.yaml");
  cpSync(at("../../../series/starter/shaders"), path.join(scratch, "shaders"), { recursive: true });
  return {
    seeds: textsUnder("seeds", ".yaml"),
    async read(text) {
      writeFileSync(file, text);
      const loaded = await loadModelledSeries(file);
      await loaded.revision(loaded.steps.length);
    },
  };
}

function mail(scratch: string): Target {
  const file = path.join(scratch, "series.mbox");
  return {
    seeds: textsUnder("seeds", ".txt"),
    async read(text) {
      const entries = (await patchesIn(text)).map(entryFor);
      const written = parse(formatEntries(entries)) ?? [];
      assert.strictEqual(written.length, entries.length, "the entries do not read back");
      writeFileSync(file, text);
      await readMailbox(file);
    },
  };
}

export const TARGETS: Record<string, (scratch: string) => Target> = { nir, series, mail };

/** Whether the text was accepted, refused with a message, or crashed its reader. */
export async function attempt(target: Target, text: string, random: Random): Promise<"read" | "refused" | Error> {
  try {
    await target.read(text, random);
    return "read";
  } catch (error) {
    return error instanceof InputError ? "refused" : (error as Error);
  }
}
