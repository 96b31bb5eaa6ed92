import { setImmediate as nextTask } from 'node:timers/promises';
import { canonical, digestOf } from '../core/digest.ts';
import { BridleError } from '../core/errors.ts';
import { type Draft, FROM_API, FROM_RULE, type SessionEvent } from '../core/events.ts';
import type { Manifests } from '../core/fold/index.ts';
import type { SessionRef } from '../core/identity.ts';
import { toJson } from '../core/json.ts';
import { type Host, type Plan, startLoop } from '../core/loop.ts';
import { awaitsStep, planOf } from '../core/plan.ts';
import type { Difference, Replay } from '../core/resources.ts';
import { applyFact } from '../core/rules/index.ts';
import { newSession, type Session } from '../core/state.ts';
import { messageOf } from '../core/text.ts';
import { readEvents, type StoredEvent } from '../store/event-log.ts';
import type { Store } from '../store/index.ts';

export interface Recording {
  session: SessionRef;
  events: Pick<StoredEvent, 'event' | 'salt'>[];
  manifests: Manifests;
}

export async function loadRecording(store: Store, session: SessionRef): Promise<Recording> {
  const events = await readEvents(store.scope(session.tenant), session.id, 0);
  if (events.length === 0) throw new BridleError('not_found', `There is no session ${session.id}`);
  const manifests = await store.manifests.namedIn(
    session.tenant,
    events.map(({ event }) => event),
  );
  return { session, events, manifests };
}

/**
 * Runs the loop and the rules again, from an empty log, on the recorded facts alone: what people asked, and what
 * models, tools and memory answered. Every other event is derived anew, and every hash must come out the same.
 */
export async function fullReplay({ session: ref, events, manifests }: Recording): Promise<Replay> {
  const verdict = (reproduced: number, difference?: Difference): Replay => ({
    sessionId: ref.id,
    mode: 'full_replay',
    verdict: difference ? 'diverged' : 'identical',
    events: reproduced,
    diff: difference ? [difference] : [],
  });
  const diverged = (seq: number, cause: string, replayed?: SessionEvent) =>
    verdict(seq - 1, { seq, cause, recorded: toJson(events[seq - 1]?.event), replayed: toJson(replayed) });

  const first = events[0]?.event;
  if (first?.type !== 'agent.session.requested') return diverged(1, 'The log does not start with a request');
  const session = newSession(ref, first.data, first.at);
  const loop = replayLoop(session);
  const salt = (seq: number) => events[seq - 1]?.salt ?? '';

  for (let facts = 1; ; facts++) {
    const fact = events[session.seq]?.event;
    if (!fact) return verdict(session.seq);
    const { type, data, at, source } = fact;
    const seq = session.seq + 1;
    if (source === FROM_RULE) return diverged(seq, 'The rules do not derive this event');
    if (source !== FROM_API && !loop.issued.has(source)) return diverged(seq, `The loop never ran the step ${source}`);
    if ('manifestId' in fact.data && !isIntact(manifests, fact.data.manifestId)) {
      return diverged(seq, 'The stored configuration is not the one that this event names');
    }
    let replayed: SessionEvent[];
    try {
      const sealed = applyFact(session, { type, data } as Draft, {
        at,
        source,
        salt,
        manifests,
        sign: () => undefined,
      });
      replayed = sealed.map(({ event }) => event);
    } catch (error) {
      return diverged(seq, `The rules refuse this event: ${messageOf(error)}`);
    }
    const odd = replayed.find((event) => !isSame(event, events[event.seq - 1]?.event));
    if (odd?.source === FROM_RULE) return diverged(odd.seq, 'The rules derive a different event', odd);
    if (odd) return diverged(odd.seq, 'The event is not the one that its hash commits to', odd);
    loop.advance(fact);
    // A long replay leaves the process free to serve others.
    if (facts % 100 === 0) await nextTask();
  }
}

/** The chain covers a manifest only through its id, which is the hash of the rest. */
function isIntact(manifests: Manifests, id: string): boolean {
  try {
    return digestOf({ ...manifests(id), id: undefined }) === id;
  } catch {
    return false;
  }
}

/** A hash covers what the replay wrote. The recorded copy is what people read, so that is compared too. */
function isSame(replayed: SessionEvent, recorded: SessionEvent | undefined): boolean {
  const essence = ({ seq, type, at, source, data, hash }: SessionEvent) =>
    canonical([seq, type, at, source, data, hash]);
  return recorded !== undefined && essence(replayed) === essence(recorded);
}

/** The workflow's own loop, on a host whose steps end when the recording says that they did. */
function replayLoop(session: Session) {
  const issued = new Set<string>();
  const running = new Map<string, (next: Plan) => void>();
  const reads: ((next: Plan) => void)[] = [];
  const host: Host = {
    run({ id }, _, done) {
      issued.add(id);
      running.set(id, done);
    },
    read: (_, done) => void reads.push(done),
    // When an alarm rang is among the recorded facts, so none is ever set.
    now: () => Number.POSITIVE_INFINITY,
    setAlarm: () => () => {},
    onStatus() {},
    shouldRollOver: () => false,
    onEnd() {},
  };
  const notify = startLoop(host, { seq: 0, status: 'running', commands: [] }, []);

  return {
    issued,
    /** Tells the loop of a commit, as the outcome of the steps that it ended or else as a notice. */
    advance({ seq, type }: SessionEvent): void {
      const plan = planOf(session);
      const ended = [...running].filter(([id]) => !awaitsStep(session, id));
      for (const [id, done] of ended) {
        running.delete(id);
        done(plan);
      }
      if (ended.length > 0) return;
      notify({ seq, type });
      reads.pop()?.(plan);
    },
  };
}
