// The replays that call nothing: they need no database, no Temporal, no network and no tool code.
import { FROM_RULE } from '../core/events/index.ts';
import type { Manifest } from '../core/session/manifest.ts';
import { must } from '../core/session/state.ts';
import type { Difference, Replay } from '../resources/replays.ts';
import { blameConfiguration, blameHarness } from './causes.ts';
import { differenceAt } from './diff.ts';
import { chainFlaw, type Flaw, manifestFlaw, signatureFlaw } from './integrity.ts';
import { eventOf, lacksBody, type Recording } from './recording.ts';
import { type Log, type Rerun, rerun } from './rerun.ts';

export type ReplayOutcome = Pick<Replay, 'verdict' | 'cause' | 'events' | 'recordedEvents' | 'live' | 'note'> & Rerun;

const GUEST_NOTE = "The guest's inner loop was not re-run: its calls, replies and snapshots are taken from the record";

export function outcomeOf({ events }: Recording, { diff, newEvents }: Rerun): ReplayOutcome {
  const [first] = diff;
  const unexplained = diff.find(({ cause }) => cause === null || cause === 'tampering');
  return {
    verdict: unexplained ? 'diverged' : first ? 'divergence_explained' : 'identical',
    cause: (unexplained ?? first)?.cause ?? null,
    events: first ? first.seq - 1 : events.length,
    recordedEvents: events.length,
    ...(events.some(({ type }) => type === 'agent.guest_started') && { note: GUEST_NOTE }),
    diff,
    newEvents,
  };
}

export function tampered(recording: Recording, { seq, detail }: Flaw): ReplayOutcome {
  const found = recording.events.find((event) => event.seq === seq);
  const difference: Difference = { ...differenceAt(seq, detail, found && eventOf(found)), cause: 'tampering' };
  return outcomeOf(recording, { diff: [difference], newEvents: [] });
}

/** Checks the record, and then that the rules derive it again under the configuration that it names. */
export async function fullReplay(recording: Recording): Promise<ReplayOutcome> {
  const flaw = chainFlaw(recording) ?? signatureFlaw(recording) ?? manifestFlaw(recording);
  return flaw ? tampered(recording, flaw) : replayIntact(recording);
}

/** For a record that has no flaw. */
export async function replayIntact(recording: Recording): Promise<ReplayOutcome> {
  const { log, rest } = replayablePart(recording);
  const { diff, newEvents } = await rerun(log);
  return outcomeOf(recording, { diff: [...diff.map((each) => blameHarness(recording, each)), ...rest], newEvents });
}

/** The recorded answers under the `current` configuration. What a full replay cannot explain, this does not either. */
export async function modelReplay(recording: Recording, current: () => Promise<Manifest>): Promise<ReplayOutcome> {
  const full = await fullReplay(recording);
  const { log, rest } = replayablePart(recording);
  if (full.verdict === 'diverged' || log.events.length === 0) return full;
  const today = await current();
  if ([...recording.manifests.keys()].every((id) => id === today.id)) return full;
  // Events name the versions that they were made under. Those names are kept, so that only judgements can differ.
  const { diff, newEvents } = await rerun(log, (id) => ({
    ...today,
    id,
    policyVersion: log.manifests(id).policyVersion,
  }));
  const blame = (difference: Difference) =>
    full.diff.some(({ seq }) => seq === difference.seq)
      ? blameHarness(recording, difference)
      : blameConfiguration(recording, today, difference);
  return outcomeOf(recording, { diff: [...diff.map(blame), ...rest], newEvents });
}

/** Stops before the first commit that has lost a body, since replaying that commit could bring the body back. */
function replayablePart({ session, events, manifests }: Recording): { log: Log; rest: Difference[] } {
  const lost = events.find((event) => lacksBody(event) || event.type === 'agent.session.erased');
  const fact = lost && events.slice(0, lost.seq).findLast(({ source }) => source !== FROM_RULE);
  const log: Log = {
    session,
    events: events.slice(0, fact && fact.seq - 1).map((event) => ({ event: eventOf(event), salt: event.salt })),
    manifests: (id) => must(manifests.get(id), `manifest ${id}`),
  };
  if (!lost || !fact) return { log, rest: [] };
  const detail = `The record is intact, but cannot be replayed from here on: event ${lost.seq} no longer has its body`;
  return { log, rest: [{ ...differenceAt(fact.seq, detail), cause: 'erasure' }] };
}
