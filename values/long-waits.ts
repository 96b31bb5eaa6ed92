import { LIMITS } from './limits.ts';

/** Whether a session may wait for longer than a caller would stay on the line. */
export const waitsLong = ({ waits = [], updatedAt }: { waits?: { until: string }[]; updatedAt: string }): boolean =>
  waits.some(({ until }) => Date.parse(until) - Date.parse(updatedAt) > LIMITS.attendedWaitMs);
