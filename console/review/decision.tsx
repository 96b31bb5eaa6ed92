import { Check, Pencil, X } from 'lucide-react';
import { type KeyboardEvent, useRef, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Decision as Asked, ProposalDetail } from '../../client/index.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { Button, DecisionForm, Field, focusOnMount, textIn } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { words } from '../ui/format.ts';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, SwitchActor } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { CONFIRM_KEYS, confirms } from '../ui/typing.ts';
import { pretty } from '../ui/value.tsx';
import { WhileOpen } from '../ui/while-open.tsx';
import { EditForm } from './edit.tsx';
import type { OnDone } from './item.tsx';
import { useQueueAction } from './queries.ts';

interface Props {
  proposal: ProposalDetail;
  barredBecause: string | null;
  onDone: OnDone;
}

export const isWaiting = ({ status }: ProposalDetail) => status === 'pending' || status === 'awaiting_confirmation';

function endingOf({ decision, status }: ProposalDetail): string {
  if (decision)
    return `${decision.actor} has already ${decision.verdict === 'approve' ? 'approved' : 'rejected'} this.`;
  return `This takes no decision now: it is ${words(status).toLowerCase()}.`;
}

export function Decision({ proposal, barredBecause, onDone }: Props) {
  const { review, approvals, ledBy } = proposal;
  // A decision quotes the revision that the reviewer has read, never one that arrived while they were reading.
  const [read, setRead] = useState(proposal);
  const progress = `${approvals.length} of ${review.quorum} approvals`;
  const ended = !isWaiting(proposal) && endingOf(proposal);
  const barred = !ended && barredBecause && `${barredBecause}.`;
  const changed = !ended && !barred && read.digest !== proposal.digest;
  const lost = ended || barred || (changed && 'Another reviewer has edited the arguments.');
  const action = barred ? (
    <SwitchActor to={(other) => hasRole(other, [review.role]) && !ledBy.includes(other.id)} />
  ) : (
    changed && <Button onClick={() => setRead(proposal)}>I have read the change</Button>
  );

  return (
    <Section title="Decision" aside={review.quorum > 1 && <small>{progress}</small>}>
      <WhileOpen lost={lost} action={action}>
        <NeedsConnection to="A decision">
          <Choices
            proposal={{ ...proposal, args: read.args, digest: read.digest }}
            lost={Boolean(lost)}
            onDone={onDone}
          />
        </NeedsConnection>
      </WhileOpen>
      {changed && <Diff before={pretty(read.args)} after={pretty(proposal.args)} names={['Before', 'Now']} />}
    </Section>
  );
}

function Choices({ proposal, lost, onDone }: Omit<Props, 'barredBecause'> & { lost: boolean }) {
  const { id, tool, digest, status, approvals, confirmedBy } = proposal;
  const { actor } = useAccount();
  const [mode, setMode] = useState<'edit' | 'reject'>();
  const approveButton = useRef<HTMLButtonElement>(null);
  const [byShortcut, setByShortcut] = useState(false);
  const decide = useQueueAction(
    (api, asked: Omit<Asked, 'digest'>) => api.proposals.decide(id, { ...asked, digest }),
    ({ decision }) =>
      onDone(
        decision
          ? `${decision.verdict === 'approve' ? 'Approved' : 'Rejected'} ${tool}`
          : `Approved ${tool}. It needs another reviewer too`,
      ),
  );
  const endorsed = approvals.some((approval) => approval.actor === actor.id);
  const mayApprove = status !== 'awaiting_confirmation' && !endorsed && !decide.isPending;
  const mayEdit = status !== 'awaiting_confirmation' && confirmedBy === null;
  const choose = (next?: typeof mode) => {
    decide.reset();
    setMode(next);
  };

  function goToApprove(): void {
    approveButton.current?.focus();
    setByShortcut(mayApprove);
  }

  /** The `a` that led here may have been part of a word, which a space or Enter would end. */
  function onlyByChord(event: KeyboardEvent<HTMLButtonElement>): void {
    if (event.key !== 'Enter' && event.key.length > 1) return;
    event.preventDefault();
    if (confirms(event)) event.currentTarget.click();
    else if (event.key !== 'Enter') event.currentTarget.blur();
  }

  // No key decides by itself: each leads here, past the justification.
  const options = { enabled: !mode && !lost, preventDefault: true };
  useHotkeys('a', goToApprove, options);
  useHotkeys('e', () => mayEdit && choose('edit'), options);
  useHotkeys('r', () => choose('reject'), options);

  const cancel = (
    <Button look="quiet" onClick={() => choose()}>
      Cancel
    </Button>
  );
  return (
    <>
      {mode === 'edit' && (
        <EditForm
          args={proposal.args}
          busy={decide.isPending}
          cancel={cancel}
          onApprove={(args, reason) => decide.mutate({ decision: 'approve', args, reason })}
        />
      )}
      {mode === 'reject' && (
        <DecisionForm onSend={(form) => decide.mutate({ decision: 'reject', reason: textIn(form, 'reason') })}>
          <Field label="Reason, which the agent is told">
            <input ref={focusOnMount} name="reason" required pattern=".*\S.*" maxLength={10_000} autoComplete="off" />
          </Field>
          <div className="row">
            <Button type="submit" look="danger" icon={X} disabled={decide.isPending}>
              Reject {tool}
            </Button>
            {cancel}
          </div>
        </DecisionForm>
      )}
      {!mode && (
        <>
          {endorsed && <Notice>You have approved this. It needs another reviewer too.</Notice>}
          <div className="row wrap choices">
            <Button
              ref={approveButton}
              look="primary"
              icon={Check}
              hint="a"
              disabled={!mayApprove}
              onKeyDown={byShortcut ? onlyByChord : undefined}
              onBlur={({ currentTarget }) => setByShortcut(byShortcut && document.activeElement === currentTarget)}
              onClick={() => decide.mutate({ decision: 'approve' })}
            >
              Approve
            </Button>
            <Button icon={Pencil} hint="e" disabled={!mayEdit} onClick={() => choose('edit')}>
              Edit
            </Button>
            <Button icon={X} hint="r" onClick={() => choose('reject')}>
              Reject
            </Button>
            <small role="status">{byShortcut && `${CONFIRM_KEYS} approves.`}</small>
          </div>
        </>
      )}
      <Failure of={decide.error} />
    </>
  );
}
