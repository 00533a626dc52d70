import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { createWriteStream } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { dialect } from "../text/nir.js";
import { followDumps } from "../../src/nir/logs/follow.js";
import { splitLog } from "../../src/nir/logs/log.js";

const [plus0, times1, times3] = [nir("iadd", 0), nir("imul", 1), nir("imul", 3)];
const log = `glsl_to_nir\n${plus0}nir_opt_cse\n${times1}nir_opt_dce\nnir_opt_algebraic\n${times3}nir_sweep\n${times3}`;
const packed = (name) => readFileSync(new URL(`packed/${name}`, import.meta.url));

const eachLine = (change) => log.replace(/^.*\n/gm, (line, at) => change(line, at));
const logcat = (pid, at) => `12-25 10:00:0${at % 10}.123 ${String(pid).padStart(5)}  4250 I MESA    : `;
const journal = (unit, at) => `Dec  5 10:00:0${at % 10} box ${unit}: `;
const gitlab = (stream) => `2024-05-01T10:00:00.123456Z ${stream}`;
const utf16 = Buffer.from(`\ufeff${log.replaceAll("\n", "\r\n")}`, "utf16le");

async function summary(file) {
  const { status, results } = await json("replay", file, "--no-solver");
  return [status, ...results.map(({ shader, step, verdict }) => `${shader} ${step.index} ${step.name} ${verdict}`)];
}
const CLEAN = [
  1,
  "GLSL1.frag 1 nir_opt_cse",
  "GLSL1.frag 2 nir_opt_algebraic differs",
  "GLSL1.frag 3 nir_sweep identical",
].map((line, i) => (i === 1 ? expect.stringMatching(`^${line} (proved|tested)$`) : line));

describe("a log gives the same verdicts", () => {
  test.each(
    Object.entries({
      "as it is": log,
      "with CRLF": log.replaceAll("\n", "\r\n"),
      "through two terminals": log.replaceAll("\n", "\r\r\n"),
      "with a BOM": `\ufeff${log}`,
      "in UTF-16": utf16,
      "in big-endian UTF-16": Buffer.from(utf16).swap16(),
      "without a final newline": log.trimEnd(),
      "in colour": eachLine(
        (line) => `\x1b[0K\x1b[32;1m${line.replace(/%\d/g, "\x1b[1m$&\x1b[22m").trimEnd()}\x1b[0;m\n`,
      ),
      "with no-break spaces": log.replaceAll("  ", "\u00a0 "),
      "in a Markdown fence": `It fails:\n\n\`\`\`nir\n${log}\`\`\`\nAny idea?`,
      "in a quoted mail": `Someone wrote:\n${eachLine((line) => `${`> > ${line}`.trimEnd()}\n`)}\nThanks.\n`,
      indented: eachLine((line) => `    ${line}`),
      "from GitLab": eachLine((line) => `${gitlab("01O")} ${line}${gitlab("01E")} other {\n`),
      "from GitLab, in parts": eachLine(
        (line) => `${gitlab("01O")} ${line.replace("%1, ", `%\n${gitlab("01O")}+1, `)}`,
      ),
      "from logcat": eachLine((line, at) => `${logcat(4242, at)}${line}${logcat(77, at)}Slow frame }\n`),
      "from logcat -v brief": eachLine((line) => `I/MESA    ( 4242): ${line}`),
      "from the journal": eachLine(
        (line, at) => `${journal("app[12]", at)}${line}${journal("kernel", at)}usb 1-1: up\n`,
      ),
      "behind a prefix of its own": eachLine((line, at) => `runner-1 | [${(at / 7).toFixed(1).padStart(6)}] ${line}`),
      "in gzip": gzipSync(log),
      "in gzip members": Buffer.concat([gzipSync(log.slice(0, 900)), gzipSync(log.slice(900))]),
      "in UTF-16 in gzip": gzipSync(utf16),
      "in xz": packed("log.xz"),
      "in zstd": packed("log.zst"),
    }),
  )("%s", async (_, content) => {
    expect(await summary(scratch({ log: content })("log"))).toEqual(CLEAN);
  });

  test("under an odd name, behind a link and from a named pipe", async () => {
    const name = "é 'a' \"b\" $(c) [*]\n..gz";
    const at = scratch({ [name]: log });
    symlinkSync(at(name), at("link"));
    execFileSync("mkfifo", [at("pipe")]);
    createWriteStream(at("pipe")).end(gzipSync(log));
    for (const file of ["pipe", name, "link"]) expect(await summary(at(file))).toEqual(CLEAN);
  });
});

