import type { Matrix, Row } from "../model.js";
import { stepAt } from "./search.js";
import { kindName } from "./verdicts.js";
import { noFilters, type Filters, type View } from "./view.js";

/** The columns in which a row has a step of this name. A pass may run many times, and subjects may repeat. */
function columnsNamed({ columns, steps }: Matrix, row: Row, name: string | null): number[] {
  return columns.flatMap((_, column) => (steps[stepAt(row, column)]?.name === name ? column : []));
}

/** Names the filters and the chosen cell. It holds no position, since a rerun moves those. */
export function addressOf(view: View): string {
  const { matrix, chosen, column, filters, kinds } = view;
  const fields = new URLSearchParams({ source: chosen?.source ?? matrix.name });
  const put = (key: string, value?: string): void => void (value && fields.append(key, value));
  if (chosen) {
    const { name, commit } = view.stepOf(chosen, column);
    const namesakes = columnsNamed(matrix, chosen, name);
    put("shader", chosen.shader);
    if (matrix.kind !== "pairs") put("step", name);
    put("commit", commit?.slice(0, 12));
    if (namesakes.length > 1) put("run", `${namesakes.indexOf(column) + 1}-of-${namesakes.length}`);
  }
  put("q", filters.query);
  put("stage", filters.stage);
  for (const kind of filters.kinds) put("verdict", kindName(kinds[kind]));
  if (filters.step !== undefined) put("only", matrix.steps[filters.step].name);
  return `#${fields}`;
}

/** Undefined unless the address names exactly one column. */
function linkedColumn(matrix: Matrix, row: Row, fields: URLSearchParams): number | undefined {
  if (matrix.kind === "pairs") return 0;
  const hash = fields.get("commit");
  const namesakes = columnsNamed(matrix, row, fields.get("step"));
  const exact = hash ? namesakes.find((column) => matrix.columns[column].commit?.startsWith(hash)) : undefined;
  const [run, runs] = (fields.get("run") ?? "1-of-1").split("-of-").map(Number);
  // Once namesakes have been rewritten, added or removed, there is no telling which was meant.
  return exact ?? (runs === namesakes.length && (runs === 1 || !hash) ? namesakes[run - 1] : undefined);
}

function linkedFilters({ matrix, kinds }: View, fields: URLSearchParams, chosenStep?: number): Filters {
  const [only, stage, verdicts] = [fields.get("only"), fields.get("stage"), fields.getAll("verdict")];
  const isOnly = (step: number): boolean => matrix.steps[step]?.name === only;
  return {
    query: fields.get("q") ?? "",
    stage: matrix.rows.find((row) => row.stage === stage)?.stage ?? "",
    kinds: new Set(
      kinds.flatMap((kind, i) =>
        verdicts.includes(kindName(kind)) && matrix.rows.some(({ cells }) => cells.includes(i)) ? i : [],
      ),
    ),
    step: [chosenStep ?? -1, ...matrix.steps.keys()].find(isOnly),
  };
}

export interface Followed {
  view: View;
  /** How this report differs from the one that the address was made in. */
  notice?: string;
}

/** Sets a view as the address says. If the cell that it names is not there, none is chosen. */
export function follow(address: string, views: View[], usual: View): Followed {
  const fields = new URLSearchParams(address.slice(1));
  const [source, shader, hash] = ["source", "shader", "commit"].map((key) => fields.get(key));
  const refused = (notice: string): Followed => {
    usual.filter(noFilters());
    usual.row = -1;
    return { view: usual, notice };
  };
  if (/^#\d+\/\d+$/.test(address)) {
    return refused("This link gives only a row number, which may now be another shader's, so it opens no result.");
  }
  // One series is still the same under another spelling of its range, but every log has a GLSL1.frag.
  const isOnlySeries = views.length === 1 && usual.matrix.kind === "commits";
  const isOurs = (row: Row): boolean => row.source === source || isOnlySeries;
  const view = views.find(({ matrix }) => matrix.name === source || matrix.rows.some(isOurs)) ?? usual;
  if (shader === null) {
    view.filter(linkedFilters(view, fields));
    return { view };
  }

  const row = view.matrix.rows.find((each) => isOurs(each) && each.shader === shader);
  const column = row && linkedColumn(view.matrix, row, fields);
  if (!row || column === undefined) {
    const step = fields.has("step") ? ` at ${[hash, fields.get("step")].filter(Boolean).join(" ")}` : "";
    return refused(`This link is to ${shader}${step}, in ${source}. This report has no such result.`);
  }
  view.filter(linkedFilters(view, fields, stepAt(row, column)));
  if (!view.rows.includes(row)) view.filter(noFilters());
  view.moveTo(view.rows.indexOf(row), column);
  const isRewritten = hash !== null && !view.stepOf(row, column).commit?.startsWith(hash);
  return {
    view,
    notice: isRewritten
      ? `This link was made for ${hash}. The commit below has its subject, but another hash.`
      : undefined,
  };
}

/** Browsers limit how often the address may change, and a held key repeats faster. */
const SETTLE_MS = 150;

/** Keeps the address up to date. A run of one gesture, such as typing, is one step for Back. */
export class Trail {
  private gesture?: string;
  private timer?: ReturnType<typeof setTimeout>;
  private waiting?: string;

  record(address: string, gesture?: string): void {
    const continues = gesture !== undefined && gesture === this.gesture;
    clearTimeout(this.timer);
    if (continues) {
      this.waiting = address;
      this.timer = setTimeout(() => this.settle(), SETTLE_MS);
      return;
    }
    this.settle();
    if (address === location.hash) return;
    this.gesture = gesture;
    history.pushState(null, "", address);
  }

  /** Call when the browser has gone to another address. */
  forget(): void {
    this.gesture = this.waiting = undefined;
  }

  private settle(): void {
    if (this.waiting) history.replaceState(null, "", this.waiting);
    this.waiting = undefined;
  }
}
