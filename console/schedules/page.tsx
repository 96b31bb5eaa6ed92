import { useQuery } from '@tanstack/react-query';
import { CalendarClock } from 'lucide-react';
import { Link, useLocation, useRoute } from 'wouter';
import type { ScheduleView } from '../../client/index.ts';
import { timingOf } from '../../features/schedules/timing.ts';
import { useAccount } from '../data/account.ts';
import { Badge } from '../ui/badge.tsx';
import { moment, words } from '../ui/format.ts';
import { PageHeader, Split } from '../ui/layout.tsx';
import { VirtualList } from '../ui/list.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { ScheduleDetail } from './detail.tsx';
import { REFRESH_MS, RunState } from './runs.tsx';

const PATH = '/schedules';
const MS_PER_SCHEDULE = 300;

export function SchedulesPage() {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const name = useRoute(`${PATH}/:name`)[1]?.name;
  const query = useQuery({
    queryKey: ['schedules'],
    queryFn: api.schedules.list,
    // Each schedule costs a question to Temporal.
    refetchInterval: ({ state }) => Math.max(REFRESH_MS, (state.data?.items.length ?? 0) * MS_PER_SCHEDULE),
  });
  const schedules = query.data?.items ?? [];
  const selected = schedules.findIndex((schedule) => schedule.name === name);
  const shown = schedules[selected];
  function step(by: 1 | -1): void {
    const next = schedules[selected + by];
    if (next) navigate(`${PATH}/${next.name}`, { replace: Boolean(name) });
  }
  return (
    <Split
      lead="list"
      detail={shown && <ScheduleDetail key={name} schedule={shown} onClose={() => navigate(PATH)} />}
      placeholder={schedules.length > 0 && <Empty icon={CalendarClock} title="Choose a schedule" />}
    >
      <PageHeader title="Schedules" />
      <Loaded query={query}>
        {() =>
          schedules.length === 0 ? (
            <Empty icon={CalendarClock} title="No schedules yet">
              <p>
                Add one to <code>schedules</code> in the config, and it starts sessions by the clock.
              </p>
            </Empty>
          ) : (
            <VirtualList
              label="Schedules"
              count={schedules.length}
              rowHeight={84}
              selected={selected}
              onStep={step}
              row={(index) => schedules[index] && <Row schedule={schedules[index]} current={index === selected} />}
            />
          )
        }
      </Loaded>
    </Split>
  );
}

function Row({ schedule, current }: { schedule: ScheduleView; current: boolean }) {
  const { name, state } = schedule;
  const [[next], [last]] = [schedule.next, schedule.runs];
  return (
    <Link href={`${PATH}/${name}`} className="item plain" aria-current={current}>
      <span className="row">
        <strong className="grow ellipsis">{name}</strong>
        {state !== 'active' && <Badge tone="warn">{words(state)}</Badge>}
        {last && <RunState of={last} />}
      </span>
      <span className="ellipsis soft">{timingOf(schedule)}</span>
      <small>{next ? `Next: ${moment(next)}` : 'No firing is due'}</small>
    </Link>
  );
}
