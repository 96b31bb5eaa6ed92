import { useQuery } from '@tanstack/react-query';
import type { QueueItem } from '../../client/index.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { ofFeatures } from '../app/features.ts';
import { useAccount } from '../data/account.ts';
import { Status } from '../ui/badge.tsx';
import { Detail } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { DeadLetterView } from './dead-letter.tsx';
import { HandOverView } from './hand-over.tsx';
import { ProposalView } from './proposal.tsx';
import { queueItem } from './queries.ts';
import { lookOf } from './wording.ts';

/** Hears that the reviewer has settled the item, and how. */
export type OnDone = (outcome: string) => void;

function titleOf({ kind, item }: QueueItem): string {
  const batch = kind === 'batch' ? item : undefined;
  return lookOf({
    kind,
    batch,
    reason: 'reason' in item ? item.reason : null,
    tool: ('tool' in item && item.tool) || null,
  }).title;
}

const statusOf = ({ kind, item }: QueueItem) => (kind === 'proposal' ? shownStatus(item) : item.status);

export function ItemDetail({ id, onDone, onClose }: { id: string; onDone: OnDone; onClose(): void }) {
  const query = useQuery(queueItem(useAccount().api, id));
  const { data } = query;
  return (
    <Detail title={data ? titleOf(data) : 'Item'} aside={data && <Status of={statusOf(data)} />} onClose={onClose}>
      <Loaded query={query}>
        {(entry) => {
          if (entry.kind === 'batch') {
            const [BatchView] = ofFeatures('batchViews');
            return BatchView && <BatchView id={id} />;
          }
          if (entry.kind === 'proposal')
            return <ProposalView proposal={entry.item} barredBecause={entry.barredBecause} onDone={onDone} />;
          if (entry.kind === 'dead_letter')
            return <DeadLetterView letter={entry.item} barredBecause={entry.barredBecause} onDone={onDone} />;
          return <HandOverView escalation={entry.item} onDone={onDone} />;
        }}
      </Loaded>
    </Detail>
  );
}
