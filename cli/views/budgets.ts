import type { Budgets, SessionBudgets, SessionView } from '../../client/index.ts';
import { oneLine, type Text } from '../text.ts';
import { suggestions, table } from './layout.ts';

export const FORMATS = {
  usd: (usd: number) => `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`,
  tokens: (tokens: number) => tokens.toLocaleString('en'),
  steps: String,
  timeMs: (ms: number) => `${(ms / 1000).toFixed(1)}s`,
};
const MEASURES = Object.keys(FORMATS) as (keyof typeof FORMATS)[];

export function budgetTable(budgets: Budgets | SessionBudgets): Text {
  const names = { session: 'session', subjectDay: `subject, ${budgets.day}`, tenantDay: `tenant, ${budgets.day}` };
  const rows = [
    ...budgets.accounts.map((account) => ({ ...account, name: names[account.scope] })),
    ...('tools' in budgets ? budgets.tools.map((account) => ({ ...account, name: `tool ${account.tool}` })) : []),
  ];
  return table(
    ['BUDGET', 'MONEY', 'TOKENS', 'STEPS', 'TIME'],
    rows.map(({ name, spent, caps }) => [
      oneLine(name),
      ...MEASURES.map((measure) => {
        const [format, cap] = [FORMATS[measure], caps[measure]];
        return cap === undefined ? format(spent[measure]) : `${format(spent[measure])} of ${format(cap)}`;
      }),
    ]),
  );
}

/** Which cap has paused a session, and the command that raises it. */
export function pauseView(
  { id, subjectId }: Pick<SessionView, 'id'> & Partial<Pick<SessionView, 'subjectId'>>,
  exhausted: NonNullable<SessionView['exhausted']>,
): Text {
  const { scope, measure, cap, spent, needed } = exhausted;
  const whose = {
    session: 'its own',
    subjectDay: `${oneLine(subjectId ?? 'its subject')}'s daily`,
    tenantDay: "the tenant's daily",
    pool: 'a shared',
  }[scope];
  const format = FORMATS[measure];
  const unit = measure === 'timeMs' ? 'seconds' : measure;
  const why = `Paused, as its next call could pass ${whose} cap on ${unit}: ${format(spent)} of ${format(cap)} is spent, and it needs a cap of at least ${format(needed)}.`;
  if (scope === 'pool') return why;
  const option = { session: ` --session ${id}`, subjectDay: ' --subject <id>', tenantDay: '' }[scope];
  return suggestions(why, { [`budgets raise${option} --${unit} <cap>`]: 'raise the cap, and go on' });
}
