import { Hand } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { Escalation } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Message } from '../sessions/message.tsx';
import { useConversation } from '../sessions/queries.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { visible } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { CiteContext, Markdown } from '../ui/markdown.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { useEver, WhileOpen } from '../ui/while-open.tsx';
import type { OnDone } from './item.tsx';
import { useQueueAction } from './queries.ts';
import { reasonText } from './wording.ts';

const SHOWN_MESSAGES = 6;

export function HandOverView({ escalation, onDone }: { escalation: Escalation; onDone: OnDone }) {
  const { sessionId, subjectId, status, takenBy, reason, detail } = escalation;
  const [, navigate] = useLocation();
  const conversation = useConversation(sessionId);
  const chat = `/sessions/${sessionId}`;
  const takeOver = useQueueAction(
    (api) => api.sessions.takeOver(sessionId),
    () => navigate(chat),
  );
  const { actor } = useAccount();
  const isAnothers = takenBy !== null && takenBy !== actor.id;
  const wasOpen = useEver(status !== 'closed');
  const openChat = (
    <Link className="button" href={chat}>
      Open the chat
    </Link>
  );

  return (
    <CiteContext value={(label) => navigate(`${chat}?evidence=${label}`)}>
      <Facts
        across
        of={{
          Customer: subjectId && visible(subjectId),
          Session: <SessionLink id={sessionId} />,
          Opened: <Ago at={escalation.createdAt} />,
          'Taken by': takenBy,
        }}
      />
      <Notice tone={status === 'open' ? 'warn' : 'plain'}>
        <strong>{reasonText(reason)}.</strong>
        {detail && <Markdown>{detail}</Markdown>}
      </Notice>
      <Section title="Latest messages">
        <Loaded query={conversation}>
          {({ pages }) => (
            <div className="card padded stack">
              {pages[0]?.items
                .slice(0, SHOWN_MESSAGES)
                .reverse()
                .map((item) => (
                  <Message key={item.role + item.at + item.text} item={item} />
                ))}
            </div>
          )}
        </Loaded>
      </Section>
      {wasOpen && (
        <Section title="Next">
          <NeedsRole of={['operator', 'reviewer']} to="Taking over">
            <WhileOpen lost={status === 'closed' && 'This hand-over has ended.'}>
              <NeedsConnection to="Taking over or handing back">
                <WhileOpen lost={takenBy && `${takenBy} has taken this session over.`} action={openChat}>
                  <div className="row">
                    <Button
                      look="primary"
                      icon={Hand}
                      disabled={takeOver.isPending}
                      onClick={() => takeOver.mutate(undefined)}
                    >
                      Take over
                    </Button>
                  </div>
                </WhileOpen>
                <Failure of={takeOver.error} />
                <WhileOpen
                  lost={isAnothers && actor.role !== 'admin' && `Only ${takenBy} or an admin can hand it back.`}
                >
                  <HandBackForm
                    sessionId={sessionId}
                    inPlaceOf={isAnothers ? takenBy : undefined}
                    onDone={() => onDone('Handed back to the agent')}
                  />
                </WhileOpen>
              </NeedsConnection>
            </WhileOpen>
          </NeedsRole>
        </Section>
      )}
    </CiteContext>
  );
}

interface HandBackProps {
  sessionId: string;
  /** The colleague who holds the session. */
  inPlaceOf?: string;
  onDone(): void;
}

export function HandBackForm({ sessionId, inPlaceOf, onDone }: HandBackProps) {
  const handBack = useQueueAction(
    (api, note: string | undefined) => api.sessions.handBack(sessionId, { note }),
    onDone,
  );
  return (
    <Form onSend={(form) => handBack.mutate(textIn(form, 'note'))}>
      <Field label="What the agent should know (optional)">
        <textarea name="note" maxLength={10_000} />
      </Field>
      <Failure of={handBack.error} />
      <div className="row">
        <Button type="submit" disabled={handBack.isPending}>
          {inPlaceOf ? `Take it from ${inPlaceOf}, and hand it back` : 'Hand back to the agent'}
        </Button>
      </div>
    </Form>
  );
}
