import { useQuery } from '@tanstack/react-query';
import { MessagesSquare, Plug } from 'lucide-react';
import { Fragment, useDeferredValue, useState } from 'react';
import { Link } from 'wouter';
import type { ConversationItem, QueueRow, SessionView } from '../../client/index.ts';
import { ofFeatures } from '../app/features.ts';
import { Exhausted } from '../budgets/account.tsx';
import { useAccount } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { useOutbox } from '../data/outbox.ts';
import { useFollowing } from '../data/streams.ts';
import { queuePage } from '../review/queries.ts';
import { excerptOf, lookOf, reasonText } from '../review/wording.ts';
import { useAddress } from '../ui/address.ts';
import { Button } from '../ui/controls.tsx';
import { words } from '../ui/format.ts';
import { Detail, Split } from '../ui/layout.tsx';
import { CiteContext, Markdown } from '../ui/markdown.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { EvidenceTrace } from './evidence.tsx';
import { Message, UnsentMessage } from './message.tsx';
import { Origin, Sequel } from './origin.tsx';
import { useAgentsOfTurns, useConversation } from './queries.ts';

const keyOf = (item: ConversationItem) =>
  item.role + item.at + ('state' in item || 'verified' in item ? item.turnId : item.text);

export function Chat({ session }: { session: SessionView }) {
  const { id } = session;
  const account = useAccount();
  const address = useAddress();
  const label = address.get('evidence');
  const conversation = useConversation(id);
  const agentsOfTurns = useAgentsOfTurns(session);
  const waiting = useQuery(queuePage(account.api, { state: 'open', sessionId: id })).data?.items ?? [];
  const unsent = useOutbox(account).flatMap(({ action, ...queued }) =>
    'text' in action && action.sessionId === id
      ? { ...queued, text: action.text || (action.attachments ?? []).map(({ name }) => name).join(', ') }
      : [],
  );
  const evidence = label && (
    <Detail title={`Evidence ${label}`} onClose={() => address.set({ evidence: '' })}>
      <EvidenceTrace sessionId={id} label={label} />
    </Detail>
  );

  return (
    <Split lead="content" detail={evidence}>
      <CiteContext value={(cited) => address.navigate(address.href({ evidence: cited }), { replace: Boolean(label) })}>
        <Loaded query={conversation}>
          {({ pages }) => {
            const items = pages.flatMap((page) => page.items).reverse();
            // Earlier lines may share a time and a text, so their keys count back from the last.
            const lastEarlier = items.findLastIndex(({ role }) => role === 'earlier');
            return (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
              <section className="scroller from-end" aria-label="Conversation" tabIndex={0}>
                <div className="sheet" role="log">
                  {!conversation.hasNextPage && <Origin session={session} />}
                  {conversation.hasNextPage && (
                    <Button disabled={conversation.isFetchingNextPage} onClick={() => conversation.fetchNextPage()}>
                      Show earlier messages
                    </Button>
                  )}
                  {items.length + unsent.length === 0 && <NoMessages session={session} />}
                  {items.map((item, index) => {
                    const agents =
                      ('turnId' in item && item.role !== 'earlier' && agentsOfTurns.get(item.turnId)) || [];
                    return (
                      <Fragment key={item.role === 'earlier' ? lastEarlier - index : keyOf(item)}>
                        <Message item={item} sessionId={id} agent={agents.at(-1)} />
                        {item.role === 'user' && agents.length > 1 && (
                          <small>
                            {agents[0]} handed the conversation to {agents.slice(1).join(', which handed it to ')}.
                          </small>
                        )}
                        {item.role === 'user' &&
                          ofFeatures('turnNotes').map((Note, place) => (
                            // biome-ignore lint/suspicious/noArrayIndexKey: the list is fixed at build time
                            <Note key={place} session={session} turnId={item.turnId} />
                          ))}
                      </Fragment>
                    );
                  })}
                  <Activity session={session} answered={items.findLast((item) => item.role === 'assistant')?.turnId} />
                  {waiting.map((row) => (
                    <Waiting key={row.id} row={row} />
                  ))}
                  <Sequel session={session} />
                  {unsent.map((each) => (
                    <UnsentMessage key={each.id} {...each} />
                  ))}
                </div>
              </section>
            );
          }}
        </Loaded>
      </CiteContext>
      {!session.drivenBy && (
        <Composer session={session} holder={waiting.find(({ kind }) => kind === 'escalation')?.actor} />
      )}
    </Split>
  );
}

