import { lookUp } from "../spec/fates.js";
import { FUNCTION_ATTRIBUTES } from "../spec/qualifiers.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import { entryPoint } from "../tree/traverse.js";
import type { Func, Node, Shader } from "../tree/types.js";
import { floatRules } from "./float-rules.js";
import type { DecodedBlock, DecodedFunction, DecodedNode, DecodedShader } from "./form.js";
import { decodeHeader } from "./header.js";
import { decodeInstr, type Decoding } from "./instruction.js";
import { preambleOf } from "./preamble.js";
import { decodeVariable } from "./variable.js";

/** It never fails: what no table lists comes out opaque. */
export function decode(source: Shader, vocabulary: Vocabulary): DecodedShader {
  const rulesFor = floatRules(source);
  const functions = source.functions.map((func) => decodeFunction(func, { vocabulary, rulesFor, derefs: new Map() }));
  const [entry, preamble] = [entryPoint(source), preambleOf(source)];
  return {
    source,
    stage: source.stage,
    header: decodeHeader(source, vocabulary),
    rules: rulesFor([]),
    variables: source.variables.map((variable) => decodeVariable(variable, vocabulary)),
    functions,
    entry: entry && functions[source.functions.indexOf(entry)],
    preamble: preamble && functions[source.functions.indexOf(preamble)],
  };
}

function decodeFunction({ name, params, attributes, impl }: Func, decoding: Decoding): DecodedFunction {
  return {
    name,
    parameters: params.length,
    isMarkedEntry: attributes.includes("entrypoint"),
    opaque: attributes.filter((attribute) => !lookUp(FUNCTION_ATTRIBUTES, attribute.replace(/(?<=^preamble) .*/, ""))),
    impl: impl && {
      locals: impl.locals.map((variable) => decodeVariable(variable, decoding.vocabulary)),
      body: decodeNodes(impl.body, decoding),
    },
  };
}

function decodeNodes(nodes: Node[], decoding: Decoding): DecodedNode[] {
  return nodes.map((source) => {
    switch (source.kind) {
      case "block":
        return { kind: "block", source, ops: source.instrs.map((instr) => decodeInstr(instr, decoding)) };
      case "if":
        return {
          kind: "if",
          source,
          then: decodeNodes(source.then, decoding),
          else: decodeNodes(source.else, decoding),
        };
      case "loop": {
        const continuing = decodeNodes(source.continuing ?? [], decoding);
        return { kind: "loop", body: decodeNodes(source.body, decoding), continuing };
      }
    }
  });
}

/** In program order. */
export function decodedBlocks(nodes: readonly DecodedNode[], blocks: DecodedBlock[] = []): DecodedBlock[] {
  for (const node of nodes) {
    if (node.kind === "block") blocks.push(node);
    else if (node.kind === "if") decodedBlocks(node.else, decodedBlocks(node.then, blocks));
    else decodedBlocks(node.continuing, decodedBlocks(node.body, blocks));
  }
  return blocks;
}
