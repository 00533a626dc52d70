import { VERDICTS } from "../check/outcome.js";
import { headline, type HuntFinding } from "../hunt/findings.js";
import { isConfirmed, type Hunt } from "../hunt/hunt.js";
import { fixesLine } from "../series/blame.js";
import { count, indent, page, plain, screenful, type Style } from "./style.js";

function commitLines({ commits = [] }: HuntFinding): string[] {
  const named = commits.map(({ commit, subject }) => [commit?.slice(0, 12), subject].filter(Boolean).join(" "));
  if (commits.length !== 1) return named.map((it) => `from one of these, since some do not build: ${it}`);
  const [{ commit, subject }] = commits;
  return [`from ${named[0]}`, fixesLine({ commit, name: subject }) ?? []].flat();
}

function findingLines(finding: HuntFinding, { colours }: Style): string[] {
  const { message, check, constructs, input, files, log, foundAt } = finding;
  const values = Object.entries(input).map(([name, value]) => `${name} = ${value}`);
  const details = [
    ...commitLines(finding),
    message,
    values.length > 0 && `with ${values.join(", ")}`,
    check && check.reason !== message && `the checker, on inputs of its own, says ${check.verdict}: ${check.reason}`,
    constructs.length > 0 && `it takes: ${constructs.join(", ")}`,
    `${count(finding.count, "program")}, the first after ${foundAt.cpuSeconds} s of CPU`,
    [...files, log].join(", "),
  ];
  return [colours.bold(plain(headline(finding))), ...indent(details.flatMap((line) => (line ? plain(line) : [])))];
}

function tallyLines(hunt: Hunt): string[] {
  const { programs, seconds, cpuSeconds, replayed, verdicts, executor, suspects } = hunt;
  const steps = VERDICTS.flatMap((verdict) => (verdicts[verdict] ? `${verdicts[verdict]} ${verdict}` : []));
  const compared = executor.agreed + executor.disagreed;
  const rest = [
    hunt.alsoAtBase > 0 && `${hunt.alsoAtBase} fail at the base too`,
    hunt.notRepeated > 0 && `${hunt.notRepeated} did not fail again`,
    hunt.notReduced > 0 && `${hunt.notReduced} were not reduced, and are kept in the subfolder "unreduced"`,
  ].filter(Boolean);
  return [
    `${count(programs, "program")} ${hunt.executes ? "ran" : "compiled"} in ${Math.round(seconds)} s (${cpuSeconds} s of CPU), using: ${hunt.features.join(", ")}`,
    ...indent([
      `${suspects} failed${rest.length > 0 ? `, of which ${rest.join(", ")}` : ""}`,
      `${replayed} had every pass checked${steps.length > 0 ? `: ${steps.join(", ")}` : ""}`,
      ...(compared > 0
        ? [
            `${compared} also ran in the executor, on ${count(executor.inputs, "input")}: ${executor.disagreed} disagreed`,
          ]
        : []),
      ...Object.entries(executor.incomparable).map(([reason, n]) => `${n} could not, since ${plain(reason)}`),
    ]),
  ];
}

function reachLines({ files, kept, corpus }: NonNullable<Hunt["reach"]>, style: Style): string[] {
  const lines = screenful(files, 10, style, ({ file, ran, missed = [], isNotBuilt }) => {
    if (!ran) return `${plain(file)}: ${isNotBuilt ? "not in this build" : "not measured"}`;
    const rest = missed.length > 0 ? `; not ${missed.slice(0, 20).join(", ")}${missed.length > 20 ? ", ..." : ""}` : "";
    return `${plain(file)}: ${ran.length} of ${count(ran.length + missed.length, "changed line")} ran${rest}`;
  });
  const head = corpus
    ? `${count(kept, "passing program")} reached the changes: ${plain(corpus)}`
    : "No passing program reached the changes.";
  return [head, ...indent(lines)];
}

export function huntReport(hunt: Hunt, style: Style): string {
  const confirmed = hunt.results.filter((it) => isConfirmed(it, hunt.executes));
  const others = hunt.results.filter((it) => !confirmed.includes(it));
  const listed = (findings: HuntFinding[]): string[][] =>
    findings.toSorted((a, b) => headline(a).localeCompare(headline(b))).map((it) => findingLines(it, style));
  return page([
    [confirmed.length > 0 ? `${count(confirmed.length, "finding")}.` : "No fault found."],
    ...listed(confirmed),
    others.length > 0 ? ["Not confirmed by Mesa, and so perhaps faults of nirvet:"] : [],
    ...listed(others),
    tallyLines(hunt),
    hunt.reach ? reachLines(hunt.reach, style) : [],
  ]);
}
