// Where a session came from, and where it went on.
import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { SessionView } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { shortId } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { SessionLink } from './link.tsx';

/** An undo has a parent too, as may a session that an app starts. Only a child's first event has its lineage. */
export function useIsChild(id: string, parentSessionId: string | null | undefined): boolean | undefined {
  const { api } = useAccount();
  const { data } = useQuery({
    queryKey: ['lineage', id],
    enabled: Boolean(parentSessionId),
    async queryFn() {
      const [first] = (await api.overviews.timeline(id, { limit: 1 })).items;
      return first?.type === 'agent.session.requested' && first.codes.child !== undefined;
    },
  });
  return parentSessionId === null ? false : data;
}

export function ForkSource({ of: { sessionId, seq } }: { of: NonNullable<SessionView['forkOf']> }) {
  return <SessionLink id={sessionId} tab={`timeline?step=${seq}`} />;
}

export function Sequel({ session: { continuedIn, closeReason } }: { session: SessionView }) {
  if (!continuedIn) return null;
  const action = (
    <Link className="button" href={`/sessions/${continuedIn}`}>
      Open {shortId(continuedIn)}
    </Link>
  );
  return (
    <Notice action={action}>
      This session {closeReason === 'replaced' ? 'was replaced' : 'timed out'}. Later messages have gone to another.
    </Notice>
  );
}

export function Origin({ session: { id, forkOf, previousSessionId, parentSessionId } }: { session: SessionView }) {
  const isChild = useIsChild(id, parentSessionId);
  return (
    <>
      {forkOf && (
        <Notice>
          This is a fork of <ForkSource of={forkOf} />
          {previousSessionId && (
            <>
              , and has taken the place of <SessionLink id={previousSessionId} />
            </>
          )}
          . What had been done there was not undone.
        </Notice>
      )}
      {previousSessionId && !forkOf && (
        <Notice>
          This follows <SessionLink id={previousSessionId} />, which timed out.
        </Notice>
      )}
      {parentSessionId && isChild && (
        <Notice>
          The agent of <SessionLink id={parentSessionId} /> delegated this task, and wrote its first message.
        </Notice>
      )}
      {parentSessionId && isChild === false && (
        <Notice>
          This was started from <SessionLink id={parentSessionId} />.
        </Notice>
      )}
    </>
  );
}
