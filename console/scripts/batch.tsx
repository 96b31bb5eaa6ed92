// The context, the totals and the table, and only after them the decision.
import { useQuery } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Link } from 'wouter';
import type { Batch, BatchRow } from '../../client/index.ts';
import { counts } from '../../features/scripts/batches/totals.ts';
import { countsText } from '../../resources/batches.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { reasonText } from '../review/wording.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Button } from '../ui/controls.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { counted, visible } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { SwitchActor } from '../ui/needs.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Ago, Countdown } from '../ui/time.tsx';
import { Text, Unfolded, Value } from '../ui/value.tsx';
import { Decision } from './decision.tsx';
import { isPending, useShownRows, useStruck } from './review-state.ts';
import { Code } from './runs.tsx';
import { RowTable } from './table.tsx';
import { Totals } from './totals.tsx';

export function BatchView({ id }: { id: string }) {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['queue', 'batch', id], queryFn: () => api.batches.get(id) });
  return <Loaded query={query}>{(batch) => <Review batch={batch} />}</Loaded>;
}

const isFlagged = ({ flags }: BatchRow) => flags.length > 0;

function Review({ batch }: { batch: Batch }) {
  const { barredBecause, mayGrow, review } = batch;
  const { shown, withheld, showAll } = useShownRows(batch);
  const { struck, strike } = useStruck(batch.id);
  const [onlyFlagged, setOnlyFlagged] = useState(false);
  const [selectedId, select] = useState<string>();
  const flagged = useMemo(() => shown.filter(isFlagged), [shown]);
  const pending = shown.filter(isPending);
  const kept = pending.filter(({ id }) => !struck.has(id));
  const selected = shown.find(({ id }) => id === selectedId);
  const waits = batch.status === 'pending';
  const mayDecide = waits && !barredBecause;
  const filters = onlyFlagged && flagged.length > 0;

  return (
    <div className="batch">
      <Context batch={batch} />
      {waits ? (
        <Totals
          batch={batch}
          name="Rows to approve"
          rows={kept}
          note={kept.length < pending.length ? `${pending.length - kept.length} struck` : undefined}
        />
      ) : (
        <Totals batch={batch} name="Rows approved or run" rows={shown.filter(counts)} note={`of ${shown.length}`} />
      )}
      <div className="stack">
        <div className="row wrap">
          <h3 className="grow">{countsText(batch.counts)}</h3>
          {flagged.length > 0 && (
            <Button icon={TriangleAlert} aria-pressed={filters} onClick={() => setOnlyFlagged(!onlyFlagged)}>
              Only the {flagged.length} flagged
            </Button>
          )}
          {mayDecide && flagged.length > 0 && (
            <Button disabled={!kept.some(isFlagged)} onClick={() => strike(kept.filter(isFlagged), true)}>
              Strike flagged
            </Button>
          )}
          {mayDecide && (
            <Button disabled={kept.length === pending.length} onClick={() => strike(pending, false)}>
              Unstrike all
            </Button>
          )}
        </div>
        <RowTable
          key={`${filters}`}
          batch={batch}
          rows={filters ? flagged : shown}
          struck={struck}
          onStrike={mayDecide ? strike : undefined}
          selectedId={selectedId}
          onSelect={select}
        />
        {mayDecide && (
          <small>
            Untick a row to strike it.{' '}
            <span className="wide-only">In the table, the arrows move and Space strikes.</span>
          </small>
        )}
      </div>
      {withheld > 0 && (
        <Notice tone="warn" action={<Button onClick={showAll}>Add to the table</Button>}>
          {counted(withheld, 'row')} joined or changed while you were reading. Your decision covers only the table.
        </Notice>
      )}
      {mayGrow && <Notice tone="info">The script is still at work, so more rows may join.</Notice>}
      {waits && barredBecause && (
        <Notice action={<SwitchActor to={(other) => hasRole(other, [review.role])} />}>{barredBecause}.</Notice>
      )}
      {!barredBecause && <Decision batch={batch} rows={pending} struck={struck} />}
      {selected && <RowDetail row={selected} />}
    </div>
  );
}

function Context({ batch }: { batch: Batch }) {
  const { agent, sessionId, createdAt, review, request, code, rows } = batch;
  const expiresAt = rows.find(isPending)?.expiresAt;
  const reasons = new Set(rows.flatMap(({ held }) => (held ? reasonText(held.reason) : [])));
  return (
    <>
      <Facts
        across
        of={{
          Agent: agent,
          Session: <SessionLink id={sessionId} />,
          Proposed: <Ago at={createdAt} />,
          Held: [...reasons].join('; '),
          Approvals: review.quorum > 1 && `${review.quorum} for each row`,
          Deadline: expiresAt && <Countdown to={expiresAt} />,
        }}
      />
      <div className="card">
        <Disclosure
          summary={
            <>
              <strong>Request</strong> <span className="grow ellipsis soft">{visible(request.slice(0, 300))}</span>
            </>
          }
        >
          <Text>{request}</Text>
        </Disclosure>
        <Disclosure summary={<strong>The script that proposed these</strong>}>
          <Code>{code}</Code>
        </Disclosure>
      </div>
    </>
  );
}

function RowDetail({ row }: { row: BatchRow }) {
  const { id, number, args, flags, held, dryRun, approvedBy, decision, result, failure, deadLetterId } = row;
  return (
    <Section title={`Row ${number}`} aside={<Link href={`/review/${id}`}>Open it by itself</Link>}>
      <div className="card padded">
        <Unfolded value>
          <Value key={id} of={args} />
        </Unfolded>
      </div>
      <Facts
        of={{
          Flagged: visible(flags.map(({ detail }) => detail).join('. ')),
          Held: held && visible(held.detail),
          'Dry run': dryRun && <Text>{dryRun.text}</Text>,
          'Approved by': approvedBy.join(', '),
          'Rejected by': row.status === 'rejected' && decision?.actor,
          Reason: decision?.reason && visible(decision.reason),
          Result: result && <Text code>{result}</Text>,
          Failure: failure && <Text>{failure}</Text>,
          'Dead letter': deadLetterId && <Link href={`/review/${deadLetterId}`}>Resolve it</Link>,
        }}
      />
    </Section>
  );
}
