import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { MessagesSquare, Plus } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { Link } from 'wouter';
import type { FoundSession } from '../../client/index.ts';
import { ofFeatures } from '../app/features.ts';
import { shortfallText } from '../budgets/wording.ts';
import { hasRole, useAccount, useInstallation } from '../data/account.ts';
import { useAddress } from '../ui/address.ts';
import { Button, Filter, SearchBox } from '../ui/controls.tsx';
import { compact, costOf, shortId, visible } from '../ui/format.ts';
import { PageHeader } from '../ui/layout.tsx';
import { BY_CURSOR, usePages, VirtualList } from '../ui/list.tsx';
import { Empty, Loaded, Skeleton } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { NewSession } from './new-session.tsx';
import { useListAddress } from './queries.ts';
import { ResumeAll } from './resume-all.tsx';
import { SessionStatus } from './status.tsx';

const STATUSES = [
  'running',
  'waiting',
  'awaiting_approval',
  'awaiting_input',
  'needs_review',
  'idle',
  'suspended',
  'closed',
] as const;
export const AUDIENCES = ['operator', 'customer', 'federal'] as const;
const COLUMNS = ['Session', 'Status', 'Agent', 'Customer', 'Started by', 'Tokens', 'Cost', 'Updated'];

export function SessionList() {
  const { api, actor } = useAccount();
  const address = useAddress();
  const agents = useInstallation().data?.agents ?? [];
  const filter = {
    query: address.get('q')?.trim() || undefined,
    status: address.oneOf('status', STATUSES),
    audience: address.oneOf('audience', AUDIENCES),
    agent: address.get('agent'),
    subjectId: address.get('customer')?.trim() || undefined,
  };
  const [here, listAddress] = [address.href({ new: '' }), useListAddress()];
  useEffect(() => listAddress.set(here), [listAddress, here]);
  const query = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['sessions', filter],
    queryFn: ({ pageParam: cursor }) => api.overviews.searchSessions({ ...filter, cursor, limit: 60 }),
    placeholderData: keepPreviousData,
  });
  const [lastShown, setLastShown] = useState(0);
  const [selectedId, setSelectedId] = useState<string>();
  const sessions = usePages(query, lastShown);
  const selected = sessions.findIndex(({ id }) => id === selectedId);
  function step(by: 1 | -1): void {
    // Enter is then for the selected row, and not for the link that was last clicked.
    (document.activeElement as HTMLElement | null)?.blur();
    setSelectedId(sessions[selected + by]?.id ?? selectedId);
  }
  const start = () => address.set({ new: '1' });
  useHotkeys('n', start, { preventDefault: true });
  useHotkeys('enter', () => address.navigate(`/sessions/${selectedId}`), {
    enabled: selected >= 0,
    ignoreEventWhen: ({ target }) => (target as Element).matches('a, button'),
  });

  return (
    <div className="pane sessions">
      <PageHeader title="Sessions">
        <span className="grow" />
        {ofFeatures('sessionPages').map((each) => (
          <each.link key={each.path} />
        ))}
        <Button look="primary" icon={Plus} hint="n" onClick={start}>
          New session
        </Button>
      </PageHeader>
      <div className="bar filters">
        <SearchBox
          label="Search messages, file names and ids"
          value={address.get('q')}
          onChange={(q) => address.set({ q })}
        />
        <SearchBox
          beside
          label="Exact customer id"
          value={address.get('customer')}
          onChange={(customer) => address.set({ customer })}
        />
        <Filter
          label="Status"
          all="Any status"
          options={STATUSES}
          value={filter.status}
          onChange={(status) => address.set({ status })}
        />
        <Filter
          label="Audience"
          all="Any audience"
          options={AUDIENCES}
          value={filter.audience}
          onChange={(audience) => address.set({ audience })}
        />
        {agents.length > 1 && <AgentFilter agents={agents} />}
        {filter.status === 'suspended' && hasRole(actor, ['operator']) && <ResumeAll {...filter} />}
      </div>
      <Loaded query={query}>
        {() => {
          if (sessions.length === 0 && query.hasNextPage) return <Skeleton />;
          if (sessions.length === 0) {
            return Object.values(filter).some(Boolean) ? (
              <Empty title="No session matches" />
            ) : (
              <Empty icon={MessagesSquare} title="No sessions yet">
                <p>
                  Start one here, with the API, or with <code>npx bridle chat</code>.
                </p>
              </Empty>
            );
          }
          return (
            <>
              <div className="columns session-columns heading wide-only" aria-hidden>
                {COLUMNS.map((name) => (
                  <span key={name}>{name}</span>
                ))}
              </div>
              <VirtualList
                key={here}
                label="Sessions"
                ids={sessions.map(({ id }) => id)}
                count={sessions.length}
                rowHeight={52}
                selected={selected}
                onStep={step}
                onRange={(_, last) => setLastShown(last)}
                row={(index) => sessions[index] && <Row session={sessions[index]} current={index === selected} />}
              />
            </>
          );
        }}
      </Loaded>
      {address.get('new') && <NewSession onClose={() => address.set({ new: '' })} />}
    </div>
  );
}

export function AgentFilter({ agents }: { agents: string[] }) {
  const address = useAddress();
  const options = Object.fromEntries(agents.map((name) => [name, name]));
  return (
    <Filter
      label="Agent"
      all="Any agent"
      options={options}
      value={address.get('agent')}
      onChange={(agent) => address.set({ agent })}
    />
  );
}

function Row({ session, current }: { session: FoundSession; current: boolean }) {
  const { id, opening, usage, audience, exhausted } = session;
  return (
    <Link href={`/sessions/${id}`} className="columns session-columns" aria-current={current}>
      <span>
        <span className={opening ? 'ellipsis' : 'ellipsis muted'}>{visible(opening ?? 'No messages')}</span>
        <small className="ellipsis">
          <code>{shortId(id)}</code>
          {audience !== 'operator' && ` · ${audience}`}
          {exhausted && ` · ${shortfallText(exhausted)}`}
          <span className="narrow-only">
            {' · '}
            <Ago at={session.updatedAt} />
          </span>
        </small>
      </span>
      <span>
        <SessionStatus of={session} />
      </span>
      <span>{session.agent}</span>
      <span>{session.subjectId}</span>
      <span>{session.actor}</span>
      <span>{compact(usage.inputTokens + usage.outputTokens)}</span>
      <span>{costOf(usage)}</span>
      <span>
        <Ago at={session.updatedAt} />
      </span>
    </Link>
  );
}
