import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { followDumps, lastDumps } from "../../src/nir/logs/follow.js";
import { LogSplitter, splitLog } from "../../src/nir/logs/log.js";
import { pairShaders } from "../../src/nir/logs/pair.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { dialect, dump } from "./nir.js";

const hash = (digit) => `source_blake3: {0x0000000${digit}}`;
const named = (name, digit) => `${hash(digit)}\nname: ${name}`;
/** A dump of a shader that uses the given intrinsics. */
const state = (header, intrinsics = ["a"], stage = "FRAGMENT") =>
  dump(intrinsics.map((name) => `    @${name}`).join("\n"), `${header}\ndecl_function main ()`.trim(), stage);
const withHelper = (text, name) => `${text}\ndecl_function ${name} ()\n\nimpl ${name} {\n}\n`;
const chains = (...parts) =>
  followDumps(splitLog(parts.join("\n"))).map(({ shader, previous, pass }) =>
    previous ? `${shader.id} ${pass}` : `${shader.id} starts`,
  );

describe("splitting", () => {
  const log = [
    "GL 4.5 {",
    "quiet",
    "skipping x",
    "loud",
    dialect("26.1"),
    "  v_mov v0, 1",
    dialect("22.3"),
    "bye",
  ].join("\n");

  it("finds dumps amid other output", () => {
    expect(splitLog(log, "a.log")).toMatchObject([
      { text: dialect("26.1"), file: "a.log", line: 5, name: "every form", passes: ["quiet", "loud"], labelled: true },
      { text: dialect("22.3"), stage: "compute", passes: [], labelled: false },
    ]);
    expect(splitLog(log)[1].hash).toBeUndefined();
  });

  it("finds the same dumps however the log is cut into chunks", () => {
    const text = log.replace("%3.hc,", "%3.hcMesa: warning\n,").replaceAll("\n", "\r\n");
    const whole = splitLog(text);
    expect(whole.map((found) => parseShader(found.text).stage)).toEqual(["fragment", "compute"]);
    const chunked = fc.property(fc.integer({ min: 1, max: 700 }), (size) => {
      const splitter = new LogSplitter();
      const found = [];
      for (let at = 0; at < text.length; at += size) found.push(...splitter.push(text.slice(at, at + size)));
      expect([...found, ...splitter.end()]).toEqual(whole);
    });
    fc.assert(chunked, { seed: 1, numRuns: 40 });
  });

  it("mends a line that a message broke, keeping line numbers", () => {
    const [found] = splitLog(dump('32 %0 = undefPIGLIT: {"result": "pass" }\nined\nnonsense'));
    expect(() => parseShader(found.text, found)).toThrow("line 5: expected an instruction");
  });

  it("marks dumps that are torn or cut off", () => {
    const half = dialect("26.1").slice(0, 1500);
    expect(splitLog(half + dialect("22.3") + dump("") + half).map((it) => it.damage)).toEqual([
      "torn",
      "torn",
      undefined,
      "cut",
    ]);
  });

  it("does not lose what follows a stray brace", () => {
    const [found] = splitLog(dump("}\n32 %0 = undefined"));
    expect(() => parseShader(found.text, found)).toThrow("line 4: ");
  });
});

describe("following", () => {
  it("follows interleaved stages while hashes and names appear", () => {
    const vertex = (header) => state(header, ["a"], "VERTEX");
    expect(
      chains(
        ...["front", vertex(""), "front", state(""), "p", state(hash(1)), "q", vertex(hash(2))],
        ...["idle", "r", state(named("GLSL3", 1))],
      ),
    ).toEqual(["shader.vert starts", "shader.frag starts", "shader.frag p", "shader.vert q", "shader.frag r"]);
  });

  it("names an outer pass in both styles", () => {
    const text = state(named("A", 1));
    const log = ["first", text, "outer", "inner", text, text, "outer2", "inner", text, "outer2 (finished)", text];
    expect(chains(...log).slice(1)).toEqual(["A.frag inner", "A.frag outer", "A.frag inner", "A.frag outer2"]);
  });

  it("links each program from its own unit, as often as it is used", () => {
    const unit = (name, header = "") => withHelper(state(header), name);
    const library = unit("h3").replaceAll("main", "lib");
    const log = ["f", unit("h1"), "f", unit("h2"), "f", library, "p", unit("h2", hash(2)), "q", state(named("P", 2))];
    const dumps = splitLog([...log, "p", unit("h2", hash(2)), "q", state(named("Q", 2))].join("\n"));
    const followed = followDumps(dumps);
    expect(followed.map(({ previous }) => dumps.indexOf(previous))).toEqual([-1, -1, -1, 1, 3, 1, 5]);
    expect(followed.map(({ linked }) => linked === true)).toEqual([false, false, false, true, false, true, false]);
    expect(lastDumps(dumps).map(({ last }) => dumps.indexOf(last))).toEqual([0, 4, 6]);
  });

  it("does not guess between units that look alike", () => {
    const log = [
      "f",
      withHelper(state(""), "h"),
      "f",
      state("", ["b"]).replace("impl main", "impl lib {\n}\nimpl main"),
    ];
    const both = withHelper(withHelper(state(hash(1)), "h"), "lib");
    expect(chains(...log, "p", both).at(-1)).toBe("shader-3.frag starts");
  });

  it("starts a new shader where one of the same name is less compiled", () => {
    const log = ["p", state("name: ff"), "q", state("name: ff\nflrp_lowered: true"), "r", state("name: ff", ["b"])];
    expect(chains(...log)).toEqual(["ff.frag starts", "ff.frag q", "ff-2.frag starts"]);
  });

  it("lets one pass undo another, but starts a variant where the pipeline repeats", () => {
    const [vars, io] = [state(named("A", 1), ["load_deref"]), state(named("A", 1), ["load_input"])];
    const log = ["p", vars, "lower", io, "unlower", vars, "lower", io, "tweak", vars];
    expect(chains(...log)).toEqual([
      "A.frag starts",
      "A.frag lower",
      "A.frag unlower",
      "A.frag lower",
      "A-2.frag starts",
    ]);
  });

  it("keeps apart a driver's unlabelled dumps that only share a name", () => {
    expect(chains(state("name: blit"), state("name: blit", ["b"]))).toEqual(["blit.frag starts", "blit-2.frag starts"]);
  });
});

describe("pairing", () => {
  const pairs = (before, after) =>
    pairShaders(lastDumps(splitLog(before.join(""))), lastDumps(splitLog(after.join("")))).map(
      (pair) => `${pair.before?.id} ${pair.after?.id}`,
    );

  it("goes by hash before name and order", () => {
    const before = [state(named("GLSL3", 1)), state(named("GLSL6", 2))];
    expect(pairs(before, [state(named("GLSL3", 2)), state(named("GLSL6", 1))])).toEqual([
      "GLSL3.frag GLSL6.frag",
      "GLSL6.frag GLSL3.frag",
    ]);
  });

  it("pairs the only shaders of a stage, whatever their names", () => {
    expect(pairs([state(named("A", 1))], [state("name: B"), state("", ["a"], "VERTEX")])).toEqual([
      "A.frag B.frag",
      "undefined shader.vert",
    ]);
  });

  it("leaves shaders unpaired when the choice would be a guess", () => {
    const [a, b, c] = ["a", "b", "c"].map((name) => state("name: blit", [name]));
    expect(pairs([a], [b, c])).toEqual(["blit.frag undefined", "undefined blit.frag", "undefined blit-2.frag"]);
    expect(pairs([c], [b, c])).toEqual(["blit.frag blit-2.frag", "undefined blit.frag"]);
  });
});
