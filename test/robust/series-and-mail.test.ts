import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readMailbox } from "../../src/sources/git/mailbox.js";
import { readEntries } from "../../src/sources/modelled/import/index.js";
import { readSeriesFile } from "../../src/sources/modelled/series-file.js";
import { json, nir, scratch } from "../cli/nir.js";

const seed = (name) => readFileSync(new URL(`fuzz/seeds/${name}`, import.meta.url), "utf8");

describe.each(
  Object.entries({
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "a BOM": (text) => `\ufeff${text}`,
    "UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    "no final newline": (text) => text.trimEnd(),
    colour: (text) => text.replace(/.+/g, "\x1b[1m$&\x1b[m"),
    "a Markdown fence": (text) => `\`\`\`text\n${text}\`\`\`\n`,
    quotes: (text) => text.replace(/.*\n/g, "> $&"),
    gzip: gzipSync,
  }),
)("%s changes nothing", (_, change) => {
  const both = (text) => scratch({ clean: text, changed: change(text) });

  test("in a series", async () => {
    const at = both(seed("series.yaml"));
    expect((await readSeriesFile(at("changed"))).spec).toEqual((await readSeriesFile(at("clean"))).spec);
  });

  test("in a mailbox", async () => {
    const at = both(seed("mailbox.txt"));
    const patches = async (file) =>
      (await readMailbox(at(file))).patches.map(({ message }) => String(message).replaceAll("\r", "").trimEnd());
    expect(await patches("clean")).toHaveLength(2);
    expect(await patches("changed")).toEqual(await patches("clean"));
    expect(await readEntries([at("changed")])).toEqual(await readEntries([at("clean")]));
  });
});

test("JSON stays one document when it is printed in pieces", async () => {
  const at = scratch({ log: `p\n${nir("iadd", 0)}`.repeat(2501) });
  expect((await json("replay", at("log"))).results).toHaveLength(2500);
});
