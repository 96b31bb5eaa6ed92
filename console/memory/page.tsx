import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Brain } from 'lucide-react';
import { useState } from 'react';
import { Link, useRoute } from 'wouter';
import type { MemoryView, Page, RecalledMemory } from '../../client/index.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useAddress } from '../ui/address.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Filter, SearchBox, Tabs } from '../ui/controls.tsx';
import { visible, words } from '../ui/format.ts';
import { PageHeader, Split } from '../ui/layout.tsx';
import { BY_CURSOR, usePages, VirtualList } from '../ui/list.tsx';
import { SwitchActor } from '../ui/needs.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { MemoryDetail, scopeOf } from './detail.tsx';
import { Flywheel } from './flywheel.tsx';

const KINDS = ['fact', 'schema', 'procedure', 'correction', 'friction', 'audit'] as const;

export type Listed = MemoryView & Partial<Pick<RecalledMemory, 'score' | 'why'>>;

export function MemoryPage() {
  const id = useRoute('/memory/:id')[1]?.id;
  const charted = id === 'flywheel';
  const header = (
    <PageHeader title="Memory">
      <span className="grow" />
      <Tabs
        label="Memory"
        tabs={[
          { name: 'Memories', href: '/memory', current: !charted },
          { name: 'Flywheel', href: '/memory/flywheel', current: charted },
        ]}
      />
    </PageHeader>
  );
  return (
    <div className="pane">
      {header}
      {charted ? <Flywheel /> : <Memories id={id} />}
    </div>
  );
}

function Memories({ id }: { id?: string }) {
  const { api, actor } = useAccount();
  const address = useAddress();
  const sought = address.get('q')?.trim();
  const kind = address.oneOf('kind', KINDS);
  const status = address.oneOf('status', ['retracted']);
  const query = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['memory', 'list', sought, kind, status],
    queryFn: ({ pageParam: cursor }): Promise<Page<Listed>> =>
      sought
        ? api.memories.search({ query: sought, kinds: kind && [kind], limit: 50 })
        : api.memories.list({ kind, status, cursor }),
    placeholderData: keepPreviousData,
  });
  const [lastShown, setLastShown] = useState(0);
  const memories = usePages(query, lastShown);
  const selected = memories.findIndex((memory) => memory.id === id);
  const hrefOf = (memory?: Listed) => address.href({}, memory ? `/memory/${memory.id}` : '/memory');

  return (
    <Split
      lead="list"
      detail={
        id && (
          <MemoryDetail
            key={id}
            id={id}
            ranked={memories[selected]}
            rank={selected + 1}
            onClose={() => address.navigate(hrefOf())}
          />
        )
      }
      placeholder={
        memories.length > 0 && (
          <Empty icon={Brain} title="Choose a memory">
            <p>Search as an agent would ask, to see what ranks and why, or by a customer's id.</p>
          </Empty>
        )
      }
    >
      <div className="bar filters">
        <SearchBox label="Search" value={address.get('q')} onChange={(q) => address.set({ q })} />
        <Filter
          label="Kind"
          all="Any kind"
          options={KINDS}
          value={kind}
          onChange={(next) => address.set({ kind: next })}
        />
        {!sought && (
          <Filter
            label="Status"
            all="Active"
            options={['retracted']}
            value={status}
            onChange={(next) => address.set({ status: next })}
          />
        )}
      </div>
      <Loaded query={query}>
        {() =>
          memories.length === 0 ? (
            <Empty icon={Brain} title={sought || kind || status ? 'No memory matches' : 'Nothing is remembered yet'} />
          ) : (
            <VirtualList
              label="Memories"
              count={memories.length}
              rowHeight={84}
              selected={selected}
              onStep={(by) =>
                memories[selected + by] && address.navigate(hrefOf(memories[selected + by]), { replace: Boolean(id) })
              }
              onRange={(_, last) => setLastShown(last)}
              row={(index) =>
                memories[index] && (
                  <Row memory={memories[index]} href={hrefOf(memories[index])} current={index === selected} />
                )
              }
            />
          )
        }
      </Loaded>
      {!hasRole(actor, ['auditor']) && (
        <div className="footer">
          <Notice action={<SwitchActor to={({ role }) => role === 'admin'} />}>
            You see the spaces, and what agents have learned from you. Admins and auditors see the rest.
          </Notice>
        </div>
      )}
    </Split>
  );
}

function Row({ memory, href, current }: { memory: Listed; href: string; current: boolean }) {
  return (
    <Link href={href} className="item plain" aria-current={current}>
      <span className="two-lines">{visible(memory.text.slice(0, 400))}</span>
      <small className="row">
        {memory.status === 'retracted' ? <Status of="retracted" /> : <Badge>{words(memory.kind)}</Badge>}
        <span className="grow ellipsis">
          {memory.why === undefined ? scopeOf(memory) : [memory.subjectId, memory.why].filter(Boolean).join(' · ')}
        </span>
        {memory.score === undefined ? <Ago at={memory.writtenAt} /> : memory.score.toFixed(2)}
      </small>
    </Link>
  );
}
