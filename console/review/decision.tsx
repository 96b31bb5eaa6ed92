import { Check, Pencil, X } from 'lucide-react';
import { useRef, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Decision as Asked, ProposalDetail } from '../../client/index.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { Button, Field, Form, focusOnMount, textIn } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, SwitchActor } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { pretty } from '../ui/value.tsx';
import { EditForm } from './edit.tsx';
import type { OnDone } from './item.tsx';
import { useQueueAction } from './queries.ts';

interface Props {
  proposal: ProposalDetail;
  barredBecause: string | null;
  onDone: OnDone;
}

export function Decision({ proposal, barredBecause, onDone }: Props) {
  const { review, approvals, ledBy } = proposal;
  // A decision quotes the revision that the reviewer has read, never one that arrived while they were reading.
  const [read, setRead] = useState(proposal);
  const progress = `${approvals.length} of ${review.quorum} approvals${approvals.length > 0 ? `: ${approvals.map(({ actor }) => actor).join(', ')}` : ''}`;

  return (
    <Section title="Decision" aside={review.quorum > 1 && <small>{progress}</small>}>
      {barredBecause ? (
        <Notice action={<SwitchActor to={(other) => hasRole(other, [review.role]) && !ledBy.includes(other.id)} />}>
          {barredBecause}.
        </Notice>
      ) : read.digest !== proposal.digest ? (
        <>
          <Notice tone="warn" action={<Button onClick={() => setRead(proposal)}>I have read the change</Button>}>
            Another reviewer has edited the arguments.
          </Notice>
          <Diff before={pretty(read.args)} after={pretty(proposal.args)} names={['Before', 'Now']} />
        </>
      ) : (
        <NeedsConnection to="A decision">
          <Choices proposal={proposal} onDone={onDone} />
        </NeedsConnection>
      )}
    </Section>
  );
}

function Choices({ proposal, onDone }: Omit<Props, 'barredBecause'>) {
  const { id, tool, digest, status, approvals, confirmedBy } = proposal;
  const { actor } = useAccount();
  const [mode, setMode] = useState<'edit' | 'reject'>();
  const approveButton = useRef<HTMLButtonElement>(null);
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
  const mayApprove = status === 'pending' && !endorsed && !decide.isPending;
  const mayEdit = status === 'pending' && confirmedBy === null;
  const choose = (next?: typeof mode) => {
    decide.reset();
    setMode(next);
  };

  // No key decides by itself: each leads here, past the justification.
  const options = { enabled: !mode, preventDefault: true };
  useHotkeys('a', () => approveButton.current?.focus(), options);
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
        <Form onSend={(form) => decide.mutate({ decision: 'reject', reason: textIn(form, 'reason') })}>
          <Field label="Reason, which the agent is told">
            <input ref={focusOnMount} name="reason" required pattern=".*\S.*" maxLength={10_000} autoComplete="off" />
          </Field>
          <div className="row">
            <Button type="submit" look="danger" icon={X} disabled={decide.isPending}>
              Reject {tool}
            </Button>
            {cancel}
          </div>
        </Form>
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
          </div>
        </>
      )}
      <Failure of={decide.error} />
    </>
  );
}
