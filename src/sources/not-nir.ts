const PRINT = "a Mesa built with assertions under NIR_DEBUG=print, and keep the output";
const SPIRV = `Convert it with Mesa's spirv2nir (-Dtools=nir), or run the program that uses it on ${PRINT}.`;

/* eslint-disable no-control-regex */
const ARCHIVE = /^(?:PK\x03\x04|BZh\d1AY|7z\xbc\xaf|\x04\x22\x4d\x18)/;
const BARE_UTF16 = /^(?:(?:[\t-~]\0){8}|(?:\0[\t-~]){8})/;

/** Tried in order on a file's first bytes, read as Latin-1. */
const KINDS: [RegExp, string][] = [
  [/^(?:\xef\xbb\xbf)?\s*$/, `it is empty. Run the program on ${PRINT}: both streams, as in ./app > app.log 2>&1.`],
  [/^(?:\x03\x02\x23\x07|\x07\x23\x02\x03)/, `this is a SPIR-V binary. ${SPIRV}`],
  [ARCHIVE, "this is an archive that nirvet cannot open. Unpack it first."],
  [BARE_UTF16, "this is UTF-16 without a byte order mark. Convert it to UTF-8 with iconv."],
  [/\0/, `this is a binary file, and nirvet reads NIR as text. Run the program on ${PRINT}.`],
  [
    /^(?:diff --git |From [\da-f]{40} |Subject: .*PATCH)/m,
    "this is a patch. To build it and compare its NIR, give it to replay with --repo; nirvet import adds it to a series.",
  ],
  [/^(?:; SPIR-V|[ \t]*OpCapability )/m, `this is SPIR-V assembly. Assemble it with spirv-as. ${SPIRV}`],
  [/^\[(?:require|\w+ shader)\]/m, `this is a shader_test. Run it with piglit's shader_runner on ${PRINT}.`],
  [
    /^[ \t]*(?:#[ \t]*version \d|void\s+main\s*\()/m,
    `this is GLSL source. Compile it, with piglit's glslparsertest or the program that uses it, on ${PRINT}.`,
  ],
  [/^(?:targets|commits):/m, "this looks like a series. Give it to replay or bisect, under a name that ends in .yaml."],
  [
    /\bimpl \S+ \{|^[ \t]*block b\w+:/m,
    'this is part of a dump. Copy it from its "shader: MESA_SHADER_" line, or at least a whole impl.',
  ],
];

/** What a file without NIR is instead, and how to get NIR from there. */
export function whyNoNir(head: Buffer): string {
  const text = head.toString("latin1");
  const kind = KINDS.find(([pattern]) => pattern.test(text))?.[1];
  return `no NIR found: ${kind ?? `a dump starts with "shader: MESA_SHADER_". Run the program on ${PRINT}.`}`;
}

/** Whether a file in which no dump was found may hold some all the same, in a form that cannot be read. */
export function mayHideNir(head: Buffer): boolean {
  const text = head.toString("latin1");
  const hasWideDump = text.includes("\0") && text.replaceAll("\0", "").includes("shader: MESA_SHADER_");
  return ARCHIVE.test(text) || BARE_UTF16.test(text) || hasWideDump || /^[ \t]*block (?:b|block_)\d+:/m.test(text);
}
