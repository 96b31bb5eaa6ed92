import { useQuery } from '@tanstack/react-query';
import { Gauge } from 'lucide-react';
import { Link } from 'wouter';
import type { Board } from '../../features/evals/schema/runs.ts';
import { replayHref } from '../audit/replays.tsx';
import { useAccount } from '../data/account.ts';
import { Badge } from '../ui/badge.tsx';
import { counted, percent, shortId, words } from '../ui/format.ts';
import { Scroller, Section, Tile } from '../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Table } from '../ui/value.tsx';
import { runName } from './run.tsx';
import { Score } from './score.tsx';

const DAYS = 30;

const share = ({ graded, passed }: { graded: number; passed: number }) => (graded > 0 ? percent(passed / graded) : '–');

export function Overview() {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['gradeboard', 'board'], queryFn: () => api.gradeboard.get({ days: DAYS }) });
  return (
    <Loaded query={query}>
      {(board) =>
        board.passed && !board.latest && board.production.graded + board.replays.length + board.bundles.length === 0 ? (
          <Empty icon={Gauge} title="Nothing has been graded yet">
            <p>
              Scores appear once <code>npx bridle eval</code> has run, or a session has been graded or replayed.
            </p>
          </Empty>
        ) : (
          <Scroller label="Overview" wide>
            <Summary board={board} />
            {board.diverged.length > 0 && <Diverged replays={board.diverged} />}
            <Bundles bundles={board.bundles} />
            <Regressions runs={board.regressions} />
            {board.production.passed < board.production.graded && <FailedGrades />}
          </Scroller>
        )
      }
    </Loaded>
  );
}

function Summary({ board: { passed, failures, latest, production, replays, regressions } }: { board: Board }) {
  const score = latest?.variants.at(-1)?.score;
  const replayed = (verdict?: string) =>
    replays.reduce((sum, each) => sum + (verdict && each.verdict !== verdict ? 0 : each.sessions), 0);
  return (
    <>
      <Notice tone={passed ? 'good' : 'warn'}>
        <strong>{passed ? 'Passing' : 'Not passing'}</strong> over the last {DAYS} days.
        {failures.map((failure) => (
          <p key={failure}>{failure}</p>
        ))}
      </Notice>
      <div className="tiles">
        <Tile
          name="Latest run"
          value={score ? percent(score.value) : '–'}
          note={latest && <Link href={`/gradeboard/runs/${latest.id}`}>{counted(latest.scenarios, 'scenario')}</Link>}
        />
        <Tile name="Regressions" value={regressions.length} />
        <Tile name="In production" value={share(production)} note={`of ${production.graded} graded`} />
        <Tile name="Replays that diverged" value={replayed('diverged')} note={`of ${replayed()}`} />
      </div>
    </>
  );
}

function Diverged({ replays }: { replays: Board['diverged'] }) {
  return (
    <Section title="Latest sessions that diverged">
      <div className="card">
        {replays.map((replay) => (
          <Link key={replay.id} href={replayHref(replay)} className="line">
            <code className="muted">{shortId(replay.sessionId)}</code>
            <span className="grow ellipsis">
              {words(replay.mode)}, after {replay.events} of {counted(replay.recordedEvents, 'event')}
            </span>
            <small>
              <Ago at={replay.createdAt} />
            </small>
          </Link>
        ))}
      </div>
    </Section>
  );
}

function Bundles({ bundles }: Pick<Board, 'bundles'>) {
  return (
    <Section title="Latest scores, by bundle version">
      {bundles.length === 0 ? (
        <p className="muted">No skill bundle has been scored.</p>
      ) : (
        <div className="card padded">
          <Table label="Bundles" columns={['Bundle', 'Score', 'Runs', 'Production']}>
            {bundles.map(({ bundle, latest, runs, production }) => {
              const [name = '', version] = bundle.split('@');
              return (
                <tr key={bundle}>
                  <td>
                    <Link href={`/gradeboard/skills/${encodeURIComponent(name)}?version=${version}`}>{bundle}</Link>
                  </td>
                  <td>{latest ? <Score of={latest.score} /> : '–'}</td>
                  <td>
                    {latest ? (
                      <Link
                        href={`/gradeboard/runs/${latest.runId}`}
                        aria-label={`The latest of ${counted(runs, 'run')}`}
                      >
                        {runs}
                      </Link>
                    ) : (
                      '–'
                    )}
                  </td>
                  <td>
                    {share(production)} {production.graded > 0 && <small>of {production.graded}</small>}
                  </td>
                </tr>
              );
            })}
          </Table>
        </div>
      )}
    </Section>
  );
}

function Regressions({ runs }: { runs: Board['regressions'] }) {
  return (
    <Section title="Regressions">
      {runs.length === 0 ? (
        <p className="muted">No run has done worse than its baseline.</p>
      ) : (
        <div className="card">
          {runs.map((run) => (
            <Link key={run.id} href={`/gradeboard/runs/${run.id}`} className="line">
              <span className="grow">
                <strong className="ellipsis">{runName(run)}</strong>
                <small className="ellipsis">Broke {run.comparison?.broke.join(', ')}</small>
              </span>
              {run.comparison && <Badge tone="bad">{Math.round(run.comparison.difference.value * 100)} points</Badge>}
              <small>
                <Ago at={run.createdAt} />
              </small>
            </Link>
          ))}
        </div>
      )}
    </Section>
  );
}

function FailedGrades() {
  const { api } = useAccount();
  const query = useQuery({
    queryKey: ['gradeboard', 'grades'],
    queryFn: () => api.gradeboard.grades({ only: 'failed', limit: 20 }),
  });
  return (
    <Section title="Latest failures in production">
      <Loaded query={query}>
        {({ items }) => (
          <div className="card">
            {items.map(({ sessionId, seq, at, checks }) => (
              <Link key={`${sessionId}/${seq}`} href={`/sessions/${sessionId}/timeline?step=${seq}`} className="line">
                <code className="muted">{shortId(sessionId)}</code>
                <span className="grow ellipsis">
                  {checks
                    .flatMap(({ passed, name, detail }) =>
                      passed ? [] : `${words(name)}${detail ? `: ${detail}` : ''}`,
                    )
                    .join(' · ')}
                </span>
                <small>
                  <Ago at={at} />
                </small>
              </Link>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
