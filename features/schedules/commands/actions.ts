import type { Remote } from '../../../cli/program.ts';
import { paragraphs } from '../../../cli/text.ts';
import { command } from '../../../cli/views/layout.ts';
import { listView } from '../../../cli/views/list.ts';
import { runTable, scheduleFields, scheduleTable } from './views.ts';

export async function list({ output, connection }: Remote): Promise<void> {
  const page = await connection.as('operator').schedules.list();
  output.result(page, listView(page, 'schedules. Add them to `schedules` in the config', scheduleTable));
}

export async function show(
  { output, connection }: Remote,
  name: string,
  query: { limit: number; cursor?: string },
): Promise<void> {
  const { schedules } = connection.as('operator');
  const [schedule, runs] = await Promise.all([schedules.get(name), schedules.runs(name, query)]);
  output.result({ schedule, runs }, paragraphs(scheduleFields(schedule), listView(runs, 'runs', runTable)));
}

export async function pause(
  { output, connection }: Remote,
  name: string,
  { reason }: { reason?: string },
): Promise<void> {
  const schedule = await connection.as('operator').schedules.pause(name, { reason });
  output.result(schedule, scheduleFields(schedule));
}

export async function resume({ output, connection }: Remote, name: string): Promise<void> {
  const schedule = await connection.as('operator').schedules.resume(name);
  output.result(schedule, scheduleFields(schedule));
}

export async function run({ output, connection }: Remote, name: string): Promise<void> {
  const started = await connection.as('operator').schedules.run(name);
  output.result(
    started,
    started.sessionId
      ? ['The run has started. See it with ', command(`sessions show ${started.sessionId}`)]
      : ['The run waits for the last one to end, or for a worker. See ', command(`schedules show ${name}`)],
  );
}
