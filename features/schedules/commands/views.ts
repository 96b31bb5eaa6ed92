import { green, oneLine, red, type Text } from '../../../cli/text.ts';
import { count, fields, table, timestamp } from '../../../cli/views/layout.ts';
import { statusView } from '../../../cli/views/status.ts';
import type { Pause, ScheduledRun, ScheduleView } from '../schema.ts';
import { timingOf } from '../timing.ts';

function runState({ state, cause, isFailing }: ScheduledRun): Text {
  if (isFailing) return red(cause ? `${state} (${cause})` : state);
  return state === 'succeeded' ? green(state) : statusView(state);
}

const pauseText = ({ actor, at, reason }: Pause) =>
  actor && at ? `by ${oneLine(actor)} at ${timestamp(at)}${reason ? `: ${oneLine(reason)}` : ''}` : 'in Temporal';

export function scheduleTable(schedules: ScheduleView[]): Text {
  return table(
    ['NAME', 'WHEN', 'NEXT', 'LAST RUN', 'OUTCOME', 'SESSION'],
    schedules.map((schedule) => {
      const [next] = schedule.next;
      const [last] = schedule.runs;
      return [
        schedule.name,
        oneLine(timingOf(schedule)),
        next ? timestamp(next) : statusView(schedule.state),
        ...(last ? [timestamp(last.scheduledFor), runState(last), last.sessionId] : ['-', '-', '-']),
      ];
    }),
  );
}

export function scheduleFields(schedule: ScheduleView): Text {
  const { name, agent, state, pause, overlap, next, skipped } = schedule;
  return fields({
    Schedule: name,
    State: [statusView(state), pause && ` ${pauseText(pause)}`],
    Agent: agent,
    When: oneLine(timingOf(schedule)),
    Next: next.map(timestamp).join(', '),
    Overlap: overlap,
    Skipped: skipped > 0 && `${count(skipped, 'firing')}, while a run was not over`,
  });
}

export function runTable(runs: ScheduledRun[]): Text {
  return table(
    ['SCHEDULED FOR', 'OUTCOME', 'ENDED', 'SESSION'],
    runs.map((run) => [
      timestamp(run.scheduledFor),
      runState(run),
      run.endedAt ? timestamp(run.endedAt) : '-',
      run.sessionId,
    ]),
  );
}
