import { plain } from "../report/style.js";
import type { Activity, Progress } from "../sources/git/settings.js";

export interface Screen {
  write(text: string): unknown;
  /** Set on a terminal, where one line is rewritten in place. */
  columns?: number;
}

/** In a CI log, a phase gets a line when it starts and then one this often. */
const LOG_EVERY_MS = 30_000;

/** Shows the commit, the phase, how far it is and the time left. `planned` says how many revisions a run will need. */
export function progressOn(screen: Screen, planned: (steps: number) => number, now = Date.now): Progress {
  const durations: number[] = [];
  const visited = new Set<number>();
  let phase = { key: "", since: 0 };
  let [commitSince, shownAt] = [0, 0];

  const timeLeft = ({ revision, done, total }: Activity): string[] => {
    // The first build is a full one, and says nothing about the others.
    const usual = durations.length > 1 ? sum(durations.slice(1)) / (durations.length - 1) : undefined;
    const inPhase = done && total ? ((now() - phase.since) * (total - done)) / done : undefined;
    if (usual === undefined || !revision)
      return inPhase === undefined ? [] : [`${duration(inPhase)} left in this phase`];
    const inCommit = Math.max(usual - (now() - commitSince), inPhase ?? 0);
    return [`about ${duration(inCommit + usual * Math.max(0, planned(revision.of) - visited.size))} left`];
  };

  return (activity) => {
    const { revision, seconds, done, total } = activity;
    const key = `${revision?.index} ${activity.phase}`;
    const isNew = key !== phase.key;
    if (isNew) phase = { key, since: now() };
    if (isNew && activity.phase === "building") commitSince = now();
    if (revision) visited.add(revision.index);

    const isCached = activity.phase === "done" && !seconds;
    const isDue = isNew || now() - shownAt >= (screen.columns ? 100 : LOG_EVERY_MS);
    if (isCached || !isDue) return;
    shownAt = now();
    if (seconds) durations.push(now() - commitSince);

    const state = seconds
      ? [timesOf(seconds)]
      : activity.phase === "waiting"
        ? ["waiting for another nirvet"]
        : [`${activity.phase}${total ? ` ${done}/${total}` : done ? ` ${done}` : ""}`, ...timeLeft(activity)];
    const position = revision ? `[${revision.index === 0 ? "base" : `${revision.index}/${revision.of}`}] ` : "";
    const commit = [revision?.hash?.slice(0, 12), revision?.subject].filter(Boolean).join(" ");
    const line = plain(`${position}${state.join(", ")}${commit && `: ${commit}`}`);
    screen.write(screen.columns ? `\r\x1b[K${line.slice(0, screen.columns - 1)}${seconds ? "\n" : ""}` : `${line}\n`);
    // Whatever is printed next starts on a clean line.
    if (screen.columns && activity.phase === "waiting") screen.write("\n");
  };
}

function timesOf({ build, capture }: NonNullable<Activity["seconds"]>): string {
  if (capture === undefined) return `failed to build in ${build.toFixed(1)} s`;
  return `built in ${build.toFixed(1)} s, captured in ${capture.toFixed(1)} s`;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function duration(ms: number): string {
  return ms < 90_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