function NoMessages({ session: { id, drivenBy } }: { session: SessionView }) {
  if (!drivenBy) return <Empty icon={MessagesSquare} title="No messages yet" />;
  return (
    <Empty icon={Plug} title="An MCP client's session">
      <p>It takes calls, and no messages.</p>
      <Link className="button" href={`/sessions/${id}/timeline`}>
        See its calls
      </Link>
    </Empty>
  );
}

function Waiting({ row }: { row: QueueRow }) {
  if (row.status === 'taken') return <Notice>{row.actor} has taken this session over.</Notice>;
  const action = (
    <Link className="button" href={`/review/${row.id}`}>
      Review it
    </Link>
  );
  return (
    <Notice tone="warn" action={action}>
      <strong>{lookOf(row).title}</strong> waits for a person. {row.reason && `${reasonText(row.reason)}.`}
      <span className="ellipsis soft">{excerptOf(row)}</span>
    </Notice>
  );
}

interface Draft {
  turnId: string;
  text: string;
  /** Its model call is over, so further text starts a new draft. */
  whole?: boolean;
}

/** The reply as it is written, until the conversation has the verified one, and what the agent is doing. */
function Activity({ session, answered }: { session: SessionView; answered: string | undefined }) {
  const { api, cache } = useAccount();
  const online = useOnline();
  const [written, setDraft] = useState<Draft>();
  const [doing, setDoing] = useState<string>();
  const draft = useDeferredValue(written);

  const reread = () => void cache.invalidateQueries({ queryKey: ['session', session.id] });

  const { turn, status, ending, effectsUnderWay } = session;
  const isRunning = status === 'running';

  // A window that gets no stream misses only the draft, as the tenant's changes bring all the rest.
  useFollowing(
    'session',
    async (following) => {
      setDraft(undefined);
      setDoing(undefined);
      for await (const frame of api.sessions.stream(session.id, { ...following, after: session.seq })) {
        switch (frame.type) {
          case 'delta':
            setDraft((old) => ({ turnId: frame.turnId, text: (old && !old.whole ? old.text : '') + frame.text }));
            break;
          case 'reset':
            setDraft(undefined);
            break;
          case 'agent.model_responded':
            setDraft((old) => old && { ...old, whole: true });
            setDoing(undefined);
            break;
          case 'agent.tool_called':
          case 'agent.effect_started':
            setDoing(`Calling ${frame.data.tool}`);
            break;
          case 'agent.model_failed':
          case 'agent.tool_failed':
            setDoing(`Trying again after a failure: ${frame.data.code.replaceAll('_', ' ')}`);
            break;
          case 'agent.model_resumed':
            setDoing('Trying the provider again');
            break;
          case 'agent.judge_asked':
            setDoing(frame.data.kind === 'request' ? undefined : 'Checking the reply');
            break;
          case 'agent.judged':
          case 'agent.tool_returned':
            setDoing(undefined);
            break;
          case 'agent.message_received':
          case 'agent.handed_off':
          case 'agent.call_paused':
          case 'agent.replied':
          case 'agent.model_waiting':
          case 'agent.fallback_sent':
          case 'agent.turn.completed':
            if (frame.type === 'agent.turn.completed' && !['replied', 'cut_short'].includes(frame.data.outcome))
              setDraft(undefined);
            reread();
            break;
          default:
            if (ofFeatures('conversationEvents').includes(frame.type)) reread();
        }
      }
    },
    isRunning,
  );

  const awaitsReply = isRunning || (turn?.turnId === draft?.turnId && session.reply?.turnId === draft?.turnId);
  const work = ending
    ? words(ending)
    : (doing ?? (effectsUnderWay ? `Calling ${effectsUnderWay.join(', ')}` : 'Working'));
  return (
    <>
      {draft && awaitsReply && draft.turnId !== answered && (
        <article className="message draft" aria-busy={!draft.whole}>
          <small>Agent · draft, not verified</small>
          <Markdown>{draft.text}</Markdown>
        </article>
      )}
      {isRunning && (
        <p className={online ? 'working' : 'muted'}>{online ? work : 'It was working when last synced.'}</p>
      )}
      {session.exhausted && (
        <Exhausted
          of={session.exhausted}
          action={
            <Link className="button" href={`/sessions/${session.id}/budget`}>
              See its budget
            </Link>
          }
        />
      )}
      {session.erased && <Notice>Text of this session has been erased ({session.erased.reason}).</Notice>}
      {turn?.failure && <Notice tone="warn">The turn failed: {words(turn.failure).toLowerCase()}.</Notice>}
      {session.suspendReason && !session.exhausted && (
        <Notice tone="warn">Bridle suspended this session: {words(session.suspendReason).toLowerCase()}.</Notice>
      )}
    </>
  );
}
