import type { ScheduleView } from './schema.ts';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const;

/** When a schedule fires, in the config's terms. */
export function timingOf({ cron, everyMs, timeZone }: ScheduleView): string {
  if (everyMs === null) return `${cron} (${timeZone})`;
  const [unit, size] = UNITS.find(([, ms]) => everyMs % ms === 0) ?? ['s', 1000];
  return `every ${everyMs / size}${unit}`;
}
