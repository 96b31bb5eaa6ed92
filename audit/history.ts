// What Temporal's history says of a session. It is read as plain JSON, so that a verifier needs none of Temporal's code.
import { z } from 'zod';
import { FROM_API, FROM_RULE } from '../core/events/index.ts';
import type { RecordedEvent } from '../core/events/recorded.ts';
import type { WorkflowRun } from '../resources/bundle.ts';
import { parseJson } from '../values/json.ts';
import type { Flaw } from './integrity.ts';

const plan = z.object({ seq: z.int(), commands: z.array(z.object({ id: z.string() })) });
const outcome = z.object({ event: z.string().optional(), hash: z.string().optional(), plan });

const payload = <Value extends z.ZodType>(value: Value) =>
  z
    .object({ payloads: z.tuple([z.object({ data: z.string() })]) })
    .transform(({ payloads: [{ data }] }): unknown => {
      const parsed = parseJson(Buffer.from(data, 'base64').toString());
      return parsed.ok ? parsed.value : undefined;
    })
    .pipe(value);

const historyEvent = z.object({
  eventId: z.string(),
  eventTime: z.string(),
  workflowExecutionStartedEventAttributes: z
    .object({ input: payload(z.object({ plan })), continuedExecutionRunId: z.string().optional() })
    .optional(),
  activityTaskScheduledEventAttributes: z
    .object({ activityType: z.object({ name: z.string() }), input: payload(z.object({ step: z.string().optional() })) })
    .optional(),
  activityTaskCompletedEventAttributes: z.object({ scheduledEventId: z.string(), result: payload(outcome) }).optional(),
  markerRecordedEventAttributes: z.object({ markerName: z.string(), details: z.unknown() }).optional(),
  workflowExecutionCompletedEventAttributes: z.object({}).optional(),
  workflowTaskFailedEventAttributes: z.object({}).optional(),
  workflowTaskTimedOutEventAttributes: z.object({ startedEventId: z.string().optional() }).optional(),
});

/** A local activity that failed has no result. */
const localActivity = z.object({
  data: payload(z.object({ activity_type: z.string() })),
  result: payload(outcome).optional(),
});

/** History has the id of a queued step, and of a local one only the type. */
type FinishedStep = z.infer<typeof outcome> & { activity: string; step?: string };

/** Throws if the history is not that of a session. */
export function readRun({ history }: WorkflowRun) {
  const events = z.array(historyEvent).parse(history.events);
  const start = events[0]?.workflowExecutionStartedEventAttributes;
  if (!events[0] || !start) throw new Error('The history does not begin with the start of a workflow');
  const scheduled = new Map(events.map((event) => [event.eventId, event.activityTaskScheduledEventAttributes]));
  const finished = events.map((event): FinishedStep[] => {
    const { activityTaskCompletedEventAttributes: completed, markerRecordedEventAttributes: marker } = event;
    if (completed) {
      const asked = scheduled.get(completed.scheduledEventId);
      return [{ ...completed.result, activity: asked?.activityType.name ?? '', step: asked?.input.step }];
    }
    if (marker?.markerName !== 'core_local_activity') return [];
    const { data, result } = localActivity.parse(marker.details);
    return result ? [{ ...result, activity: data.activity_type }] : [];
  });
  const steps = finished.flat();
  const plans = [start.input.plan, ...steps.map((step) => step.plan)];
  return {
    startedAt: Date.parse(events[0].eventTime),
    previousRunId: start.continuedExecutionRunId,
    completed: events.at(-1)?.workflowExecutionCompletedEventAttributes !== undefined,
    steps,
    /** The part of the log that the run saw. A run that takes over a session starts with a plan at 0. */
    from: plans.find(({ seq }) => seq > 0)?.seq ?? 0,
    to: plans.reduce((highest, { seq }) => Math.max(highest, seq), 0),
    gaps: gapsIn(events, finished, start.input.plan.seq),
    planned: plans.flatMap(({ commands }) => commands.map(({ id }) => id)),
  };
}

/**
 * A workflow task that is lost takes with it the local steps that it ran, and the plans that they returned. Gives the
 * parts of the log that such steps can be in: from the local step before each loss to the one after it.
 */
function gapsIn(events: z.infer<typeof historyEvent>[], finished: FinishedStep[][], first: number) {
  const gaps: { from: number; to: number }[] = [];
  let from = first;
  for (const [index, event] of events.entries()) {
    const open = gaps.at(-1)?.to === Number.POSITIVE_INFINITY ? gaps.at(-1) : undefined;
    const hadStarted = Number(event.workflowTaskTimedOutEventAttributes?.startedEventId) > 0;
    if (!open && (hadStarted || event.workflowTaskFailedEventAttributes))
      gaps.push({ from, to: Number.POSITIVE_INFINITY });
    const [step] = finished[index] ?? [];
    if (!step || !event.markerRecordedEventAttributes) continue;
    from = step.plan.seq;
    if (open) open.to = from;
  }
  return gaps;
}

type Run = ReturnType<typeof readRun>;

const byStep = ({ source }: RecordedEvent) => source !== FROM_API && source !== FROM_RULE;

/** A step's id is its kind, and the `seq` of its cause. */
function stepOf({ source, codes }: RecordedEvent) {
  const [kind = '', cause] = source.split('-');
  return { activity: kind === 'tool' ? `tool:${codes.tool}` : kind, cause: Number(cause) };
}

/** Each step in history committed the event that it says, and each step in the log is one that the workflow was given. */
export function compareHistory(events: RecordedEvent[], runs: Run[]): { flaw?: Flaw; matched: number; unseen: number } {
  const byHash = new Map(events.map((event) => [event.hash, event]));
  const planned = new Set(runs.flatMap((run) => run.planned));
  const committed = runs.flatMap((run) => run.steps).filter(({ hash }) => hash !== undefined);
  const flaws: Flaw[] = [];
  for (const { activity, step, event: type, hash = '', plan } of committed) {
    const event = byHash.get(hash);
    const fits = event && event.type === type && stepOf(event).activity === activity && event.seq <= plan.seq;
    if (fits && (step ?? event.source) === event.source) continue;
    const detail = `In Temporal's history, the step ${step ?? activity} committed an ${type} that the log does not have`;
    flaws.push({ seq: event?.seq ?? Math.min(plan.seq, events.length + 1), detail });
  }
  const reached = Math.max(...runs.map(({ to }) => to));
  if (reached > events.length) {
    flaws.push({ seq: events.length + 1, detail: `The log is cut short: Temporal's history saw ${reached} events` });
  }
  const unseen = new Set<string>();
  for (const event of events.filter((each) => byStep(each) && !planned.has(each.source))) {
    const { cause } = stepOf(event);
    const wasLost = runs.some(({ gaps }) => gaps.some(({ from, to }) => cause > from && cause <= to));
    if (wasLost || !runs.some(({ from, to, completed }) => cause >= from && (event.seq <= to || completed)))
      unseen.add(event.source);
    else flaws.push({ seq: event.seq, detail: `Temporal's history has no step ${event.source}` });
  }
  return { flaw: flaws[0], matched: committed.length, unseen: unseen.size };
}
