import { z } from 'zod';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, y: 365.25 * 86_400_000 } as const;
type Unit = keyof typeof UNIT_MS;

/** Milliseconds, or a number with a unit. */
export type Duration = number | `${number}${Unit}`;

const EXPECTED = "expected a positive number of milliseconds, or a duration such as '500ms', '30s', '15m', '2h', '7d'";

const WITH_UNIT = /^(\d+(?:\.\d+)?)(ms|s|m|h|d|y)$/;

function toMs(value: unknown): number {
  if (typeof value === 'number') return value;
  const [, amount, unit] = (typeof value === 'string' && WITH_UNIT.exec(value)) || [];
  return Number(amount) * UNIT_MS[unit as Unit];
}

export const duration = z
  .custom<Duration>((value) => toMs(value) >= 1 && Number.isFinite(toMs(value)), EXPECTED)
  .meta({ type: ['number', 'string'], minimum: 1, pattern: WITH_UNIT.source })
  .transform((value) => Math.round(toMs(value)));

/** A duration that a Node.js timer can hold. */
export const timeout = duration.refine((ms) => ms <= UNIT_MS.d, 'may be at most one day');
