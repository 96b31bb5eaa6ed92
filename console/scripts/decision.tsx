import { Check, X } from 'lucide-react';
import { useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Batch, BatchRow } from '../../client/index.ts';
import { useQueueAction } from '../review/queries.ts';
import { Button, DecisionForm, Field, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { counted } from '../ui/format.ts';
import { NeedsConnection } from '../ui/needs.tsx';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import { unsentIf } from '../ui/unsent.ts';
import { Totals } from './totals.tsx';

interface Chosen {
  approve: BatchRow[];
  strike: BatchRow[];
}

function nameOf({ approve, strike }: Chosen): string {
  if (approve.length === 0) return `Reject ${counted(strike.length, 'row')}`;
  return `Approve ${counted(approve.length, 'row')}${strike.length > 0 ? `, strike ${strike.length}` : ''}`;
}

interface Props {
  batch: Batch;
  /** The pending rows of the table. */
  rows: BatchRow[];
  struck: Set<string>;
}

export function Decision({ batch, rows, struck }: Props) {
  // The dialog keeps the rows that it was opened with, so a live update cannot change what it sends.
  const [asked, setAsked] = useState<Chosen>();
  const chosen = {
    approve: rows.filter((row) => !struck.has(row.id) && !row.approvedByYou),
    strike: rows.filter((row) => struck.has(row.id)),
  };
  const hasChoice = chosen.approve.length + chosen.strike.length > 0;
  const rejectAll = () => rows.length > 0 && setAsked({ approve: [], strike: rows });
  useHotkeys('a', () => hasChoice && setAsked(chosen), { enabled: !asked, preventDefault: true });
  useHotkeys('r', rejectAll, { enabled: !asked, preventDefault: true });
  return (
    <>
      {rows.some(({ approvedByYou }) => approvedByYou) && (
        <Notice>The rows that you have approved need another reviewer too.</Notice>
      )}
      {rows.length > 0 && (
        <div className="row wrap choices" {...unsentIf(chosen.strike.length > 0)}>
          {hasChoice && (
            <Button look="primary" icon={Check} hint="a" onClick={() => setAsked(chosen)}>
              {nameOf(chosen)}
            </Button>
          )}
          <Button icon={X} hint="r" onClick={rejectAll}>
            Reject all
          </Button>
        </div>
      )}
      {asked && <Confirmation batch={batch} asked={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

const quoted = (rows: BatchRow[]) => rows.map(({ id, digest }) => ({ id, digest }));

function Confirmation({ batch, asked, onClose }: { batch: Batch; asked: Chosen; onClose(): void }) {
  const { approve, strike } = asked;
  const flagged = approve.filter(({ flags }) => flags.length > 0).length;
  const decide = useQueueAction(
    (api, reason?: string) =>
      api.batches.decide(batch.id, { approve: quoted(approve), strike: quoted(strike), reason }),
    () => {
      onClose();
      // The page stays, as each row's outcome is still to come.
      toast(`Approved ${counted(approve.length, 'row')} of ${batch.tool}, and struck ${strike.length}`);
    },
  );
  return (
    <Dialog title={`${nameOf(asked)}?`} onClose={onClose}>
      {approve.length > 0 && <Totals batch={batch} name={`Calls of ${batch.tool}`} rows={approve} />}
      {flagged > 0 && <Notice tone="warn">This approves {counted(flagged, 'flagged row')}.</Notice>}
      <NeedsConnection to="A decision">
        <DecisionForm onSend={(form) => decide.mutate(textIn(form, 'reason'))}>
          <Field label={strike.length > 0 ? 'Reason, which the script is told' : 'Note'}>
            <input name="reason" required={strike.length > 0} pattern=".*\S.*" maxLength={10_000} autoComplete="off" />
          </Field>
          <SubmitRow of={decide} look={approve.length > 0 ? 'primary' : 'danger'}>
            {approve.length > 0 ? 'Approve' : 'Reject'}
          </SubmitRow>
        </DecisionForm>
      </NeedsConnection>
    </Dialog>
  );
}
