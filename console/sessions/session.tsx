import { ArrowLeft, ExternalLink, Hand, Pause, Play, Power } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { SessionView } from '../../client/index.ts';
import type { Control } from '../../resources/requests.ts';
import { tallied } from '../../values/text.ts';
import { ofFeatures } from '../app/features.ts';
import { AuditTab } from '../audit/tab.tsx';
import { SessionBudget } from '../budgets/session.tsx';
import { hasRole, useAccount, useInstallation } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { submit } from '../data/outbox.ts';
import { useQueueAction } from '../review/queries.ts';
import { Button, CopyButton, IconButton, Tabs } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { compact, costOf, counted, moment, shortId, words } from '../ui/format.ts';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Chat } from './chat.tsx';
import { ForkSource } from './origin.tsx';
import { PausedCalls } from './paused.tsx';
import { useListAddress, useSession } from './queries.ts';
import { SessionStatus } from './status.tsx';
import { Timeline } from './timeline.tsx';
import { Waits } from './waits.tsx';

const TABS = ['chat', 'timeline', 'budget', 'audit'];

export function SessionPage({ id, tab = 'chat' }: { id: string; tab?: string }) {
  const query = useSession(id);
  const session = query.data;
  const workflows = useInstallation().data?.workflowsUrl;
  const list = useListAddress().useValue();
  const addedTabs = ofFeatures('sessionTabs');
  const added = addedTabs.find(({ path }) => path === tab);
  const tabs = [...TABS, ...addedTabs.filter(({ isFor }) => session && isFor(session)).map(({ path }) => path)].map(
    (name) => ({
      name: words(name),
      href: `/sessions/${id}${name === 'chat' ? '' : `/${name}`}`,
      current: name === tab,
    }),
  );
  return (
    <div className="pane">
      <title>{`Session ${shortId(id)} · Bridle`}</title>
      <div className="bar">
        <Link href={list} className="button quiet icon" aria-label="All sessions">
          <ArrowLeft aria-hidden />
        </Link>
        <h1 className="ellipsis">
          <span className="wide-only">Session </span>
          {shortId(id)}
        </h1>
        <span className="wide-only">
          <CopyButton text={id} label="the session's id" />
        </span>
        {session && <SessionStatus of={session} />}
        <span className="grow" />
        {session && <Controls session={session} />}
        {workflows && (
          <a className="button wide-only" href={`${workflows}/${id}`} target="_blank" rel="noreferrer">
            Temporal <ExternalLink aria-hidden />
          </a>
        )}
      </div>
      <div className="bar filters">
        <Tabs label="Session" tabs={tabs} />
        <span className="grow" />
        {session?.forkOf && (
          <small>
            Fork of <ForkSource of={session.forkOf} />
          </small>
        )}
        {session && <Summary session={session} />}
      </div>
      {session?.ending && <Ending session={session} />}
      {session?.outage && <Outage of={session.outage} />}
      {session && <PausedCalls of={session.pendingInputs} />}
      {session && <Waits of={session.waits} />}
      {tab === 'timeline' ? (
        <Timeline id={id} />
      ) : added ? (
        <added.page id={id} />
      ) : tab === 'budget' ? (
        <SessionBudget id={id} subjectId={session?.subjectId} usage={session?.usage} />
      ) : (
        <Loaded query={query}>
          {(loaded) => (tab === 'audit' ? <AuditTab session={loaded} /> : <Chat session={loaded} />)}
        </Loaded>
      )}
    </div>
  );
}

function Ending({ session: { ending, effectsUnderWay } }: { session: SessionView }) {
  if (!effectsUnderWay) return null;
  return (
    <div className="banner">
      <Notice tone="warn">
        <strong>
          {ending === 'closing' ? 'The session closes' : 'The turn stops'} once {tallied(effectsUnderWay).join(' and ')}{' '}
          has finished.
        </strong>{' '}
        It had already begun, and cannot be called back.
      </Notice>
    </div>
  );
}

function Outage({ of: { model, cause, since, until } }: { of: NonNullable<SessionView['outage']> }) {
  return (
    <Notice tone="warn">
      <strong>Waiting for the provider of {model}.</strong> {words(cause)}, first seen <Ago at={since} />. It tries
      again by itself until {moment(until)}.
    </Notice>
  );
}

function Summary({ session: { agent, currentAgent = agent, actor, subjectId, usage } }: { session: SessionView }) {
  const parts = [
    `${agent}${currentAgent === agent ? '' : `, now ${currentAgent}`}, started by ${actor}${subjectId ? ` about ${subjectId}` : ''}`,
    counted(usage.modelCalls, 'model call'),
    counted(usage.toolCalls, 'tool call'),
    `${compact(usage.inputTokens + usage.outputTokens)} tokens`,
    costOf(usage),
  ];
  return <small className="ellipsis wide-only">{parts.join(' · ')}</small>;
}

function Controls({ session: { id, status, ending, escalationId } }: { session: SessionView }) {
  const account = useAccount();
  const online = useOnline();
  const [asking, setAsking] = useState<'close' | 'take-over'>();
  const closed = status === 'closed' || ending === 'closing';
  const dismiss = () => setAsking(undefined);
  const control = (type: Exclude<Control, 'stop'>) => void submit(account, { type, sessionId: id });
  const takeOver = useQueueAction((api) => api.sessions.takeOver(id), dismiss);
  return (
    <>
      {!closed && hasRole(account.actor, ['operator', 'reviewer']) && !escalationId && (
        <IconButton icon={Hand} label="Take over" disabled={!online} onClick={() => setAsking('take-over')} />
      )}
      {!closed && hasRole(account.actor, ['operator']) && (
        <>
          {status === 'suspended' ? (
            <IconButton icon={Play} label="Resume" onClick={() => control('resume')} />
          ) : (
            <IconButton icon={Pause} label="Suspend" onClick={() => control('suspend')} />
          )}
          <IconButton icon={Power} label="Close the session" onClick={() => setAsking('close')} />
        </>
      )}
      {asking === 'take-over' && (
        <Dialog title="Take this session over?" onClose={dismiss}>
          <p>This stops an open turn. You reply in the agent's place until you hand it back.</p>
          <Failure of={takeOver.error} />
          <div className="row end">
            <Button look="primary" disabled={takeOver.isPending} onClick={() => takeOver.mutate(undefined)}>
              Take over
            </Button>
          </div>
        </Dialog>
      )}
      {asking === 'close' && (
        <Dialog title="Close this session?" onClose={dismiss}>
          <p>This stops an open turn, withdraws its proposals, and ends the session for good.</p>
          {closed && <Notice tone="warn">It has been closed meanwhile.</Notice>}
          <div className="row end">
            <Button
              look="danger"
              onClick={() => {
                control('close');
                dismiss();
              }}
            >
              Close for good
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
