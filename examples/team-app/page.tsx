// The chat, on the AI SDK's useChat. It talks only to the app's backend, and imports nothing of Bridle's.
import { useChat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithToolCalls,
  type UIMessage,
} from 'ai';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

// The chat's id is in the address, so that a reload finds it again.
location.hash ||= crypto.randomUUID();
const id = location.hash.slice(1);
const query = new URLSearchParams(location.search);

const signedIn = await fetch(`/api/sign-in?user=${query.get('user') ?? 'user-1'}`, { method: 'POST' });
const headers = { authorization: `Bearer ${await signedIn.text()}` };
const transport = new DefaultChatTransport({ headers, body: { office: query.get('office') ?? 'north' } });

const textOf = ({ parts }: UIMessage) => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

function Chat({ earlier }: { earlier: UIMessage[] }) {
  const { messages, sendMessage, addToolOutput, status, error } = useChat({
    id,
    transport,
    messages: earlier,
    resume: true,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
  });
  const [draft, setDraft] = useState<{ text: string; messageId?: string }>({ text: '' });
  const busy = status === 'submitted' || status === 'streaming';

  function show(part: UIMessage['parts'][number], key: number) {
    if (part.type === 'text') return <p key={key}>{part.text}</p>;
    if (!isToolUIPart(part)) return null;
    const { toolCallId, state } = part;
    const tool = getToolName(part);
    if (tool !== 'choose_delivery' || state !== 'input-available')
      return <pre key={key}>{`${tool}: ${state === 'output-available' ? 'done' : state}`}</pre>;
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
else if (restored.status === 404) root.render(<Chat earlier={[]} />);
else root.render(<p role="alert">The desk cannot be reached. Reload in a moment.</p>);
