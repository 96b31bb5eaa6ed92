import { FROM_API } from '../../core/events/index.ts';
import type { Recorded } from './evidence.ts';
import type { Fault } from './faults.ts';
import { stopsAll } from './schedule.ts';

interface Span {
  from: number;
  to: number;
}

/** The times in which a session had a step due, and committed nothing. */
export function waitsOf(sessions: Recorded[]): Span[] {
  return sessions.flatMap(({ events }) =>
    events.flatMap(({ at, source }, index) =>
      source === FROM_API ? [] : { from: Date.parse(events[index - 1]?.at ?? at), to: Date.parse(at) },
    ),
  );
}

const longest = (times: number[]) => times.reduce((most, time) => Math.max(most, time), 0);

/** Until the last session that the fault held up went on: from when its server was back, or from the loss of its worker. */
export function recoveryMs({ target, from, to }: Fault, waits: Span[]): number {
  const since = stopsAll(target) ? to : from;
  return longest(waits.map((wait) => (wait.from <= since ? wait.to - since : 0)));
}

/** Leaves out the time in which PostgreSQL or Temporal was down. */
export function longestStallMs(faults: Fault[], waits: Span[]): number {
  const outages = faults.filter(({ target }) => stopsAll(target)).sort((a, b) => a.from - b.from);
  return longest(
    waits.map(({ from, to }) => {
      let [stalled, since] = [0, from];
      for (const outage of outages.filter((each) => each.from < to)) {
        stalled += Math.max(outage.from - since, 0);
        since = Math.max(since, outage.to);
      }
      return stalled + Math.max(to - since, 0);
    }),
  );
}
