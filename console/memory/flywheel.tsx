import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import type { TrendPoint } from '../../client/index.ts';
import { useAccount, useInstallation } from '../data/account.ts';
import { AgentFilter } from '../sessions/list.tsx';
import { useAddress } from '../ui/address.ts';
import { Chart } from '../ui/chart.tsx';
import { Filter } from '../ui/controls.tsx';
import { compact, counted, dollars, moment, percent } from '../ui/format.ts';
import { Scroller } from '../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';

const PERIODS = { 1: 'Last 24 hours', 7: 'Last 7 days', 365: 'Last year' };

const MEASURES: [
  title: string,
  measure: Exclude<keyof TrendPoint, 'from' | 'to'>,
  format: (value: number) => string,
][] = [
  ['Verified, and not rated down', 'answeredWell', percent],
  ['Done by a learned procedure', 'byProcedure', percent],
  ['Cost per task', 'costUsd', dollars],
  ['Tokens per task', 'tokens', compact],
  ['Model calls per task', 'modelCalls', compact],
  ['Tool calls per task', 'toolCalls', compact],
];

/** A free model costs nothing throughout, and that chart goes last. */
const isFlat = (points: TrendPoint[], measure: keyof TrendPoint) => points.every((point) => point[measure] === 0);

export function Flywheel() {
  const { api } = useAccount();
  const address = useAddress();
  const agents = useInstallation().data?.agents ?? [];
  const days = address.oneOf('days', Object.keys(PERIODS));
  const asked = { days: Number(days ?? 30), agent: address.get('agent') };
  const query = useQuery({
    queryKey: ['trend', asked],
    queryFn: () => api.overviews.taskTrend(asked),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <div className="bar filters">
        <Filter
          label="Period"
          all="Last 30 days"
          options={PERIODS}
          value={days}
          onChange={(next) => address.set({ days: next })}
        />
        {agents.length > 1 && <AgentFilter agents={agents} />}
      </div>
      <Loaded query={query}>
        {({ items: points }) =>
          points.length < 2 ? (
            <Empty icon={ChartLine} title="Too few sessions to draw">
              <p>From the second session on, this shows what a task takes over time.</p>
            </Empty>
          ) : (
            <Scroller label="Flywheel" wide>
              <p className="soft">
                As memory learns how tasks are done, each should take fewer steps and cost less. A task is one turn.
                These are means over{' '}
                {counted(
                  points.reduce((sum, { tasks }) => sum + tasks, 0),
                  'task',
                )}
                , in the order that their sessions began, so a change in what is asked moves them too.
              </p>
              {points.some(({ unpricedCalls }) => unpricedCalls > 0) && (
                <Notice tone="warn">Some model calls have no price, and are missing from the cost.</Notice>
              )}
              <div className="charts">
                {MEASURES.toSorted((a, b) => Number(isFlat(points, a[1])) - Number(isFlat(points, b[1]))).map(
                  ([title, measure, format]) => (
                    <Chart
                      key={measure}
                      title={title}
                      format={format}
                      points={points.map((point) => ({ label: moment(point.from), value: point[measure] }))}
                    />
                  ),
                )}
              </div>
            </Scroller>
          )
        }
      </Loaded>
    </>
  );
}
