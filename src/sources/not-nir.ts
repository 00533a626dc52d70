import { fileTypeFromBuffer } from "file-type";

const PRINT = "a Mesa built with assertions under NIR_DEBUG=print, and keep the output";
const SPIRV = `Convert it with Mesa's spirv2nir (-Dtools=nir), or run the program that uses it on ${PRINT}.`;

/* eslint-disable no-control-regex */
const BINARY = /[\0-\x06\x0e-\x1a]/;
const SPIRV_MAGIC = /^(?:\x03\x02\x23\x07|\x07\x23\x02\x03)/;
const BARE_UTF16 = /^(?:(?:[\t-~]\0){8}|(?:\0[\t-~]){8})/;
const HOLDS_NO_TEXT = /^(?:image|audio|video|font)\/|x-elf$/;

/** Tried in order on a file's first bytes, read as Latin-1. */
const KINDS: [RegExp, string][] = [
  [/^(?:\xef\xbb\xbf)?\s*$/, `it is empty. Run the program on ${PRINT}: both streams, as in ./app > app.log 2>&1.`],
  [SPIRV_MAGIC, `this is a SPIR-V binary. ${SPIRV}`],
  [BARE_UTF16, "this is UTF-16 without a byte order mark. Convert it to UTF-8 with iconv."],
  [
    BINARY,
    `this is a binary file, and nirvet reads NIR as text. Unpack it if it is packed, or run the program on ${PRINT}.`,
  ],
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
export async function mayHideNir(head: Buffer): Promise<boolean> {
  const text = head.toString("latin1");
  if (!BINARY.test(text)) return /^[ \t]*block (?:b|block_)\d+:/m.test(text);
  // Some kinds of compression have no signature.
  return (
    !SPIRV_MAGIC.test(text) && !HOLDS_NO_TEXT.test((await fileTypeFromBuffer(head).catch(() => undefined))?.mime ?? "")
  );
}
