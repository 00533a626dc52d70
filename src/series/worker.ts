import { unpack, type Batch } from "./batch.js";
import { judgeFor } from "./judge.js";
import type { Finding } from "./result.js";
import { limitGarbage } from "./tuning.js";

limitGarbage();

export default function checkBatch(batch: Batch): Promise<Finding[]> {
  const judge = judgeFor(batch.options);
  return Promise.all(unpack(batch).map((pair) => judge(pair)));
}
