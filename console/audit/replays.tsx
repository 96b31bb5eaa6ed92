import { useMutation, useQuery } from '@tanstack/react-query';
import { RotateCcw } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Difference, Replay } from '../../client/index.ts';
import type { ReplayMode } from '../../resources/replays.ts';
import { useAccount } from '../data/account.ts';
import { useAddress } from '../ui/address.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { counted, words } from '../ui/format.ts';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { pretty } from '../ui/value.tsx';

const MODES: Record<ReplayMode, string> = {
  full_replay: 'Is this the record that was written, and do its own rules derive every event of it?',
  model_replay: "Would today's rules allow the same calls, and accept the same claims?",
  tool_replay: "Does today's model, given the recorded results, do the same? This calls the model, and costs money.",
};
const TONES = { identical: 'good', divergence_explained: 'warn', diverged: 'bad' } as const;

export function Replays({ sessionId }: { sessionId: string }) {
  const { api, cache } = useAccount();
  const address = useAddress();
  const [mode, setMode] = useState<ReplayMode>('full_replay');
  const runs = useQuery({
    queryKey: ['replays', sessionId],
    queryFn: () => api.replays.list({ sessionId, limit: 10 }),
  });
  const shownId = address.get('replay') ?? runs.data?.items[0]?.id;
  const run = useMutation({
    mutationFn: () => api.sessions.replay(sessionId, mode),
    onSuccess({ id }) {
      address.set({ replay: id });
      return cache.invalidateQueries({ queryKey: ['replays'] });
    },
  });
  return (
    <Section title="Replay">
      <NeedsRole of={['auditor']} to="Running a replay">
        <NeedsConnection to="A replay">
          <div className="row wrap">
            <select aria-label="Mode" value={mode} onChange={({ target }) => setMode(target.value as ReplayMode)}>
              {Object.keys(MODES).map((each) => (
                <option key={each} value={each}>
                  {words(each)}
                </option>
              ))}
            </select>
            <Button look="primary" icon={RotateCcw} disabled={run.isPending} onClick={() => run.mutate()}>
              {run.isPending ? 'Replaying…' : 'Run a replay'}
            </Button>
            <span className="soft">{MODES[mode]}</span>
          </div>
        </NeedsConnection>
      </NeedsRole>
      <Failure of={run.error} />
      <Loaded query={runs}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="muted">This session has not been replayed.</p>
          ) : (
            <div className="card">
              {items.map(({ id, verdict, mode, actor, createdAt }) => (
                <Link
                  key={id}
                  href={address.href({ replay: id })}
                  replace
                  className="line"
                  aria-current={id === shownId}
                >
                  <span className="grow">{words(mode)}</span>
                  <Status of={verdict} />
                  <small>
                    <span className="wide-only">{actor}, </span>
                    <Ago at={createdAt} />
                  </small>
                </Link>
              ))}
            </div>
          )
        }
      </Loaded>
      {shownId && <Run id={shownId} sessionId={sessionId} />}
    </Section>
  );
}

function Run({ id, sessionId }: { id: string; sessionId: string }) {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['replay', id], queryFn: () => api.replays.get(id) });
  return (
    <Loaded query={query}>
      {(run) => (run.sessionId === sessionId ? <Verdict key={id} run={run} /> : <OfAnother {...run} />)}
    </Loaded>
  );
}

export const replayHref = ({ id, sessionId }: Pick<Replay, 'id' | 'sessionId'>) =>
  `/sessions/${sessionId}/audit?replay=${id}`;

function OfAnother(run: Pick<Replay, 'id' | 'sessionId'>) {
  return (
    <Notice tone="warn">
      The replay in this address is of another session. <Link href={replayHref(run)}>Open it there</Link>.
    </Notice>
  );
}

function Verdict({ run: { sessionId, verdict, events, recordedEvents, diff } }: { run: Replay }) {
  const [all, setAll] = useState(false);
  return (
    <>
      <Notice tone={TONES[verdict]}>
        <strong>{words(verdict)}.</strong>{' '}
        {verdict === 'identical'
          ? `Nothing differed in ${counted(events, 'event')}.`
          : `The first ${events} of ${counted(recordedEvents, 'event')} came out the same.`}
      </Notice>
      {(all ? diff : diff.slice(0, 1)).map((difference) => (
        <Divergence key={difference.seq + difference.detail} sessionId={sessionId} {...difference} />
      ))}
      {!all && diff.length > 1 && (
        <Button onClick={() => setAll(true)}>Show {counted(diff.length - 1, 'later divergence')}</Button>
      )}
    </>
  );
}

function Divergence({ sessionId, seq, detail, cause, recorded, replayed }: Difference & { sessionId: string }) {
  return (
    <>
      <p className="prose">
        <Link href={`/sessions/${sessionId}/timeline?step=${seq}`}>Event {seq}</Link>{' '}
        {cause && <Badge tone={cause === 'tampering' ? 'bad' : 'plain'}>{words(cause)}</Badge>} {detail}
      </p>
      {(recorded ?? replayed) !== null && (
        <Diff before={pretty(recorded)} after={pretty(replayed)} names={['Recorded', 'Replayed']} />
      )}
    </>
  );
}
