/** An excerpt says nothing of the shader's state, so it is taken to have that of the dump it is compared with. */
import { inferStage } from "../dialects/stage.js";
import { hasHeader } from "../syntax/parse.js";
import { extensionOf, type LoggedShader } from "./follow.js";
import type { Dump } from "./log.js";

const isExcerpt = ({ text, damage }: Dump): boolean => !damage && !hasHeader(text);

/** Gives the excerpts of two files a header. Only files with equally many shaders can pair them in order. */
export function withSharedHeaders(before: LoggedShader[], after: LoggedShader[]): [LoggedShader[], LoggedShader[]] {
  if (before.length !== after.length) return [before, after];
  return [before.map((it, i) => beside(it, after[i].last)), after.map((it, i) => beside(it, before[i].last))];
}

function beside(shader: LoggedShader, other: Dump): LoggedShader {
  const dump = shader.last;
  if (!isExcerpt(dump) || other.damage) return shader;
  const stage = isExcerpt(other) ? inferStage(dump.text + other.text) : other.stage;
  const header = isExcerpt(other) ? `shader: MESA_SHADER_${stage.toUpperCase()}\n` : topOf(other, dump);
  // The header goes last, so that every line keeps its number.
  const last = { ...dump, stage, text: dump.text + header };
  return { ...shader, id: shader.id.replace(/[^.]*$/, extensionOf(stage)), stage, last };
}

/** The header of `whole`, and its variables too if the excerpt lists none. */
function topOf(whole: Dump, excerpt: Dump): string {
  const end = /^\s*decl_var\s/.test(excerpt.text) ? /^[ \t]*(?:decl_\w+|impl)\s/m : /^[ \t]*(?:decl_function|impl)\s/m;
  return whole.text.slice(0, whole.text.search(end));
}
