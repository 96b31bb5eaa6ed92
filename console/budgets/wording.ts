import type { CapScope, CapUse, Measure } from '../../core/types/budget.ts';
import { compact, dollars, span } from '../ui/format.ts';

export const SCOPES: Record<CapScope, string> = {
  session: 'This session',
  subjectDay: 'This customer, today',
  tenantDay: 'Everyone, today',
  pool: 'Shared with other sessions',
};

/** A cap is typed in `unit`, one of which is `per` of the API's. */
export const MEASURES: Record<Measure, { name: string; format(value: number): string; unit: string; per: number }> = {
  usd: { name: 'Cost', format: dollars, unit: 'US dollars', per: 1 },
  tokens: { name: 'Tokens', format: compact, unit: 'tokens', per: 1 },
  steps: { name: 'Model calls', format: compact, unit: 'calls', per: 1 },
  timeMs: { name: 'Model time', format: span, unit: 'seconds', per: 1000 },
};

export function capUseText({ scope, measure, cap, spent }: CapUse): string {
  const { name, format } = MEASURES[measure];
  return `${name}: ${format(spent)} of ${format(cap)} (${SCOPES[scope].toLowerCase()})`;
}
