import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import type { Report } from "../report.js";
import { pageData } from "./data.js";

const ASSETS = new URL("../../../assets/", import.meta.url);
/** Each after those it imports. They become one script, so no two may declare the same name. */
const MODULES = [
  "dom",
  "load",
  "verdicts",
  "search",
  "view",
  "address",
  "grid",
  "chart",
  "steps",
  "diff",
  "copy",
  "pictures",
  "witness",
  "detail",
  "main",
];

/**
 * One file that needs no network. Whatever came from the input is in it only as base64, and the script puts that on the
 * page only as text. `flags` are for the commands that it offers.
 */
export async function htmlReport(report: Report, flags: string[] = []): Promise<string> {
  const { overview, chunks } = pageData(report, flags);
  const blocks = [dataBlock("results", overview)];
  for (const chunk of chunks) blocks.push(dataBlock(`chunk-${blocks.length - 1}`, chunk));
  const [body, style] = await Promise.all(["report.html", "report.css"].map((name) => readText(new URL(name, ASSETS))));
  const script = (await Promise.all(MODULES.map(moduleText))).join("\n");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}">
<title>nirvet</title>
<style>${style}</style>
</head>
<body>
${body}
${blocks.join("\n")}
<script type="module">${script}</script>
</body>
</html>
`;
}

function dataBlock(id: string, data: unknown): string {
  return `<script type="application/gzip" id="${id}">${gzipSync(JSON.stringify(data)).toString("base64")}</script>`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** A browser evens out line ends before it checks a hash. */
async function readText(url: URL): Promise<string> {
  return (await readFile(url, "utf8")).replaceAll("\r\n", "\n");
}

async function moduleText(name: string): Promise<string> {
  const isBuilt = import.meta.url.endsWith(".js");
  let text = await readText(new URL(`page/${name}.${isBuilt ? "js" : "ts"}`, import.meta.url));
  if (!isBuilt) {
    const { default: ts } = await import("typescript");
    text = ts.transpile(text, { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext });
  }
  return text.replace(/^import [^;]*;\n|^export /gm, "");
}
