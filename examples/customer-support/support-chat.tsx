// A customer's chat on the AI SDK's useChat. Your backend mints `token`: see docs/guides/customers.md.
import { useChat } from '@ai-sdk/react';
import { DefaultChatTransport, type UIMessage } from 'ai';
import { type CustomerSession, createCustomerClient } from 'bridle-harness/client';
import { useEffect } from 'react';

type Message = UIMessage<{ seq: number }, { session: CustomerSession }>;

const CATCH_UP_MS = 15_000;

export function SupportChat({ url, token }: { url: string; token: string }) {
  const bridle = createCustomerClient({ url, token });
  const { messages, sendMessage, status, error } = useChat<Message>({
    transport: new DefaultChatTransport({
      api: `${url}/v1/customer/chat`,
      headers: { authorization: `Bearer ${token}` },
      // Bridle has the transcript. It needs only the new message, and the one before for its place.
      prepareSendMessagesRequest: ({ messages }) => ({ body: { messages: messages.slice(-2) } }),
    }),
  });
  const session = messages.at(-1)?.parts.find((part) => part.type === 'data-session')?.data;
  const busy = status === 'submitted' || status === 'streaming';
  const waiting = session?.status === 'waiting' && !busy;

  // With no message, this asks for what has been said since: a reviewer's outcome, or a colleague's reply.
  useEffect(() => {
    const timer = waiting ? setTimeout(() => sendMessage(), CATCH_UP_MS) : undefined;
    return () => clearTimeout(timer);
  }, [waiting, sendMessage]);

  return (
    <form action={(form) => void sendMessage({ text: `${form.get('text')}` })}>
      {messages.map(({ id, role, parts }) => (
        <p key={id} className={role}>
          {parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n')}
        </p>
      ))}
      {session?.confirmations.map((asked) => (
        <p key={asked.id}>
          {asked.description}: {JSON.stringify(asked.args)}
          {(['confirm', 'decline'] as const).map((answer) => (
            <button key={answer} type="button" onClick={() => bridle[answer](asked).finally(() => sendMessage())}>
              {answer}
            </button>
          ))}
        </p>
      ))}
      {error && <p role="alert">That did not go through. Please try again.</p>}
      <input name="text" aria-label="Message" required />
      <button type="submit" disabled={busy}>
        Send
      </button>
    </form>
  );
}
