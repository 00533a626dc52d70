/** The families of behaviour that the machine knows. An intrinsic is one of these, applied to a subject. */
export type Action =
  | "variable" | "register" | "parameter"
  | "load" | "store" | "atomic" | "counter" | "size"
  | "input" | "load_output" | "store_output" | "barycentric"
  | "system_value" | "opaque_value" | "opaque_effect"
  | "image" | "fmask"
  | "derivative" | "subgroup"
  | "kill" | "geometry" | "barrier" | "nothing"; // prettier-ignore

export interface IntrinsicOp {
  srcs: number;
  /** What each source is. The machine fetches operands by these names. */
  roles: string[];
  hasDest: boolean;
  action: Action;
  /** What the action applies to: a kind of memory, a system value, a variant. */
  subject: string;
}

export type IntrinsicTable = Record<string, IntrinsicOp>;

/** A signature lists the roles of the sources, then `->` if there is a result: `index offset ->`. */
export function row(signature: string, action: Action, subject = ""): IntrinsicOp {
  const words = signature.split(" ").filter(Boolean);
  const roles = words.filter((word) => word !== "->");
  return { srcs: roles.length, roles, hasDest: words.includes("->"), action, subject };
}

export function rows(names: string, make: (name: string) => [name: string, op: IntrinsicOp]): IntrinsicTable {
  return Object.fromEntries(names.trim().split(/\s+/).map(make));
}
