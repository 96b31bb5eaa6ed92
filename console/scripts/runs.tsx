// A script where its session is shown: its code, and its calls counted.
import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { SessionView } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { eventAt } from '../sessions/queries.ts';
import type { Step } from '../sessions/rows.ts';
import { Badge } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { counted, visible } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';

export const Code = ({ children }: { children: string }) => (
  <pre className="script code prose card padded sunken">{visible(children.trim())}</pre>
);

export function StepCode({ sessionId, step }: { sessionId: string; step: Step }) {
  const isScript = step.marks.some(({ type }) => type === 'agent.script_advanced' || type === 'agent.script_ended');
  const { data } = useQuery({ ...eventAt(useAccount().api, sessionId, step.seq), enabled: isScript });
  const code = isScript && data?.type === 'agent.tool_called' && data.data.args?.code;
  return (
    typeof code === 'string' && (
      <Section title="Script">
        <Code>{code}</Code>
      </Section>
    )
  );
}

const TITLES = { open: 'Running a script', ended: 'Ran a script', failed: 'A script failed' };

export function TurnScripts({ session: { id, usage, erased }, turnId }: { session: SessionView; turnId: string }) {
  const { api } = useAccount();
  const { data } = useQuery({
    queryKey: ['session', id, 'scripts'],
    queryFn: () => api.sessions.scripts(id),
    enabled: usage.toolCalls > 0 && !erased,
  });
  const runs = (!erased && data?.items.filter((run) => run.turnId === turnId)) || [];
  if (runs.length === 0) return null;
  return (
    <div className="card">
      {runs.map(({ callId, seq, code, state, calls, failedCalls }) => (
        <Disclosure
          key={callId}
          summary={
            <>
              <strong>{TITLES[state]}</strong>
              <span className="grow soft">
                {counted(
                  Object.values(calls).reduce((sum, count) => sum + count, 0),
                  'call',
                )}
              </span>
              {failedCalls > 0 && <Badge tone="warn">{failedCalls.toLocaleString('en')} failed or rejected</Badge>}
            </>
          }
        >
          <Code>{code}</Code>
          <Facts
            across
            of={Object.fromEntries(
              Object.entries(calls).map(([tool, count]) => [visible(tool), counted(count, 'call')]),
            )}
          />
          <Link href={`/sessions/${id}/timeline?step=${seq}`}>See it in the timeline</Link>
        </Disclosure>
      ))}
    </div>
  );
}
