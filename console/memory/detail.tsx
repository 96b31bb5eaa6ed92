import { useQuery } from '@tanstack/react-query';
import type { MemoryView, MemoryDetail as Whole } from '../../client/index.ts';
import type { MemorySource } from '../../core/types/memory.ts';
import { useAccount } from '../data/account.ts';
import { SessionLink } from '../sessions/link.tsx';
import { Status } from '../ui/badge.tsx';
import { Diff } from '../ui/diff.tsx';
import { words } from '../ui/format.ts';
import { Detail, Facts, Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Text } from '../ui/value.tsx';
import { Changes } from './changes.tsx';
import type { Listed } from './page.tsx';

export function scopeOf({ space, subjectId, actorId }: MemoryView): string {
  if (space !== null) return subjectId ? `Space ${space}, about ${subjectId}` : `Space ${space}`;
  if (subjectId) return `Learned about ${subjectId}`;
  return actorId ? `Learned from ${actorId}` : "Shared by an agent's sessions";
}

const who = ({ type, name }: MemorySource) => name ?? `the ${type}`;

export function MemoryDetail({
  id,
  ranked,
  rank,
  onClose,
}: {
  id: string;
  ranked?: Listed;
  rank: number;
  onClose(): void;
}) {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['memory', 'item', id], queryFn: () => api.memories.get(id) });
  const { data } = query;
  return (
    <Detail title={words(data?.kind ?? 'memory')} aside={data && <Status of={data.status} />} onClose={onClose}>
      <Loaded query={query}>
        {(memory) => (
          <>
            <Facts
              across
              of={{
                Scope: scopeOf(memory),
                Class: words(memory.class),
                From: who(memory.source),
                Session: memory.source.sessionId && <SessionLink id={memory.source.sessionId} />,
                Written: <Ago at={memory.writtenAt} />,
                Use:
                  memory.usage &&
                  `Helped ${memory.usage.helped}, misled ${memory.usage.misled}, ignored ${memory.usage.ignored}`,
              }}
            />
            <div className="card padded">
              <Text>{memory.text}</Text>
            </div>
            {memory.kind !== 'audit' && <Changes memory={memory} />}
            {ranked?.why !== undefined && (
              <Section title={`Why it ranked number ${rank}`} aside={<small>Score {ranked.score?.toFixed(2)}</small>}>
                <Points of={ranked.why.split('; ').map((reason) => reason.charAt(0).toUpperCase() + reason.slice(1))} />
              </Section>
            )}
            {memory.tasks && (
              <Section title="Tasks that it has answered">
                <Points of={memory.requests ?? memory.tasks} />
              </Section>
            )}
            <History memory={memory} />
          </>
        )}
      </Loaded>
    </Detail>
  );
}

function Points({ of }: { of: string[] }) {
  return (
    <ul className="claims">
      {of.map((point) => (
        <li key={point}>
          <Text>{point}</Text>
        </li>
      ))}
    </ul>
  );
}

function History({ memory: { history, text } }: { memory: Whole }) {
  return (
    <Section title="History">
      {history.length === 0 && <p className="muted">It has superseded nothing.</p>}
      <ol className="walk">
        {history.map((version, place) => {
          const next = history[place - 1]?.text ?? text;
          return (
            <li key={version.endedAt + version.endedAs} className="stack">
              <p>
                <strong>
                  {words(version.endedAs)} by {who(version.endedBy)}
                </strong>{' '}
                <Ago at={version.endedAt} />
                {version.reason && `: “${version.reason}”`}
              </p>
              {next !== version.text && <Diff before={version.text} after={next} names={['Before', 'After']} />}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
