// Holds Bridle's record against the ledger and against what the client was told.
import type { Recorded } from './evidence.ts';
import type { Fault } from './faults.ts';
import { drawnFrom, type Entry } from './ledger.ts';
import type { Miss } from './requests.ts';
import type { Visit } from './visit.ts';
import { ACCOUNT_CENTS, EFFECTS, type Effect, inputOf, type Job, replyTo } from './workload.ts';

export interface Run {
  visits: Visit[];
  entries: Entry[];
  sessions: Recorded[];
  faults: Fault[];
  misses: Miss[];
  crashed: string[];
}

/** For each kind of violation, a line for each case of it. */
export function judge({ visits, entries, sessions, faults, misses, crashed }: Run): Record<string, string[]> {
  const bySubject = groupBy(sessions, ({ subjectId }) => subjectId);
  const byJob = groupBy(entries, ({ job }) => job);
  const jobs = visits.flatMap((visit) =>
    visit.script.jobs.map((job) => {
      const ofSubject = bySubject.get(visit.script.subjectId) ?? [];
      const own = ofSubject.filter(({ id }) => id === visit.sessionId);
      return {
        job,
        visit,
        accepted: visit.accepted.includes(job.id),
        kept: countText(own, 'agent.message_received', inputOf(job)),
        received: countText(ofSubject, 'agent.message_received', inputOf(job)),
        replies: countText(own, 'agent.replied', replyTo(job)),
        applied: byJob.get(job.id)?.length ?? 0,
      };
    }),
  );
  const jobsThat = (holds: (each: (typeof jobs)[number]) => unknown) =>
    jobs.filter(holds).map(({ job, visit }) => `${job.id} in ${visit.sessionId}`);
  const planned = new Map(jobs.map((each) => [each.job.id, each]));

  return {
    'accepted inputs lost': jobsThat(({ accepted, kept }) => accepted && kept === 0),
    'inputs doubled': jobsThat(({ received, replies }) => received > 1 || replies > 1),
    'inputs without their reply': jobsThat(({ replies }) => replies === 0),
    'effects repeated': jobsThat(({ applied }) => applied > 1),
    'effects not approved': entries
      .filter((entry) => !isApproved(entry, planned.get(entry.job)))
      .map(({ tool, job, cents }) => `${tool} of ${cents} for ${job}`),
    'approved effects missing': jobsThat(
      ({ job, visit, applied }) =>
        approvedSince(job, visit) < Infinity && !applied && !wasRefused(job, bySubject.get(visit.script.subjectId)),
    ),
    'effects with other values than were approved': entries
      .filter((entry) => !isAsRecorded(entry, bySubject.get(planned.get(entry.job)?.visit.script.subjectId ?? null)))
      .map(({ tool, job }) => `${tool} for ${job}`),
    'accounts overdrawn': [...new Set(entries.flatMap(({ account }) => account ?? []))].filter(
      (account) => drawnFrom(entries, account) > ACCOUNT_CENTS,
    ),
    'sessions not finished': visits.flatMap(({ script, sessionId, error }) => {
      const status = bySubject.get(script.subjectId)?.find(({ id }) => id === sessionId)?.status;
      const isFinished = !error && status === (script.closes ? 'closed' : 'idle');
      return isFinished ? [] : `${sessionId ?? script.subjectId} is ${status}: ${error ?? 'no error'}`;
    }),
    'replays not identical': sessions.flatMap(({ id, verdict }) =>
      verdict === 'identical' ? [] : `${id}: ${verdict}`,
    ),
    'reviews that no fault explains': sessions.flatMap((session) =>
      reviewsOf(session).flatMap((review) =>
        isExplained(review, faults) || planned.get(review.job ?? '')?.job.losesAnswer
          ? []
          : `${session.id}: ${review.detail}`,
      ),
    ),
    'answers of 5xx other than 503 with Retry-After': misses
      .filter(({ status, retryAfter }) => status && status >= 500 && !(status === 503 && retryAfter))
      .map(({ url, status }) => `${status} from ${url}`),
    'processes that crashed': crashed,
  };
}

