import { ArrowUp, Square } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import { useLocation } from 'wouter';
import type { SessionView } from '../../client/index.ts';
import { LIMITS } from '../../values/limits.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useKept } from '../data/kept.ts';
import { submit } from '../data/outbox.ts';
import { PickButtons, PickedFiles, usePicked } from '../files/picker.tsx';
import { HandBackForm } from '../review/hand-over.tsx';
import { Button, Form } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { useEver, WhileOpen } from '../ui/while-open.tsx';

export const MAX_MESSAGE_CHARS = LIMITS.messageChars;

const NO_DRAFT = { text: '', begunAsHolder: false };

export function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

/** Whoever holds a session that was handed over replies in it. Anyone else writes to the agent. */
export function Composer({ session, holder }: { session: SessionView; holder?: string | null }) {
  const { id: sessionId, turn, ending } = session;
  const account = useAccount();
  const [, navigate] = useLocation();
  const draft = useKept(`draft of ${sessionId}`, NO_DRAFT);
  const { text, begunAsHolder } = draft.useValue();
  const [handingBack, setHandingBack] = useState(false);
  const holdsNow = holder === account.actor.id;
  // What was begun for the customer must not go to the agent unawares, nor the reverse.
  const holds = text === '' ? holdsNow : begunAsHolder;
  const hasHeld = useEver(holdsNow || holds);
  const mayWrite = holdsNow || hasRole(account.actor, ['operator']);
  const closed = session.closeReason === 'requested' || ending === 'closing';
  const moved = holds !== holdsNow || (hasHeld && !mayWrite);
  const lost = closed
    ? `This session is ${ending ?? 'closed'}.`
    : moved && (holdsNow ? 'You now hold this session.' : 'You no longer hold this session.');
  const readdress = !closed && mayWrite && (
    <Button onClick={() => draft.set({ text, begunAsHolder: holdsNow })}>
      {holdsNow ? 'Write to the customer' : 'Write to the agent'}
    </Button>
  );
  const label = holds ? "Reply in the agent's place" : 'Message the agent';
  const files = usePicked(sessionId);
  const attachments = holds ? [] : files.attachments;
  const canSend = (text.trim() !== '' || attachments.length > 0) && (holds || files.ready);

  async function send(): Promise<void> {
    if (!canSend) return;
    draft.set(NO_DRAFT);
    if (!holds) files.clear();
    const reached = await submit(account, { type: holds ? 'reply' : 'message', sessionId, text, attachments });
    if (reached && reached !== sessionId) navigate(`/sessions/${reached}`);
  }

  return (
    <div className="composer">
      <WhileOpen lost={lost} action={readdress} wasBegun={text !== ''}>
        <NeedsRole of={hasHeld ? ['operator', 'reviewer'] : ['operator']} to="Sending a message">
          {!holds && <PickedFiles files={files} />}
          <Form className="row" onSend={send}>
            {!holds && <PickButtons files={files} />}
            <textarea
              className="fitted"
              rows={1}
              aria-label={label}
              placeholder={label}
              maxLength={MAX_MESSAGE_CHARS}
              value={text}
              onChange={({ target }) => draft.set({ text: target.value, begunAsHolder: holds })}
              onKeyDown={sendOnEnter}
              onPaste={({ clipboardData }) =>
                holds || clipboardData.getData('text') || files.add([...clipboardData.files])
              }
            />
            {holds && <Button onClick={() => setHandingBack(true)}>Hand back</Button>}
            {turn?.state === 'open' && hasRole(account.actor, ['operator']) && (
              <Button
                icon={Square}
                disabled={ending !== undefined}
                // By the second half of a double click, the button may be the next turn's.
                onClick={({ detail }) =>
                  detail < 2 && submit(account, { type: 'stop', sessionId, turnId: turn.turnId })
                }
              >
                Stop
              </Button>
            )}
            <button
              type="submit"
              className="button primary icon"
              aria-label="Send"
              disabled={!canSend || Boolean(lost)}
            >
              <ArrowUp aria-hidden />
            </button>
          </Form>
        </NeedsRole>
      </WhileOpen>
      {handingBack && (
        <Dialog title="Hand back" onClose={() => setHandingBack(false)}>
          <WhileOpen lost={!holdsNow && 'You no longer hold this session.'}>
            <HandBackForm sessionId={sessionId} onDone={() => setHandingBack(false)} />
          </WhileOpen>
        </Dialog>
      )}
    </div>
  );
}
