import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { InputError } from "../nir/tree/input-error.js";
import { plain } from "../report/style.js";
import { messageOf } from "../series/judge.js";
import { examples } from "./options.js";
import type { Answer, Deliver } from "./session.js";

const STARTER = new URL("../../series/starter/", import.meta.url);
const FILES = ["series.yaml", "shaders/tile.frag.nir", "transforms/lower-isub.ts"];
const SCHEMA = "series.schema.json";

export function addInit(program: Command, deliver: Deliver): void {
  program
    .command("init")
    .summary("make a working series to start from")
    .description("Make a small working series to start from. No file is ever overwritten.")
    .argument("<folder>", "where to put it")
    .option("--json", "print one JSON document")
    .addHelpText("after", examples("nirvet init my-series && nirvet replay my-series"))
    .action(async (folder, options) => deliver("init", options, await init(folder)));
}

async function init(folder: string): Promise<Answer> {
  const contents = new Map<string, string>();
  for (const name of FILES) {
    const text = await readFile(new URL(name, STARTER), "utf8");
    contents.set(join(folder, name), text.replace(`$schema=../${SCHEMA}`, `$schema=./${SCHEMA}`));
  }
  contents.set(join(folder, SCHEMA), await readFile(new URL(`../${SCHEMA}`, STARTER), "utf8"));

  const files = [...contents.keys()];
  const taken = files.find((file) => existsSync(file));
  if (taken) throw new InputError("it exists already, so nothing was written", taken);
  for (const [file, text] of contents) {
    try {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, text, { flag: "wx" });
    } catch (error) {
      throw new InputError(`cannot write it: ${messageOf(error)}`, file);
    }
  }
  const lines = [...files.map((file) => `wrote ${file}`), "", `Now run: nirvet replay ${folder}`];
  return {
    json: { results: files.map((file) => ({ file })) },
    text: () => `${lines.map(plain).join("\n")}\n`,
    changed: false,
    undecided: [],
  };
}
