import type { Block, Node } from "../tree/types.js";
import { type Context, sizeOf } from "./context.js";

/** Checks nesting, conditions and where phis and jumps stand. Returns whether the control flow graph is well defined. */
export function checkStructure(body: Node[], context: Context): boolean {
  const { report, definitions } = context;
  const ids = new Set<number>();
  let sound = true;
  const broken: Context["report"] = (...problem) => {
    sound = false;
    report(...problem);
  };

  const checkBlock = ({ id, instrs }: Block, inLoop: boolean): void => {
    if (ids.has(id)) broken("structure", `there are two blocks b${id}`, instrs[0]);
    ids.add(id);
    instrs.forEach((instr, i) => {
      if (instr.kind === "phi" && i > 0 && instrs[i - 1].kind !== "phi") {
        report("phi", `phi %${instr.def.id} is not at the start of its block`, instr);
      } else if (instr.kind === "jump") {
        if (i < instrs.length - 1) broken("jump", `${instr.type} is not the last instruction of its block`, instr);
        if (!inLoop && (instr.type === "break" || instr.type === "continue")) {
          broken("jump", `${instr.type} is outside any loop`, instr);
        }
      }
    });
  };
  const checkList = (nodes: Node[], inLoop: boolean): void => {
    if (nodes.length % 2 === 0 || nodes.some((node, i) => (node.kind === "block") !== (i % 2 === 0))) {
      broken("structure", "blocks must alternate with ifs and loops, starting and ending with a block");
    }
    for (const node of nodes) {
      if (node.kind === "block") checkBlock(node, inLoop);
      else if (node.kind === "loop") {
        checkList(node.body, true);
        if (node.continuing) checkList(node.continuing, true);
      } else {
        const condition = definitions.get(node.condition);
        if (!condition) report("definition", `the condition %${node.condition} of an if is not defined`);
        else if (condition.def.components !== 1) {
          report("size", `the condition %${node.condition} of an if is ${sizeOf(condition.def)}`, condition.instr);
        }
        checkList(node.then, inLoop);
        checkList(node.else, inLoop);
      }
    }
  };
  checkList(body, false);
  return sound;
}
