import { ShieldCheck, ThumbsDown, ThumbsUp } from 'lucide-react';
import { memo, useState } from 'react';
import type { ConversationItem, Reply } from '../../client/index.ts';
import { describeCut } from '../../core/types/codes.ts';
import { withAttributions } from '../../grounding/citations.ts';
import type { Rating } from '../../resources/requests.ts';
import { tallied } from '../../values/text.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { discard, type Queued, submit, useOutbox } from '../data/outbox.ts';
import { SessionFile } from '../files/file.tsx';
import { Badge, Status } from '../ui/badge.tsx';
import { Button, Field, Form, IconButton, textIn } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { visible, words } from '../ui/format.ts';
import { Citation, Markdown } from '../ui/markdown.tsx';
import { Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Text, Value } from '../ui/value.tsx';

type Thumb = Rating['rating'];

const SPEAKERS = { user: 'Message', assistant: 'Agent', notice: 'Told to the customer' };

function speakerOf(item: ConversationItem, agent?: string): string {
  if (item.role === 'earlier') return item.from === 'user' ? 'Earlier message' : 'Earlier reply';
  if (item.role === 'assistant' && agent) return `Agent ${agent}`;
  if (item.role === 'person') return item.actor;
  return item.role === 'notice' && item.about ? 'About a file' : SPEAKERS[item.role];
}

interface MessageProps {
  item: ConversationItem;
  /** With it, a reply can be rated. */
  sessionId?: string;
  /** Which agent replied, if the session has had several. */
  agent?: string;
}

export const Message = memo(({ item, sessionId, agent }: MessageProps) => (
  <article
    className={`message from-${item.role} ${item.role === 'earlier' && item.from === 'user' ? 'from-user' : ''}`}
  >
    <small className="row tight">
      {item.role !== 'user' && <strong>{speakerOf(item, agent)} ·</strong>}
      {item.role === 'user' && item.peer && <strong>{item.peer}, another agent ·</strong>}
      <Ago at={item.at} />
      {item.role === 'user' && item.state !== 'open' && item.state !== 'replied' && <Status of={item.state} />}
    </small>
    {item.role === 'user' && item.attachments && sessionId && (
      <div className="files">
        {[...new Map(item.attachments.map((file) => [file.hash, file])).values()].map((file) => (
          <SessionFile key={file.hash} sessionId={sessionId} file={file} />
        ))}
      </div>
    )}
    {item.role === 'assistant' ? (
      <ReplyBody reply={item} sessionId={sessionId} />
    ) : item.role === 'user' && item.peer ? (
      <div className="bubble">
        <Value of={JSON.parse(item.text).message} />
      </div>
    ) : (
      item.text && (
        <p className="bubble">
          <Text>{item.text}</Text>
        </p>
      )
    )}
    {item.role === 'user' && item.unreportedEffects && (
      <div className="row tight wrap">
        <Ran effects={item.unreportedEffects} />
        <small>It took effect, though no reply says so.</small>
      </div>
    )}
  </article>
));

export function UnsentMessage({ id, text, refusal, putOff }: Omit<Queued, 'action'> & { text: string }) {
  const online = useOnline();
  return (
    <article className={`message from-user unsent ${online && !refusal && !putOff ? 'if-slow' : ''}`}>
      <Badge tone={refusal ? 'bad' : 'warn'}>{refusal ? 'Refused' : 'Pending sync'}</Badge>
      <p className="bubble">
        <Text>{text}</Text>
      </p>
      {(refusal || putOff) && (
        <div className="row tight">
          <small>{refusal ?? putOff?.because}</small>
          <Button look="quiet" onClick={() => discard(id)}>
            Discard
          </Button>
        </div>
      )}
    </article>
  );
}

function ReplyBody({ reply, sessionId }: { reply: Reply & { rating?: Thumb }; sessionId?: string }) {
  const { actor } = useAccount();
  return (
    <>
      {reply.output === undefined ? (
        <Markdown>{withAttributions(reply)}</Markdown>
      ) : (
        <div className="card padded">
          <Value of={reply.output} />
        </div>
      )}
      {reply.inferenceNotes.map((note) => (
        <Notice key={note}>
          <strong>The evidence conflicted.</strong> {visible(note)}
        </Notice>
      ))}
      {!reply.verified && (
        <Notice tone="warn">
          <strong>Not verified.</strong> {visible(reply.problems.join(' '))}
        </Notice>
      )}
      {reply.cutShort && (
        <Notice tone="warn">
          <strong>Cut short:</strong> {describeCut(reply.cutShort)}. Work may be left undone.
        </Notice>
      )}
      <Vouched reply={reply} />
      <div className="row tight">
        {reply.verified && reply.grounding === 'cited' && (
          <small className="row tight verified">
            <ShieldCheck aria-hidden /> Checked against its evidence
          </small>
        )}
        {reply.claims.length === 0 && reply.evidence.map(({ label }) => <Citation key={label} label={label} />)}
        {sessionId && hasRole(actor, ['operator', 'reviewer']) && (
          <Rate sessionId={sessionId} turnId={reply.turnId} recorded={reply.rating} />
        )}
      </div>
    </>
  );
}

/** What the harness knows of a reply, whatever its text says. A snapshot that release 0.1.0 kept has neither list. */
function Vouched({ reply: { checks = [], effects = [] } }: { reply: Reply }) {
  if (checks.length + effects.length === 0) return null;
  return (
    <div className="row tight wrap">
      <Ran effects={effects} />
      {checks.length > 0 && <small>Passed: {checks.map(words).join(', ').toLowerCase()}</small>}
    </div>
  );
}

function Ran({ effects }: Pick<Reply, 'effects'>) {
  return tallied(effects.map(({ tool, recalled }) => (recalled ? `${tool} before the fork` : tool))).map((ran) => (
    <Badge key={ran} tone="good">
      Ran {ran}
    </Badge>
  ));
}

function Rate({ sessionId, turnId, recorded }: { sessionId: string; turnId: string; recorded?: Thumb }) {
  const account = useAccount();
  const unsent = useOutbox(account).flatMap(({ action, keyId, refusal }) =>
    action.type === 'rate' && action.rating.turnId === turnId && keyId === account.actor.keyId && !refusal
      ? action.rating.rating
      : [],
  );
  const given = unsent.at(-1) ?? recorded;
  const [asking, setAsking] = useState(false);
  function rate(rating: Thumb, comment?: string): void {
    setAsking(false);
    void submit(account, { type: 'rate', sessionId, rating: { turnId, rating, comment } });
  }
  return (
    <>
      <IconButton
        icon={ThumbsUp}
        label="Good reply"
        className="small"
        aria-pressed={given === 'up'}
        onClick={() => rate('up')}
      />
      <IconButton
        icon={ThumbsDown}
        label="Bad reply"
        className="small"
        aria-pressed={given === 'down'}
        onClick={() => setAsking(true)}
      />
      {asking && (
        <Dialog title="What was wrong?" onClose={() => setAsking(false)}>
          <Form onSend={(form) => rate('down', textIn(form, 'comment'))}>
            <Field label="Comment, which memory learns from (optional)">
              <textarea name="comment" maxLength={2000} />
            </Field>
            <div className="row end">
              <Button type="submit" look="primary">
                Send
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
