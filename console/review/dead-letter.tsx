import { useState } from 'react';
import { Link } from 'wouter';
import type { DeadLetter, Resolution } from '../../client/index.ts';
import type { Json } from '../../values/json.ts';
import { hasRole } from '../data/account.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Button, DecisionForm, Field, Id, textIn } from '../ui/controls.tsx';
import { visible, words } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole, SwitchActor } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { parsed, Text, useJsonToggle } from '../ui/value.tsx';
import { useEver, WhileOpen } from '../ui/while-open.tsx';
import type { OnDone } from './item.tsx';
import { useQueueAction } from './queries.ts';
import { Approvals, Resolved } from './record.tsx';
import { reasonText } from './wording.ts';

const EFFECTS = {
  tool: {
    retry: 'Run it again, with the same idempotency key.',
    skip: 'Tell the agent that it failed.',
    supply: 'It did run: give the agent its result.',
  },
  undo: {
    retry: 'Run the undo again.',
    skip: 'Give the undo up. The action stands.',
    supply: 'It has been undone: record how.',
  },
  model: { retry: 'Call the model again.', skip: 'Let the turn fail.' },
};

function endingOf({ status, resolution }: DeadLetter): string | undefined {
  if (status === 'open') return undefined;
  if (!resolution) return 'This call has been withdrawn.';
  return resolution.actor
    ? `${resolution.actor} has already chosen to ${resolution.action} this.`
    : 'The call has returned after all.';
}

interface Props {
  letter: DeadLetter;
  barredBecause: string | null;
  onDone: OnDone;
}

export function DeadLetterView({ letter, barredBecause, onDone }: Props) {
  const { resolution, status, review, proposalId, undoes, ledBy = [], approvals = [] } = letter;
  const wasOpen = useEver(status === 'open');
  const progress = `A retry has ${approvals.length} of ${review?.quorum} approvals`;
  const otherActor = status === 'open' && review && (
    <SwitchActor to={(other) => hasRole(other, [review.role]) && !ledBy.includes(other.id)} />
  );
  const args = useJsonToggle();
  return (
    <>
      <Facts
        across
        of={{
          Customer: letter.subjectId && visible(letter.subjectId),
          Session: <SessionLink id={letter.sessionId} tab="timeline" />,
          Failed: <Ago at={letter.createdAt} />,
          'Allowed by': proposalId && <Link href={`/review/${proposalId}`}>Its proposal</Link>,
          'An undo of': undoes && <Link href={`/review/${undoes}`}>Its proposal</Link>,
        }}
      />
      <div role="status">{resolution && <Resolved as={resolution} />}</div>
      <Notice tone={status === 'open' ? 'warn' : 'plain'}>
        <strong>{reasonText(letter.reason)}.</strong>{' '}
        {letter.reason === 'outcome_unknown' &&
          status === 'open' &&
          'It may have taken effect. Look in the other system before you retry it.'}
      </Notice>
      <Section title="Last failure">
        <div className="card padded">
          <Text>{letter.detail}</Text>
        </div>
      </Section>
      {letter.args && (
        <Section title="Arguments" aside={args.toggle}>
          {args.show(letter.args)}
          <Facts
            of={{
              'Idempotency key': letter.idempotencyKey && (
                <Id value={letter.idempotencyKey} label="the idempotency key" />
              ),
            }}
          />
        </Section>
      )}
      <Approvals of={letter} />
      {wasOpen && (
        <Section title="Resolution" aside={review && review.quorum > 1 && <small>{progress}</small>}>
          <NeedsRole of={['reviewer']} to="Resolving it">
            <WhileOpen lost={endingOf(letter) ?? (barredBecause && `${barredBecause}.`)} action={otherActor}>
              <NeedsConnection to="A resolution">
                <ResolutionForm letter={letter} onDone={onDone} />
              </NeedsConnection>
            </WhileOpen>
          </NeedsRole>
        </Section>
      )}
    </>
  );
}

function ResolutionForm({ letter, onDone }: Omit<Props, 'barredBecause'>) {
  const called = letter.undoes ? `the undo of ${letter.tool}` : (letter.tool ?? 'the model call');
  const [action, setAction] = useState<Resolution['action']>();
  const resolve = useQueueAction(
    (api, asked: Resolution) => api.deadLetters.resolve(letter.id, asked),
    ({ status }) =>
      onDone(status === 'open' ? `A retry of ${called} needs another reviewer too` : `Resolved ${called}`),
  );
  function send(form: FormData): void {
    const reason = textIn(form, 'reason');
    if (action === 'supply') resolve.mutate({ action, reason, result: parsed(`${form.get('result')}`) as Json });
    else if (action) resolve.mutate({ action, reason });
  }
  return (
    <DecisionForm onSend={send}>
      {letter.idempotent === false && (
        <Notice tone="warn">
          <strong>This is not idempotent.</strong> If {called} has taken effect, a retry does it a second time.
        </Notice>
      )}
      <div className="card">
        {Object.entries(EFFECTS[letter.undoes ? 'undo' : letter.kind]).map(([name, effect]) => (
          <label key={name} className="line">
            <input type="radio" name="action" required onChange={() => setAction(name as Resolution['action'])} />
            <span>
              <strong>{words(name)}</strong> <span className="soft">{effect}</span>
            </span>
          </label>
        ))}
      </div>
      {action === 'supply' && (
        <Field label="Result, as text or JSON">
          <textarea name="result" className="code" required />
        </Field>
      )}
      <Field label="Note for the record (optional)">
        <input name="reason" maxLength={10_000} autoComplete="off" />
      </Field>
      <Failure of={resolve.error} />
      <div className="row">
        <Button type="submit" look="primary" disabled={!action || resolve.isPending}>
          Resolve
        </Button>
      </div>
    </DecisionForm>
  );
}
