import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { SentRequest as Sent } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { counted, words } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { pretty, Text } from '../ui/value.tsx';

const LATEST_MESSAGES = 20;

/** The API works a request out from the whole log, so it is read only when someone asks. */
export function SentRequest(props: { sessionId: string; seq: number }) {
  return (
    <div className="card">
      <Disclosure summary={<strong>What the provider was sent</strong>}>
        <Reading {...props} />
      </Disclosure>
    </div>
  );
}

function Reading({ sessionId, seq }: { sessionId: string; seq: number }) {
  const { api } = useAccount();
  const query = useQuery({
    queryKey: ['sent', sessionId, seq],
    queryFn: () => api.sessions.modelRequest(sessionId, seq),
  });
  return <Loaded query={query}>{(sent) => <Request sent={sent} />}</Loaded>;
}

function textOf(message: Sent['messages'][number]): string {
  if (message.role !== 'assistant') return message.text;
  return message.parts
    .map((part) =>
      part.type === 'text' ? part.text : part.type === 'call' ? `${part.name} ${part.arguments}` : '(opaque reasoning)',
    )
    .join('\n');
}

function Request({ sent: { provider, model, masked, bypass, exact, system, tools, messages } }: { sent: Sent }) {
  const [first, setFirst] = useState(Math.max(0, messages.length - LATEST_MESSAGES));
  if (!exact)
    return <p>It cannot be rebuilt exactly: the release that sent it rendered other text than this one does.</p>;
  return (
    <>
      <p className="row wrap">
        <Badge tone={masked ? 'good' : 'warn'}>{masked ? 'Masked' : 'Not masked'}</Badge>
        <span className="soft">
          To {provider}/{model}
          {bypass && `. ${words(bypass)}`}
        </span>
      </p>
      {Object.entries({ 'System prompt': system, [counted(tools.length, 'tool')]: pretty(tools) }).map(
        ([name, text]) => (
          <details key={name} className="fine-print">
            <summary>{name}</summary>
            <Text code>{text}</Text>
          </details>
        ),
      )}
      {first > 0 && <Button onClick={() => setFirst(0)}>Show {counted(first, 'earlier message')}</Button>}
      {[...messages.entries()].slice(first).map(([place, message]) => (
        <div key={place} className="card padded sunken">
          <small className="block">{message.role === 'tool' ? `Result of ${message.name}` : words(message.role)}</small>
          <Text code>{textOf(message)}</Text>
        </div>
      ))}
    </>
  );
}
