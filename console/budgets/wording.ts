import type { CapScope, CapUse, Measure, Shortfall } from '../../core/types/budget.ts';
import { dollars, exact, exactDollars, span } from '../ui/format.ts';

export const SCOPES: Record<CapScope, string> = {
  session: 'This session',
  subjectDay: 'This customer, today',
  tenantDay: 'Everyone, today',
  pool: 'Shared with other sessions',
};

interface Wording {
  name: string;
  format(value: number): string;
  /** For a cap, where `format` would round it. */
  formatCap?(value: number): string;
  /** What a cap needs to be is rounded up to a multiple of this. */
  step: number;
  /** A cap is typed in `unit`, one of which is `per` of the API's. */
  unit: string;
  per: number;
}

export const MEASURES: Record<Measure, Wording> = {
  usd: { name: 'Cost', format: dollars, formatCap: exactDollars, step: 0.001, unit: 'US dollars', per: 1 },
  tokens: { name: 'Tokens', format: exact, step: 1, unit: 'tokens', per: 1 },
  steps: { name: 'Model calls', format: exact, step: 1, unit: 'calls', per: 1 },
  timeMs: {
    name: 'Model time',
    format: (ms) => span(ms, Infinity),
    step: 1000,
    unit: 'seconds',
    per: 1000,
  },
};

export function capUseText({ scope, measure, cap, spent }: CapUse): string {
  const { name, format, formatCap = format } = MEASURES[measure];
  return `${name}: ${format(spent)} of ${formatCap(cap)} (${SCOPES[scope].toLowerCase()})`;
}

export function shortfallText(shortfall: Shortfall): string {
  const { format, formatCap = format, step } = MEASURES[shortfall.measure];
  // Without the rounding, the error of a binary fraction could add a step.
  const steps = Math.ceil(Number((shortfall.needed / step).toFixed(6)));
  return `${capUseText(shortfall)}. It needs a cap of ${formatCap(steps * step)}`;
}
