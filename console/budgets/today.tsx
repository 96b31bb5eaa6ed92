import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { useAccount } from '../data/account.ts';
import { useAddress } from '../ui/address.ts';
import { SearchBox } from '../ui/controls.tsx';
import { costOf, shortId, visible } from '../ui/format.ts';
import { Section } from '../ui/layout.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { AccountView } from './account.tsx';
import { shortfallText } from './wording.ts';

const REFRESH_MS = 5000;

export function Budgets() {
  const { api } = useAccount();
  const address = useAddress();
  const subjectId = address.get('customer')?.trim() || undefined;
  const query = useQuery({
    queryKey: ['budgets', subjectId],
    queryFn: async () => ({ ...(await api.budgets.get({ subjectId })), subjectId }),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  const suspended = useQuery({
    queryKey: ['sessions', 'suspended'],
    queryFn: () => api.overviews.searchSessions({ status: 'suspended', limit: 20 }),
  });
  return (
    <>
      <NeedsRole of={['admin']} to="Raising a cap" />
      <div className="row wrap">
        <SearchBox
          label="Customer id"
          value={address.get('customer')}
          onChange={(customer) => address.set({ customer })}
        />
        <span className="grow wide-only" />
        {query.data && <small>{query.data.day}, in UTC</small>}
      </div>
      <Loaded query={query}>
        {(shown) =>
          shown.accounts.map((account) => (
            <AccountView key={account.scope} account={account} subjectId={shown.subjectId} />
          ))
        }
      </Loaded>
      <Section
        title="Suspended sessions"
        aside={suspended.data?.next && <Link href="/sessions?status=suspended">See all</Link>}
      >
        <Loaded query={suspended}>
          {({ items }) =>
            items.length === 0 ? (
              <p className="muted">None. A session that reaches a cap is suspended, and is listed here.</p>
            ) : (
              <div className="card">
                {items.map(({ id, opening, usage, updatedAt, subjectId: customer, exhausted }) => (
                  <Link key={id} href={`/sessions/${id}/budget`} className="line">
                    <code className="muted">{shortId(id)}</code>
                    <span className="grow">
                      <span className="ellipsis">{visible(opening ?? '')}</span>
                      {exhausted && (
                        <small>
                          {exhausted.scope === 'subjectDay' && `${customer} · `}
                          {shortfallText(exhausted)}.
                        </small>
                      )}
                    </span>
                    <small>
                      {costOf(usage)} · <Ago at={updatedAt} />
                    </small>
                  </Link>
                ))}
              </div>
            )
          }
        </Loaded>
      </Section>
    </>
  );
}
