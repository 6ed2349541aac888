import { appendFileSync } from "node:fs";

const killAt = process.env.GAFFER_KILL_AT?.split(",");
const traceFile = process.env.GAFFER_TRACE_POINTS;
const visits = new Map<string, number>();

/**
 * A point between two effects, named after the first, for the crash tests. `GAFFER_TRACE_POINTS` names a file that
 * lists every visit as `name#n`. At any of the visits in `GAFFER_KILL_AT` the process dies without warning.
 */
export function failpoint(name: string): void {
  if (!killAt && !traceFile) return;
  visits.set(name, (visits.get(name) ?? 0) + 1);
  const visit = `${name}#${visits.get(name)}`;
  if (traceFile) appendFileSync(traceFile, `${visit}\n`);
  if (killAt?.includes(visit)) process.kill(process.pid, "SIGKILL");
}
