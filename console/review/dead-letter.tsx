import { useState } from 'react';
import type { DeadLetter, Resolution } from '../../client/index.ts';
import type { Json } from '../../core/json.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Button, Field, Form, Id, textIn } from '../ui/controls.tsx';
import { words } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { parsed, Text, useJsonToggle } from '../ui/value.tsx';
import type { OnDone } from './item.tsx';
import { useQueueAction } from './queries.ts';
import { reasonText } from './wording.ts';

const EFFECTS = {
  tool: {
    retry: 'Run it again, with the same idempotency key.',
    skip: 'Tell the agent that it failed.',
    supply: 'It did run: give the agent its result.',
  },
  model: { retry: 'Call the model again.', skip: 'Let the turn fail.' },
};

export function DeadLetterView({ letter, onDone }: { letter: DeadLetter; onDone: OnDone }) {
  const { resolution, status } = letter;
  const args = useJsonToggle();
  return (
    <>
      <Facts
        across
        of={{ Session: <SessionLink id={letter.sessionId} tab="timeline" />, Failed: <Ago at={letter.createdAt} /> }}
      />
      <div role="status">
        {resolution && (
          <Notice tone="good">
            <strong>Resolved{resolution.actor && ` by ${resolution.actor}`}</strong> <Ago at={resolution.at} />:{' '}
            {words(resolution.action).toLowerCase()}.
          </Notice>
        )}
      </div>
      <Notice tone={status === 'open' ? 'warn' : 'plain'}>
        <strong>{reasonText(letter.reason)}.</strong>{' '}
        {letter.reason === 'outcome_unknown' &&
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
      {status === 'open' && (
        <Section title="Resolution">
          <NeedsRole of={['reviewer']} to="Resolving it">
            <NeedsConnection to="A resolution">
              <ResolutionForm letter={letter} onDone={onDone} />
            </NeedsConnection>
          </NeedsRole>
        </Section>
      )}
    </>
  );
}

function ResolutionForm({ letter, onDone }: { letter: DeadLetter; onDone: OnDone }) {
  const [action, setAction] = useState<Resolution['action']>();
  const resolve = useQueueAction(
    (api, asked: Resolution) => api.deadLetters.resolve(letter.id, asked),
    () => onDone(`Resolved ${letter.tool ?? 'the model call'}`),
  );
  function send(form: FormData): void {
    const reason = textIn(form, 'reason');
    if (action === 'supply') resolve.mutate({ action, reason, result: parsed(`${form.get('result')}`) as Json });
    else if (action) resolve.mutate({ action, reason });
  }
  return (
    <Form onSend={send}>
      <div className="card">
        {Object.entries(EFFECTS[letter.kind]).map(([name, effect]) => (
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
    </Form>
  );
}