test("prefixes keep line numbers", () => {
  const lines = (text) => splitLog(text).map(({ line }) => line);
  expect(lines(eachLine((line, at) => logcat(1, at) + line))).toEqual(lines(log));
});

test("a logger's admission of lost lines is not passed over", async () => {
  const lossy = eachLine((line, at) =>
    line.includes("@store_deref") && at < 900
      ? `${journal("systemd-journald[1]", at)}Suppressed 1 messages from app\n`
      : journal("app[12]", at) + line,
  );
  expect((await json("replay", scratch({ lossy })("lossy"), "--step", "1")).results[0].gap).toBe("malformed");
});

test("22.3's variants are told apart when tabs have become spaces", () => {
  const old = dialect("22.3").replace(/^\s*(name|source_sha1):.*\n/gm, "");
  const text = `a\n${old}b\n${old.replace(/^.*intrinsic .*\n/gm, "")}a\n${old}`;
  const ids = (text) => followDumps(splitLog(text)).map(({ shader }) => shader.id);
  expect(new Set(ids(text)).size).toBe(2);
  expect(ids(text.replaceAll("\t", "    "))).toEqual(ids(text));
});

describe("a log that is cut off", () => {
  test("is checked up to the cut, and says where that is", async () => {
    const at = scratch({ log: log.slice(0, -60) });
    const { results } = await json("replay", at("log"), "--no-solver");
    expect(results[1].verdict).toBe("differs");
    expect(results[2].reason).toBe(`the dump at ${at("log")}:${splitLog(log)[3].line} is cut off`);
  });

  test("never leaves a dump that passes for whole, wherever the cut falls", () => {
    const helper = "decl_function helper ()\n\nimpl helper {\n    block b0:\n}\n\n";
    const calling = plus0.replace("32    %0", "call helper\n    32    %0");
    for (const dump of [calling + helper, calling.replace("decl_function", `${helper}decl_function`)]) {
      for (let length = "shader: MESA_SHADER_".length; length < dump.trimEnd().length; length++) {
        expect(splitLog(`${dump}pass\n${dump.slice(0, length)}`)[1].damage, dump.slice(0, length)).toBe("cut");
      }
      expect(splitLog(`${dump}pass\n${dump.trimEnd()}`)[1].damage).toBeUndefined();
    }
  });

  test.each([
    ["gzip", gzipSync(log)],
    ["xz", packed("log.xz")],
    ["zstd", packed("log.zst")],
  ])("inside its %s data is not taken for whole", async (_, bytes) => {
    const { results } = await json("replay", scratch({ log: bytes.subarray(0, -2) })("log"), "--no-solver");
    expect(results[1].verdict).toBe("differs");
    expect(results.at(-1).reason).toMatch(/:\d+ is cut off$/);
  });
});

test("damaged compressed data is bad input", async () => {
  const at = scratch({ log: gzipSync(log).fill(255, 20, 40) });
  expect(await nirvet(["replay", at("log")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("its gzip data is damaged"),
  });
});

test.each([
  ["", /empty.*NIR_DEBUG=print/],
  [Buffer.from("03022307000001000b000800", "hex"), /SPIR-V binary.*spirv2nir/],
  ["; SPIR-V\nOpCapability Shader\n", /SPIR-V assembly/],
  ["// a comment\n#version 450\nvoid main() {}\n", /GLSL source.*NIR_DEBUG=print/],
  ["[require]\nGLSL >= 1.10\n", /shader_test.*shader_runner/],
  [Buffer.from("\x7fELF\x02\x01\x01\0\0\0"), /binary file/],
  [Buffer.alloc(9 << 20), /binary file/],
  [Buffer.from(plus0, "utf16le"), /UTF-16 without/],
  [plus0.slice(plus0.indexOf("impl") + 5), /part of a dump/],
  ["PIGLIT: pass\n", /a dump starts with/],
])("a file without NIR is named for what it is: %#", async (content, message) => {
  const at = scratch({ file: content });
  expect(await nirvet(["run", at("file")])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("folders pair packed and plain files, and skip those without NIR", async () => {
  const junk = Buffer.concat([Buffer.from("03022307", "hex")], 2 << 20);
  const at = scratch({ "a/x": plus0, "b/x": gzipSync(times3), "a/y": plus0, "b/y": plus0, "a/z": junk, "b/z": "" });
  expect((await json("check", at("a"), at("b"), "--no-solver")).results).toMatchObject([
    { shader: "x", verdict: "differs" },
    { shader: "y", stage: "fragment", verdict: "identical", file: at("b/y") },
  ]);
});
