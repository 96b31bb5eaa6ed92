// Runs the loop and the rules again on the recorded facts alone: what people asked, and what models, tools and memory
// answered. Every other event is derived anew.
import { type Draft, FROM_API, FROM_RULE, type SessionEvent } from '../../core/events/index.ts';
import { fold } from '../../core/fold/index.ts';
import { type Host, type Plan, startLoop } from '../../core/loop.ts';
import { applyFact } from '../../core/rules/index.ts';
import { awaitsStep, planOf } from '../../core/rules/plan.ts';
import type { Manifests, Rulebook } from '../../core/session/rulebook.ts';
import { newSession, type Session } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import type { Difference } from '../../resources/replays.ts';
import { messageOf } from '../../values/text.ts';
import { differenceAt } from './diff.ts';

/** Each difference costs a fold of the log up to it. */
const MAX_DIFFERENCES = 50;
/** A replay yields this often, so that a long one leaves the process free for other work. */
const FACTS_PER_TASK = 100;

/** A log whose hashes have already been checked. */
export interface Log {
  session: SessionRef;
  events: { event: SessionEvent; salt?: string | null }[];
  manifests: Manifests;
}

export interface Rerun {
  diff: Difference[];
  /** What the replay derived in place of the record, from the first difference to the end of its commit. */
  newEvents: SessionEvent[];
  /** What the replay took on trust, and did not run again. */
  note?: string;
}

export interface RerunOptions {
  /** The manifests that the rules are to use. Default: the recorded ones. */
  manifests?: Manifests;
  /** Whether to derive the commit that starts at `seq`. The others are only folded. Default: all. */
  derives?(seq: number): boolean;
}

/**
 * After a difference, the replay takes the record's word for that commit and goes on with the next fact, so that one
 * divergence does not hide the others. It yields wherever its caller may let other work run.
 */
export function* rerun(rulebook: Rulebook, log: Log, options: RerunOptions = {}): Generator<void, Rerun> {
  const { manifests = log.manifests, derives = () => true } = options;
  const { events } = log;
  const result: Rerun = { diff: [], newEvents: [] };
  if (events.length === 0) return result;
  const issued = new Set<string>();
  let session = stateAt(rulebook, log, 0, manifests);
  if (!session)
    return { ...result, diff: [differenceAt(1, 'The log does not start with a request', events[0]?.event)] };
  let advance = startReplayLoop(session, issued);

  for (let facts = 1; session && session.seq < events.length; facts++) {
    let end: number = session.seq + 1;
    while (events[end]?.event.source === FROM_RULE) end += 1;
    const commit = events.slice(session.seq, end);
    const fact = (commit[0] as Log['events'][number]).event;
    const found: Found | undefined = derives(fact.seq)
      ? (replayCommit(session, commit, manifests, issued) ?? (options.manifests ? undefined : otherText(session, fact)))
      : foldCommit(session, commit, manifests);
    result.note ??= session.turn?.driver.loop?.replayNote;
    if (found) {
      if (result.diff.push(found.difference) === 1) result.newEvents = found.newEvents;
      if (result.diff.length === MAX_DIFFERENCES) break;
      issued.add(fact.source);
      session = stateAt(rulebook, log, end, manifests);
      if (session) advance = startReplayLoop(session, issued);
    } else {
      advance(fact);
    }
    if (found || facts % FACTS_PER_TASK === 0) yield;
  }
  return result;
}

function foldCommit(session: Session, commit: Log['events'], manifests: Manifests): Found | undefined {
  for (const { event } of commit) {
    try {
      fold(session, event, manifests);
    } catch (error) {
      return {
        difference: differenceAt(event.seq, `The rules cannot read this event: ${messageOf(error)}`, event),
        newEvents: [],
      };
    }
  }
  return undefined;
}

interface Found {
  difference: Difference;
  newEvents: SessionEvent[];
}

