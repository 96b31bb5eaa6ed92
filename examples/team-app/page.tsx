// The chat, on the AI SDK's useChat. It talks only to the app's backend, and imports nothing of Bridle's.
import { useChat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithToolCalls,
  type UIMessage,
} from 'ai';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

// The chat's id is in the address, so that a reload finds it again.
location.hash ||= crypto.randomUUID();
const id = location.hash.slice(1);
const query = new URLSearchParams(location.search);

const signedIn = await fetch(`/api/sign-in?user=${query.get('user') ?? 'user-1'}`, { method: 'POST' });
const headers = { authorization: `Bearer ${await signedIn.text()}` };
const transport = new DefaultChatTransport({ headers, body: { office: query.get('office') ?? 'north' } });

type Message = UIMessage<unknown, { session: { status: string } }>;

const CATCH_UP_MS = 5000;
const STATES: Record<string, string> = { 'output-available': 'done', 'output-error': 'failed' };

const textOf = ({ parts }: Message) => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

function Chat({ earlier }: { earlier: Message[] }) {
  const { messages, sendMessage, addToolOutput, status, error } = useChat({
    id,
    transport,
    messages: earlier,
    resume: true,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
  });
  const [draft, setDraft] = useState<{ text: string; messageId?: string }>({ text: '' });
  const busy = status === 'submitted' || status === 'streaming';
  const session = messages.at(-1)?.parts.findLast((part) => part.type === 'data-session')?.data;
  const waiting = status === 'ready' && (session?.status === 'waiting' || session?.status === 'working');

  // With no message, this asks for what has happened since, such as a reviewer's decision.
  useEffect(() => {
    const timer = waiting ? setTimeout(() => sendMessage(), CATCH_UP_MS) : undefined;
    return () => clearTimeout(timer);
  }, [waiting, sendMessage]);

  function show(part: Message['parts'][number], key: number) {
    // A withdrawn draft has failed one of Bridle's checks.
    if (part.type === 'text') return part.providerMetadata?.bridle?.withdrawn ? null : <p key={key}>{part.text}</p>;
    if (!isToolUIPart(part)) return null;
    const { toolCallId, state } = part;
    const tool = getToolName(part);
    if (tool !== 'choose_delivery' || state !== 'input-available')
      return <pre key={key}>{`${tool}: ${STATES[state] ?? '…'}`}</pre>;
    return (
      <fieldset key={key}>
        <legend>Where should it go?</legend>
        {['office', 'home'].map((delivery) => (
          <button
            key={delivery}
            type="button"
            onClick={() => addToolOutput({ tool, toolCallId, output: { delivery } })}
          >
            {delivery}
          </button>
        ))}
      </fieldset>
    );
  }

  function submit() {
    // With a `messageId` this is an edit, and Bridle forks the session at that message.
    void sendMessage(draft);
    setDraft({ text: '' });
  }

  return (
    <>
      <h1>Equipment desk</h1>
      {messages.map((message) => (
        <article key={message.id} aria-label={message.role}>
          <b>{message.role === 'user' ? 'You' : 'Desk'}</b>
          {message.parts.map(show)}
          {message.role === 'user' && (
            <button type="button" onClick={() => setDraft({ text: textOf(message), messageId: message.id })}>
              Edit
            </button>
          )}
        </article>
      ))}
      {session?.status === 'waiting' && <p role="status">Waiting for a reviewer.</p>}
      {error && <p role="alert">That did not go through. Reload to see where things stand.</p>}
      <form action={submit}>
        <input
          aria-label="Message"
          required
          value={draft.text}
          onChange={({ target }) => setDraft({ ...draft, text: target.value })}
        />
        <button type="submit" disabled={busy}>
          {draft.messageId ? 'Save' : 'Send'}
        </button>
      </form>
    </>
  );
}

const root = createRoot(document.querySelector('main') ?? document.body);
const restored = await fetch(`/api/chat/${id}/messages`, { headers });
if (restored.ok) root.render(<Chat earlier={(await restored.json()).messages} />);
else root.render(<p role="alert">The desk cannot be reached. Reload in a moment.</p>);
