import { useQuery } from '@tanstack/react-query';
import { Mic, MicOff, PhoneOff } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link } from 'wouter';
import type { Disclosure } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { AgentField } from '../sessions/agent-field.tsx';
import { SessionLink } from '../sessions/link.tsx';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { PageHeader, Scroller } from '../ui/layout.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { Empty, explain, Loaded, Notice } from '../ui/states.tsx';
import { placeCall } from './microphone.ts';
import { CallTranscript } from './transcript.tsx';

function useDisclosures() {
  const { api } = useAccount();
  return useQuery({ queryKey: ['disclosures'], queryFn: api.calls.disclosures });
}

/** Shown only where the config has `voice`. */
export function CallLink() {
  if (!useDisclosures().data?.items.length) return null;
  return (
    <Link className="button" href="/sessions/call">
      <Mic aria-hidden />
      Call
    </Link>
  );
}

export function CallPage() {
  return (
    <div className="pane">
      <PageHeader title="Call the agent" />
      <Scroller label="Call">
        <NeedsRole of={['operator']} to="Calling the agent">
          <Loaded query={useDisclosures()}>
            {({ items }) =>
              items.length > 0 ? <Call disclosures={items} /> : <Empty icon={MicOff} title="The config has no voice" />
            }
          </Loaded>
        </NeedsRole>
      </Scroller>
    </div>
  );
}

function Call({ disclosures }: { disclosures: Disclosure[] }) {
  const { api } = useAccount();
  const [chosen, setChosen] = useState(0);
  const [live, setLive] = useState<AbortController>();
  const [sessionId, setSessionId] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const { jurisdiction = '', text } = disclosures[chosen] ?? {};
  useEffect(() => () => live?.abort(), [live]);

  async function call(form: FormData): Promise<void> {
    const over = new AbortController();
    over.signal.addEventListener('abort', () => setLive(undefined));
    setLive(over);
    setProblem(undefined);
    setSessionId(undefined);
    const start = () => api.calls.start({ agent: textIn(form, 'agent'), jurisdiction, recordingConsent: true });
    await placeCall(start, over).then(setSessionId, (error: Error) => {
      const why = error instanceof TypeError ? explain(error) : error.message;
      if (!over.signal.aborted) setProblem(`The call could not start: ${why}`);
      over.abort();
    });
  }

  return (
    <>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {live ? (
        <Notice
          tone="warn"
          action={
            <Button look="danger" icon={PhoneOff} onClick={() => live.abort()}>
              Hang up
            </Button>
          }
        >
          {sessionId
            ? 'Your microphone is on, and is being recorded. Speak to interrupt.'
            : 'Waiting for the microphone.'}
        </Notice>
      ) : (
        <Form onSend={call}>
          <div className="field-row">
            <Field label="Where you are">
              <select value={chosen} onChange={({ target }) => setChosen(Number(target.value))}>
                {disclosures.map((each, index) => (
                  <option key={each.jurisdiction} value={index}>
                    {each.jurisdiction}
                  </option>
                ))}
              </select>
            </Field>
            <AgentField />
          </div>
          <Notice>{text}</Notice>
          <label className="row">
            <input key={jurisdiction} type="checkbox" required />I agree to this call being recorded
          </label>
          <div className="row end">
            <Button type="submit" look="primary" icon={Mic}>
              Start the call
            </Button>
          </div>
        </Form>
      )}
      {sessionId && (
        <>
          <p>
            Its session, with the evidence for each reply: <SessionLink id={sessionId} />
          </p>
          <CallTranscript sessionId={sessionId} />
        </>
      )}
    </>
  );
}
