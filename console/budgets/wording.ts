import type { CapScope, CapUse, Measure, Shortfall } from '../../core/types/budget.ts';
import { dollars, exact, span } from '../ui/format.ts';

export const SCOPES: Record<CapScope, string> = {
  session: 'This session',
  subjectDay: 'This customer, today',
  tenantDay: 'Everyone, today',
  pool: 'Shared with other sessions',
};

/** As `dollars` shows it: to the cent, or to two digits if it is under ten cents. */
function dollarsUp(usd: number): number {
  const step = usd > 0 && usd < 0.1 ? 10 ** (Math.floor(Math.log10(usd)) - 1) : 0.01;
  // Without the rounding, 0.07 would be a little more than seven cents.
  return Math.ceil(Number((usd / step).toFixed(6))) * step;
}

interface Wording {
  name: string;
  format(value: number): string;
  /** To the next value that `format` shows exactly. */
  roundUp(value: number): number;
  /** A cap is typed in `unit`, one of which is `per` of the API's. */
  unit: string;
  per: number;
}

export const MEASURES: Record<Measure, Wording> = {
  usd: { name: 'Cost', format: dollars, roundUp: dollarsUp, unit: 'US dollars', per: 1 },
  tokens: { name: 'Tokens', format: exact, roundUp: Math.ceil, unit: 'tokens', per: 1 },
  steps: { name: 'Model calls', format: exact, roundUp: Math.ceil, unit: 'calls', per: 1 },
  timeMs: {
    name: 'Model time',
    format: (ms) => span(ms, Infinity),
    roundUp: (ms) => Math.ceil(ms / 1000) * 1000,
    unit: 'seconds',
    per: 1000,
  },
};

export function capUseText({ scope, measure, cap, spent }: CapUse): string {
  const { name, format } = MEASURES[measure];
  return `${name}: ${format(spent)} of ${format(cap)} (${SCOPES[scope].toLowerCase()})`;
}

export function shortfallText(shortfall: Shortfall): string {
  const { format, roundUp } = MEASURES[shortfall.measure];
  return `${capUseText(shortfall)}. It needs a cap of ${format(roundUp(shortfall.needed))}`;
}