function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

function countText(sessions: Recorded[], type: 'agent.message_received' | 'agent.replied', text: string): number {
  return sessions.flatMap(({ events }) => events).filter((event) => event.type === type && event.data.text === text)
    .length;
}

/** Infinity if the job's effect was never allowed. One that needs no reviewer is allowed once it is asked for. */
function approvedSince({ id, effect, decision }: Job, { accepted, approvedAt }: Visit): number {
  if (decision) return approvedAt[id] ?? Infinity;
  return effect && accepted.includes(id) ? 0 : Infinity;
}

function isApproved({ tool, cents, at }: Entry, planned?: { job: Job; visit: Visit }): boolean {
  if (!planned) return false;
  const { job, visit } = planned;
  return tool === job.effect && cents === job.cents && at >= approvedSince(job, visit);
}

const callsFor = (job: string, sessions: Recorded[] = []) =>
  sessions
    .flatMap(({ events }) => events)
    .flatMap(({ type, data }) =>
      type === 'agent.tool_called' && data.args.job === job && 'cents' in data.args ? data : [],
    );

/** Only by the account's policy, or because the release that was to run it has another schema. */
function wasRefused({ effect }: Job, sessions: Recorded[] = []): boolean {
  if (!effect || !('mayBeRefused' in EFFECTS[effect])) return false;
  const why = /does not hold that much|outcome is not known yet|approval is void/;
  return sessions
    .flatMap(({ events }) => events)
    .some(
      ({ type, data }) =>
        (type === 'agent.tool_refused' && data.name === effect && why.test(data.detail)) ||
        (type === 'agent.tool_returned' && data.tool === effect && data.refused && why.test(data.text)),
    );
}

function isAsRecorded({ tool, job, ref, currency, release }: Entry, sessions?: Recorded[]): boolean {
  if (tool === 'pay_changing' && (release === 1) !== (currency !== undefined)) return false;
  return (
    !(ref ?? currency) || callsFor(job, sessions).some(({ args }) => args.ref === ref && args.currency === currency)
  );
}

export interface Review {
  job?: string;
  detail: string;
  /** Set if the outcome of an effect that is not idempotent was unknown: from its intent to its dead letter. */
  inFlight?: { from: number; to: number };
  /** The tool's own answer came late, so no person was needed. */
  settledItself: boolean;
}

export function reviewsOf({ events }: Recorded): Review[] {
  return events.flatMap((event): Review[] => {
    if (event.type === 'agent.escalated') return [{ detail: event.data.reason, settledItself: false }];
    if (event.type !== 'agent.tool_dead_lettered' && event.type !== 'agent.model_dead_lettered') return [];
    const { deadLetterId, reason, detail } = event.data;
    const settledItself = !events.some(
      ({ type, data }) => type === 'agent.dead_letter_resolved' && data.deadLetterId === deadLetterId,
    );
    const call = event.type === 'agent.tool_dead_lettered' ? event.data : undefined;
    const intent = events.findLast(
      ({ type, data, seq }) => type === 'agent.effect_started' && data.callId === call?.callId && seq < event.seq,
    );
    const isInDoubt = intent && reason === 'outcome_unknown' && !EFFECTS[call?.tool as Effect].idempotent;
    const inFlight = isInDoubt ? { from: Date.parse(intent.at), to: Date.parse(event.at) } : undefined;
    const made = events.find(({ type, data }) => type === 'agent.tool_called' && data.callId === call?.callId);
    const job = made?.type === 'agent.tool_called' ? String(made.data.args.job) : undefined;
    return [{ job, detail: `${call?.tool ?? 'model'}, ${reason}: ${detail}`, inFlight, settledItself }];
  });
}

/** No effect runs in an API process. */
function isExplained({ inFlight }: Review, faults: Fault[]): boolean {
  return faults.some(
    ({ target, from, to }) => inFlight && target !== 'api' && from <= inFlight.to && to >= inFlight.from,
  );
}
