import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../context.js";
import { systemValue } from "../system-values.js";

/** Where a fragment reads its input attachments: its own pixel, in its layer or its view. */
export function attachmentPosition(context: Context): Reg[] {
  const { attachmentLayer } = context.binding;
  if (!attachmentLayer) throw new Unsupported("an input attachment whose layer the text does not give");
  return [...systemValue(context, "pixel_coord", 2, 32), ...systemValue(context, attachmentLayer, 1, 32)];
}
