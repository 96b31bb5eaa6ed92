import { CheckCheck, Inbox } from 'lucide-react';
import { useEffect } from 'react';
import { Link, useRoute } from 'wouter';
import type { QueueRow } from '../../client/index.ts';
import type { QueueQuery } from '../../resources/overviews.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useAddress } from '../ui/address.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Filter, Tabs } from '../ui/controls.tsx';
import { counted } from '../ui/format.ts';
import { PageHeader, Split } from '../ui/layout.tsx';
import { VirtualList } from '../ui/list.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago, Countdown } from '../ui/time.tsx';
import { toast } from '../ui/toasts.tsx';
import { ItemDetail } from './item.tsx';
import { queueItem, useQueue } from './queries.ts';
import { RetryAll } from './retry-all.tsx';
import { excerptOf, lookOf, reasonText } from './wording.ts';

const KINDS = { proposal: 'Proposals', dead_letter: 'Dead letters', escalation: 'Hand-overs' };

export function ReviewPage() {
  const { api, cache, actor } = useAccount();
  const address = useAddress();
  const id = useRoute('/review/:id')[1]?.id;
  const filter: QueueQuery = {
    state: address.oneOf('state', ['done']) ?? 'open',
    kind: address.oneOf('kind', ['proposal', 'dead_letter', 'escalation']),
    for: address.oneOf('for', ['me']),
  };
  const { head, rows, selected, place, showRange } = useQueue(filter, id);
  const hrefOf = (row?: QueueRow) => address.href({}, row ? `/review/${row.id}` : '/review');

  // An item that is decided leaves the list, and the one after it takes its place.
  const neighbour = (by: 1 | -1) => rows.get(selected < 0 && (by === 1 || !id) ? place : place + by);
  const nextId = id && neighbour(1)?.id;
  useEffect(() => {
    if (nextId) void cache.prefetchQuery(queueItem(api, nextId));
  }, [api, cache, nextId]);

  function step(by: 1 | -1): void {
    const row = neighbour(by) ?? (selected < 0 ? rows.get(0) : undefined);
    if (row) address.navigate(hrefOf(row), { replace: Boolean(id) });
  }

  function advance(outcome: string): void {
    toast(outcome);
    // The reviewer may have moved on while the request was under way.
    if (!location.pathname.endsWith(`/${id}`)) return;
    address.navigate(hrefOf(neighbour(1) ?? neighbour(-1)), { replace: true });
  }

  const total = head.data?.total ?? 0;
  return (
    <Split
      lead="list"
      detail={id && <ItemDetail key={id} id={id} onDone={advance} onClose={() => address.navigate(hrefOf())} />}
      placeholder={
        total > 0 && (
          <Empty icon={Inbox} title={`${counted(total, 'item')} ${filter.state === 'open' ? 'waiting' : 'done'}`}>
            <p>
              Choose one, or press <kbd>j</kbd> to start. <kbd>?</kbd> lists the shortcuts.
            </p>
          </Empty>
        )
      }
    >
      <PageHeader title="Review">
        <span className="grow" />
        {filter.kind === 'dead_letter' && filter.state === 'open' && hasRole(actor, ['reviewer']) && <RetryAll />}
        <Tabs
          label="State"
          tabs={[
            { name: 'Open', href: address.href({ state: '' }, '/review'), current: filter.state === 'open' },
            { name: 'Done', href: address.href({ state: 'done' }, '/review'), current: filter.state === 'done' },
          ]}
        />
      </PageHeader>
      <div className="bar filters">
        <Filter
          label="Kind"
          all="All kinds"
          options={KINDS}
          value={filter.kind}
          onChange={(kind) => address.set({ kind })}
        />
        <Filter
          label="Reviewer"
          all="For anyone"
          options={{ me: 'That I can decide' }}
          value={filter.for}
          onChange={(who) => address.set({ for: who })}
        />
      </div>
      <Loaded query={head}>
        {() =>
          total === 0 ? (
            <NothingHere filter={filter} />
          ) : (
            <VirtualList
              key={JSON.stringify(filter)}
              label="Queue"
              count={total}
              rowHeight={80}
              selected={selected}
              onStep={step}
              onRange={showRange}
              row={(index) => {
                const row = rows.get(index);
                return row ? (
                  <Row row={row} href={hrefOf(row)} current={row.id === id} />
                ) : (
                  <div className="item unloaded" />
                );
              }}
            />
          )
        }
      </Loaded>
    </Split>
  );
}

function NothingHere({ filter }: { filter: QueueQuery }) {
  if (filter.kind || filter.for) return <Empty title="Nothing matches these filters" />;
  if (filter.state === 'done') return <Empty icon={Inbox} title="Nothing has been reviewed yet" />;
  return (
    <Empty icon={CheckCheck} title="Nothing is waiting">
      <p>Proposals, failed calls and hand-overs appear here the moment an agent needs a person.</p>
      <Link className="button" href="/sessions?new=1">
        Start a session
      </Link>
    </Empty>
  );
}

function standingOf({ actor, approvals, reason }: QueueRow, waits: boolean) {
  if (waits && approvals) return `Approved by ${approvals.by.join(', ')}`;
  return actor ? `by ${actor}` : reason && reasonText(reason);
}

function Row({ row, href, current }: { row: QueueRow; href: string; current: boolean }) {
  const { icon: Icon, title } = lookOf(row);
  const waits = row.status === 'pending' || row.status === 'open';
  return (
    <Link href={href} className="item" aria-current={current}>
      <Icon aria-hidden className={row.kind} />
      <span className="row">
        <strong className="ellipsis">{title}</strong>
        <span className="grow ellipsis muted">{row.subjectId}</span>
        <small>
          <Ago at={row.createdAt} />
        </small>
      </span>
      <span className="ellipsis soft">{excerptOf(row)}</span>
      <small className="row">
        {!waits && <Status of={shownStatus(row)} />}
        {waits && row.approvals && (
          <Badge tone="info">
            {row.approvals.by.length} of {row.approvals.quorum}
          </Badge>
        )}
        <span className="grow ellipsis">{standingOf(row, waits)}</span>
        {waits && row.expiresAt && <Countdown to={row.expiresAt} />}
      </small>
    </Link>
  );
}
