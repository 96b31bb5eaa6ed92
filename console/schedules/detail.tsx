import { useMutation } from '@tanstack/react-query';
import { Pause, Play, Zap } from 'lucide-react';
import { useState } from 'react';
import type { ScheduleView } from '../../client/index.ts';
import { timingOf } from '../../features/schedules/timing.ts';
import { useAccount } from '../data/account.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { counted, moment, visible } from '../ui/format.ts';
import { Detail, Facts, Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { toast } from '../ui/toasts.tsx';
import { Runs } from './runs.tsx';

const OVERLAPS: Record<ScheduleView['overlap'], string> = {
  skip: 'The firing is skipped',
  queue: 'One firing waits for it',
  replace: 'It is stopped, and the firing follows',
  allow: 'Both run',
};

export function ScheduleDetail({ schedule, onClose }: { schedule: ScheduleView; onClose(): void }) {
  const { name, agent, state, pause, next, overlap, skipped } = schedule;
  return (
    <Detail title={name} onClose={onClose}>
      {state === 'pending' && <Notice tone="warn">No worker has created this schedule in Temporal yet.</Notice>}
      {pause && (
        <Notice tone="warn">
          Paused {pause.actor ? `by ${pause.actor}` : 'in Temporal'} {pause.at && <Ago at={pause.at} />}
          {pause.reason && `: “${visible(pause.reason)}”`}
        </Notice>
      )}
      <Facts
        of={{
          Agent: agent,
          When: timingOf(schedule),
          Next: next.length > 0 && next.map((at) => <p key={at}>{moment(at)}</p>),
          'If a run is not over': OVERLAPS[overlap],
          Skipped: skipped > 0 && `${counted(skipped, 'firing')}, while a run was not over`,
        }}
      />
      <NeedsRole of={['operator']} to="Pausing or running a schedule">
        <Controls schedule={schedule} />
      </NeedsRole>
      <Section title="Runs">
        <Runs name={name} />
      </Section>
    </Detail>
  );
}

function Controls({ schedule: { name, agent, pause: isPaused } }: { schedule: ScheduleView }) {
  const { api, cache } = useAccount();
  const [asking, setAsking] = useState<'pause' | 'run'>();
  const close = () => setAsking(undefined);
  const onSuccess = () => cache.invalidateQueries({ queryKey: ['schedules'] }).then(close);
  const pause = useMutation({
    mutationFn: (form: FormData) => api.schedules.pause(name, { reason: textIn(form, 'reason') }),
    onSuccess,
  });
  const resume = useMutation({ mutationFn: () => api.schedules.resume(name), onSuccess });
  const run = useMutation({
    mutationFn: () => api.schedules.run(name),
    onSuccess({ sessionId }) {
      toast(sessionId ? 'The run has started' : 'The run waits for the last one to end, or for a worker');
      return onSuccess();
    },
  });
  function ask(what: 'pause' | 'run'): void {
    ({ pause, run })[what].reset();
    setAsking(what);
  }
  return (
    <NeedsConnection to="Pausing or running a schedule">
      <Failure of={resume.error} />
      <div className="row">
        <Button icon={isPaused ? Play : Pause} onClick={() => (isPaused ? resume.mutate() : ask('pause'))}>
          {isPaused ? 'Resume' : 'Pause'}
        </Button>
        <Button icon={Zap} onClick={() => ask('run')}>
          Run now
        </Button>
      </div>
      {asking === 'pause' && (
        <Dialog title={`Pause ${name}?`} onClose={close}>
          <Form onSend={pause.mutate}>
            <p className="soft">It does not fire until it is resumed. A run that has started goes on.</p>
            <Field label="Reason (optional)">
              <input name="reason" maxLength={1000} autoComplete="off" />
            </Field>
            <SubmitRow of={pause}>Pause it</SubmitRow>
          </Form>
        </Dialog>
      )}
      {asking === 'run' && (
        <Dialog title={`Run ${name} now?`} onClose={close}>
          <Form onSend={() => run.mutate()}>
            <p className="soft">This starts a session of the agent {agent}, as a firing does.</p>
            <SubmitRow of={run}>Run it</SubmitRow>
          </Form>
        </Dialog>
      )}
    </NeedsConnection>
  );
}
