import { useInfiniteQuery } from '@tanstack/react-query';
import type { ScheduledRun } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { moment, words } from '../ui/format.ts';
import { BY_CURSOR } from '../ui/list.tsx';
import { Loaded } from '../ui/states.tsx';

/** A firing that is skipped, or a colleague's pause, changes no session, so nothing tells the page of it. */
export const REFRESH_MS = 3000;

export function RunState({ of: { state, isFailing } }: { of: ScheduledRun }) {
  if (!isFailing && state !== 'succeeded') return <Status of={state} />;
  return <Badge tone={isFailing ? 'bad' : 'good'}>{words(state)}</Badge>;
}

export function Runs({ name }: { name: string }) {
  const { api } = useAccount();
  const query = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['schedules', name],
    queryFn: ({ pageParam: cursor }) => api.schedules.runs(name, { cursor, limit: 20 }),
    refetchInterval: REFRESH_MS,
  });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const runs = pages.flatMap(({ items }) => items);
        if (runs.length === 0) return <p className="soft">It has not run yet.</p>;
        return (
          <>
            <div className="card">
              {runs.map((run) => (
                <div key={run.sessionId} className="line">
                  <span className="grow">
                    <time dateTime={run.scheduledFor}>{moment(run.scheduledFor)}</time>
                    {run.cause && <small className="block">{words(run.cause)}</small>}
                  </span>
                  <RunState of={run} />
                  <SessionLink id={run.sessionId} />
                </div>
              ))}
            </div>
            {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Earlier runs</Button>}
          </>
        );
      }}
    </Loaded>
  );
}
