import { useQuery } from '@tanstack/react-query';
import type { Usage } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { counted, dollars } from '../ui/format.ts';
import { Scroller, Section } from '../ui/layout.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { Loaded } from '../ui/states.tsx';
import { AccountView, Exhausted, Meters } from './account.tsx';

export function SessionBudget({ id, subjectId, usage }: { id: string; subjectId?: string | null; usage?: Usage }) {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['session', id, 'budget'], queryFn: () => api.budgets.ofSession(id) });
  return (
    <Loaded query={query}>
      {({ accounts, exhausted, tools }) => (
        <Scroller label="Budget" wide>
          {exhausted && (
            <>
              <Exhausted of={exhausted} />
              <NeedsRole of={['admin']} to="Raising a cap" />
            </>
          )}
          {usage && <Cost of={usage} spent={accounts.find(({ scope }) => scope === 'session')?.spent.usd ?? 0} />}
          {accounts.map((account) => (
            <AccountView
              key={account.scope}
              account={account}
              sessionId={id}
              subjectId={subjectId}
              exhausted={exhausted}
            />
          ))}
          {tools
            .filter(({ caps }) => Object.keys(caps).length > 0)
            .map(({ tool, ...amounts }) => (
              <Section key={tool} title={`The tool ${tool}`}>
                <Meters {...amounts} />
              </Section>
            ))}
        </Scroller>
      )}
    </Loaded>
  );
}

/** The header's figure, and why the budget's differs if it does. */
function Cost({ of: { costUsd, unpricedCalls }, spent }: { of: Usage; spent: number }) {
  const difference =
    unpricedCalls > 0
      ? `That leaves out ${counted(unpricedCalls, 'model call')} with no price, which the budget counts at a stand-in price.`
      : dollars(spent) !== dollars(costUsd) &&
        'The budget also counts the share of a child that is at work, and a stand-in price for any model that has none.';
  return (
    <p className="muted">
      This session has cost {dollars(costUsd)}, with its priced tools, calls cut short and children. {difference}
    </p>
  );
}
