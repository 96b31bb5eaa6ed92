import { notifyManager } from '@tanstack/react-query';
import { CloudOff, RefreshCw, TriangleAlert } from 'lucide-react';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { useAccount } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { type Action, discard, flush, type Queued, useOutbox } from '../data/outbox.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { counted, words } from '../ui/format.ts';
import { Ago } from '../ui/time.tsx';

/** Says when the page is not live, and what this device has yet to deliver. */
export function SyncBar() {
  const account = useAccount();
  const online = useOnline();
  const queued = useOutbox(account);
  const [listing, setListing] = useState(false);
  const refused = queued.filter(({ refusal }) => refusal).length;
  const pending = queued.length - refused;
  // biome-ignore lint/correctness/useExhaustiveDependencies: coming back online is the reason to run
  useEffect(() => void flush(account), [account, online]);
  if (online && queued.length === 0) return null;

  const isBrief = online && queued.every(({ refusal, putOff }) => !refusal && !putOff);
  const Icon = !online ? CloudOff : refused > 0 ? TriangleAlert : RefreshCw;
  return (
    <div className={isBrief ? 'sync-bar if-slow' : 'sync-bar'} role="status">
      <Icon aria-hidden />
      <span className="grow">
        {!online && <LastSynced />}
        {pending > 0 && <strong>{counted(pending, 'action')} pending sync. </strong>}
        {refused > 0 && <strong>{counted(refused, 'action')} refused.</strong>}
      </span>
      {queued.length > 0 && <Button onClick={() => setListing(true)}>Show</Button>}
      {listing && (
        <Dialog title="Not yet delivered" onClose={() => setListing(false)}>
          <ol className="rows">
            {queued.map((each) => (
              <QueuedRow key={each.id} {...each} />
            ))}
          </ol>
          <p className="muted">
            One that was sent just as the connection failed may have arrived, even if you discard it.
          </p>
        </Dialog>
      )}
    </div>
  );
}

const TIMELESS: unknown[] = ['installation', 'file'];

/** Gives the age of the oldest part of the page, as the count beside Review is always fresh. */
function LastSynced() {
  const queries = useAccount().cache.getQueryCache();
  const oldest = useSyncExternalStore(
    (onChange) => queries.subscribe(notifyManager.batchCalls(onChange)),
    () => {
      const shown = queries.findAll({ type: 'active', predicate: ({ queryKey }) => !TIMELESS.includes(queryKey[0]) });
      return Math.min(...shown.map(({ state }) => state.dataUpdatedAt || Infinity));
    },
  );
  return (
    <>
      Offline. This is the last synced state
      {oldest < Infinity && (
        <>
          {' '}
          (<Ago at={new Date(oldest).toISOString()} />)
        </>
      )}
      .{' '}
    </>
  );
}

function describe(action: Action): string {
  if (action.type === 'start') return `New session: ${action.session.input}`;
  if (action.type === 'rate') return `Thumbs ${action.rating.rating}`;
  if (action.type === 'stop') return 'Stop the turn';
  return 'text' in action ? `${words(action.type)}: ${action.text}` : `${words(action.type)} the session`;
}

function QueuedRow({ id, at, action, refusal, putOff }: Queued) {
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{describe(action)}</p>
        <p className="muted">{refusal ?? putOff?.because ?? <Ago at={at} />}</p>
      </div>
      <Badge tone={refusal ? 'bad' : 'warn'}>{refusal ? 'Refused' : 'Pending sync'}</Badge>
      <Button onClick={() => discard(id)}>Discard</Button>
    </li>
  );
}
