import { useQuery } from '@tanstack/react-query';
import { useAccount } from '../data/account.ts';
import { Scroller, Section } from '../ui/layout.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { Loaded } from '../ui/states.tsx';
import { AccountView, Exhausted, Meters } from './account.tsx';

export function SessionBudget({ id, subjectId }: { id: string; subjectId?: string | null }) {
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
          {accounts.map((account) => (
            <AccountView key={account.scope} account={account} sessionId={id} subjectId={subjectId} />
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