/** Reports a request that was made for other text than the log renders. That is expected under other manifests. */
function otherText({ unfitRequests }: Session, fact: SessionEvent): Found | undefined {
  if (!unfitRequests.has(fact.seq)) return undefined;
  return {
    difference: differenceAt(fact.seq, 'The request was made for other text than the log gives', fact),
    newEvents: [],
  };
}

/** Applies one fact, and compares what follows from it with what the record has. */
function replayCommit(session: Session, commit: Log['events'], manifests: Manifests, issued: Set<string>) {
  const recorded = commit.map(({ event }) => event);
  const fact = recorded[0] as SessionEvent;
  const { seq, type, data, at, source, rules } = fact;
  const refused = (detail: string) => ({ difference: differenceAt(seq, detail, fact), newEvents: [] });
  if (source !== FROM_API && !issued.has(source)) return refused(`The loop never ran the step ${source}`);
  let replayed: SessionEvent[];
  try {
    const salt = (of: number) => commit[of - seq]?.salt ?? '';
    const complete = (draft: Draft, of: number) => withIntent(draft, recorded[of - seq]);
    const recorder = { at, source, rules, salt, manifests, complete, sign: () => undefined };
    replayed = applyFact(session, { type, data } as Draft, recorder).map(({ event }) => event);
  } catch (error) {
    return refused(`The rules refuse this event: ${messageOf(error)}`);
  }
  const index = [...replayed, undefined].findIndex((event, each) => event?.hash !== recorded[each]?.hash);
  if (index < 0) return undefined;
  const [was, is] = [recorded[index], replayed[index]];
  const detail = `The rules ${!is ? 'do not derive this event' : was ? 'derive a different event' : 'derive an event that the log lacks'}`;
  return { difference: differenceAt(seq + index, detail, was, is), newEvents: replayed.slice(index) };
}

/** Release 0.1.0 read a message's intent from its wording. That is taken from the record, as a judge's answer is. */
function withIntent(draft: Draft, recorded: SessionEvent | undefined): Draft {
  if (draft.type !== 'agent.turn.started' || recorded?.type !== draft.type || !recorded.data.intent) return draft;
  return { ...draft, data: { ...draft.data, intent: recorded.data.intent } };
}

/** The session as the record has it after `seq`, about to be judged by `manifests`. Undefined if it cannot be folded. */
function stateAt(rulebook: Rulebook, log: Log, seq: number, manifests: Manifests): Session | undefined {
  const first = log.events[0]?.event;
  if (first?.type !== 'agent.session.requested') return undefined;
  const session = newSession(rulebook, log.session, first.data, first.at);
  try {
    for (const { event } of log.events.slice(0, seq)) fold(session, event, log.manifests);
    session.manifest &&= manifests(session.manifest.id);
    planOf(session);
    return session;
  } catch {
    return undefined;
  }
}

/**
 * The workflow's own loop, on a host whose steps end when the recording says that they did. Returns the function that
 * tells it of a commit, as the outcome of the steps that it ended or else as a notice.
 */
function startReplayLoop(session: Session, issued: Set<string>): (fact: SessionEvent) => void {
  const running = new Map<string, (next: Plan) => void>();
  const reads: ((next: Plan) => void)[] = [];
  const host: Host = {
    run({ id }, _, done) {
      issued.add(id);
      running.set(id, done);
    },
    read: (_notices, _seq, done) => void reads.push(done),
    // When an alarm rang is among the recorded facts, so none is ever set.
    now: () => Number.POSITIVE_INFINITY,
    setAlarm: () => () => {},
    onStatus() {},
    shouldRollOver: () => false,
    onEnd() {},
  };
  const notify = startLoop(host, planOf(session), []);

  return ({ seq, type }) => {
    const plan = planOf(session);
    const ended = [...running].filter(([id]) => !awaitsStep(session, id));
    for (const [id, done] of ended) {
      running.delete(id);
      done(plan);
    }
    if (ended.length > 0) return;
    notify({ seq, type });
    reads.pop()?.(plan);
  };
}
