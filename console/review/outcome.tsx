import { Undo2 } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { ProposalDetail } from '../../client/index.ts';
import { clip } from '../../values/text.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Button, DecisionForm, Field, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { visible } from '../ui/format.ts';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { WhileOpen } from '../ui/while-open.tsx';
import { useQueueAction } from './queries.ts';
import { noted } from './record.tsx';

const ENDINGS: Partial<Record<ProposalDetail['status'], string>> = {
  approved: 'It has yet to finish running.',
  executed: 'It has run.',
  failed: 'It failed when it ran.',
  expired: 'Nobody decided in time, so nothing was done.',
  withdrawn: 'It was withdrawn, so nothing was done.',
  shadowed: 'It was made in shadow mode, and never runs.',
};

/** `failure` is what the agent was told, which after a skip is not why the call failed. */
function endingOf({ status, failure, outcomeUnknown, deadLetter }: ProposalDetail): string | undefined {
  const skipped = deadLetter?.resolution?.action === 'skip';
  const cause = skipped || !failure ? deadLetter?.detail : failure;
  if (outcomeUnknown)
    return `It may have taken effect, so look in the other system. The last attempt ended in: ${cause}`;
  if (deadLetter?.isOpen) return `It failed, and waits for a reviewer: ${cause}`;
  if (deadLetter?.resolution?.action === 'supply') return 'A reviewer has said that it ran.';
  return status === 'failed' && cause ? `It did not succeed. ${cause}` : ENDINGS[status];
}

/** Who decided and when. It is always in the page, so that a screen reader announces another reviewer's decision. */
export function Outcome({ proposal }: { proposal: ProposalDetail }) {
  const { decision, status, undo, outcomeUnknown, deadLetter } = proposal;
  const ending = endingOf(proposal);
  const tone = (status === 'executed' && !undo) || status === 'approved' ? 'good' : 'plain';
  const toLetter = deadLetter && (
    <Link className="button" href={`/review/${deadLetter.id}`}>
      {deadLetter.isOpen ? 'Resolve it' : 'Its dead letter'}
    </Link>
  );
  return (
    <div role="status">
      {(decision || ending) && (
        <Notice tone={status === 'failed' || outcomeUnknown || deadLetter?.isOpen ? 'warn' : tone} action={toLetter}>
          {decision && (
            <>
              <strong>
                {decision.verdict === 'approve' ? 'Approved' : 'Rejected'} by {decision.actor}
                {decision.via && ` via ${decision.via}`}
              </strong>{' '}
              <Ago at={decision.at} />
              {noted(decision.reason)}{' '}
            </>
          )}
          {ending && visible(ending)}
        </Notice>
      )}
    </div>
  );
}

const UNDO_OUTCOMES = {
  running: { tone: 'info', text: 'It is being undone.' },
  undone: { tone: 'good', text: 'It has been undone.' },
  failed: { tone: 'bad', text: 'The undo failed.' },
  unknown: { tone: 'bad', text: 'The undo may or may not have taken effect.' },
} as const;

function UndoOutcome({ status, detail, sessionId, deadLetterId }: NonNullable<ProposalDetail['undo']>) {
  const { tone, text } = UNDO_OUTCOMES[status];
  const action = deadLetterId && (
    <Link className="button" href={`/review/${deadLetterId}`}>
      Resolve it
    </Link>
  );
  return (
    <Notice tone={tone} action={action}>
      <strong>{text}</strong> {visible(clip(detail, 1000))} See <SessionLink id={sessionId} tab="timeline" />.
    </Notice>
  );
}

/** The latest undo, and the way to ask for one. */
export function Undo({ proposal }: { proposal: ProposalDetail }) {
  const [asking, setAsking] = useState(false);
  const { undo, canUndo, review } = proposal;
  return (
    <>
      {undo && <UndoOutcome {...undo} />}
      {canUndo && (
        <NeedsRole of={[review.role]} to="Undoing it">
          <div className="row">
            <Button icon={Undo2} onClick={() => setAsking(true)}>
              {undo ? 'Try the undo again' : 'Undo'}
            </Button>
          </div>
        </NeedsRole>
      )}
      {asking && <UndoDialog proposal={proposal} onClose={() => setAsking(false)} />}
    </>
  );
}

function UndoDialog({ proposal: { id, tool, canUndo }, onClose }: { proposal: ProposalDetail; onClose(): void }) {
  const undo = useQueueAction((api, reason: string | undefined) => api.proposals.undo(id, { reason }), onClose);
  return (
    <Dialog title={`Undo ${tool}?`} onClose={onClose}>
      <WhileOpen lost={!canUndo && !undo.isPending && 'Someone else has asked for this undo.'}>
        <NeedsConnection to="Undoing">
          <DecisionForm onSend={(form) => undo.mutate(textIn(form, 'reason'))}>
            <Field label="Reason">
              <textarea name="reason" />
            </Field>
            <SubmitRow of={undo} look="danger">
              Run the undo
            </SubmitRow>
          </DecisionForm>
        </NeedsConnection>
      </WhileOpen>
    </Dialog>
  );
}
