// The replays that call nothing: they need no database, no Temporal, no network and no tool code.
import { FROM_RULE } from '../core/events/index.ts';
import { asWritten } from '../core/events/recorded.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import { must } from '../core/session/state.ts';
import type { Difference, Replay } from '../resources/replays.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { blameConfiguration, blameRules } from './causes.ts';
import { chainFlaw, type Flaw, manifestFlaw, missingRules, rulesFlaw, signatureFlaw } from './integrity.ts';
import { lacksBody, type Recording, rulesNamedIn } from './recording.ts';
import type { RerunRequest } from './rules/contract.ts';
import { differenceAt } from './rules/diff.ts';
import { ownRules } from './rules/own.ts';
import type { Rerun } from './rules/rerun.ts';
import { runInIsolate, runOwnRules, scriptOfRules } from './rules/run.ts';

export type ReplayOutcome = Pick<Replay, 'verdict' | 'cause' | 'events' | 'recordedEvents' | 'live' | 'note'> & Rerun;

export function outcomeOf({ events }: Recording, { diff, newEvents, note }: Rerun): ReplayOutcome {
  const [first] = diff;
  const unexplained = diff.find(({ cause }) => cause === null || cause === 'tampering');
  return {
    verdict: unexplained ? 'diverged' : first ? 'divergence_explained' : 'identical',
    cause: (unexplained ?? first)?.cause ?? null,
    events: first ? first.seq - 1 : events.length,
    recordedEvents: events.length,
    ...(note && { note }),
    diff,
    newEvents,
  };
}

export function tampered(recording: Recording, { seq, detail }: Flaw): ReplayOutcome {
  const found = recording.events.find((event) => event.seq === seq);
  const difference: Difference = { ...differenceAt(seq, detail, found && asWritten(found)), cause: 'tampering' };
  return outcomeOf(recording, { diff: [difference], newEvents: [] });
}

/** Checks the record, and then that the rules and the configuration which it names derive it again. */
export async function fullReplay(recording: Recording): Promise<ReplayOutcome> {
  const flaw =
    chainFlaw(recording) ??
    signatureFlaw(recording) ??
    manifestFlaw(recording) ??
    rulesFlaw(recording) ??
    missingRules(recording);
  return flaw ? tampered(recording, flaw) : replayIntact(recording);
}

type Log = Omit<RerunRequest, 'ranges'>;

/** By rules file, the ranges of the log that it wrote. Those of release 0.1.0 name none. */
function rangesByRules({ events }: Log): Map<string | undefined, RerunRequest['ranges']> {
  const starts = events.map(({ event }) => event).filter(({ seq, rules }) => seq === 1 || rules);
  const ranges = new Map<string | undefined, RerunRequest['ranges']>();
  for (const [index, { seq, rules }] of starts.entries()) {
    const last = (starts[index + 1]?.seq ?? events.length + 1) - 1;
    ranges.set(rules, [...(ranges.get(rules) ?? []), [seq, last]]);
  }
  return ranges;
}

async function rerunUnder(recording: Recording, id: string | undefined, request: RerunRequest): Promise<Rerun> {
  if (id === ownRules().id) return runOwnRules(request);
  if (id === undefined) {
    const rerun = await runOwnRules(request);
    return { ...rerun, diff: rerun.diff.map((each) => blameRules(recording, each)) };
  }
  const script = must(scriptOfRules({ id, ...must(recording.rules.get(id), 'rules') }), 'rules');
  return runInIsolate(script, request).catch((error) => {
    const detail = `The rules that wrote this could not be run: ${clip(messageOf(error), LIMITS.errorDetailChars)}`;
    return { diff: [differenceAt(request.ranges[0]?.[0] ?? 1, detail)], newEvents: [] };
  });
}

/** For a record that has no flaw. Each commit is derived by the rules that wrote it, from the state as they fold it. */
export async function replayIntact(recording: Recording): Promise<ReplayOutcome> {
  const { log, rest } = replayablePart(recording);
  const reruns: Rerun[] = [];
  for (const [id, ranges] of rangesByRules(log)) {
    reruns.push(await rerunUnder(recording, id, { ...log, events: log.events.slice(0, ranges.at(-1)?.[1]), ranges }));
  }
  const diff = reruns.flatMap((each) => each.diff).sort((one, other) => one.seq - other.seq);
  const newEvents = reruns.find((each) => diff[0] && each.diff[0] === diff[0])?.newEvents ?? [];
  return outcomeOf(recording, { diff: [...diff, ...rest], newEvents, note: reruns.find(({ note }) => note)?.note });
}

/**
 * Replays the recorded answers under today's rules and the `current` configuration. If the full replay diverges, its
 * outcome is returned.
 */
export async function modelReplay(
  rulebook: Rulebook,
  recording: Recording,
  current: () => Promise<Manifest>,
): Promise<ReplayOutcome> {
  const full = await fullReplay(recording);
  const { log, rest } = replayablePart(recording);
  if (full.verdict === 'diverged' || log.events.length === 0) return full;
  const manifest = await current();
  const whole: RerunRequest = { ...log, ranges: [[1, log.events.length]] };
  const hasOwnRules = rulesNamedIn(recording.events).every((id) => id === ownRules().id);
  const byRules = hasOwnRules ? full : await runOwnRules(whole);
  const isAsRecorded = [...recording.manifests.keys()].every((id) => id === manifest.id);
  if (hasOwnRules && isAsRecorded) return full;

  const rerun = isAsRecorded ? byRules : await runOwnRules({ ...whole, manifest });
  const blame = (difference: Difference) =>
    byRules.diff.some(({ seq }) => seq === difference.seq)
      ? blameRules(recording, difference)
      : blameConfiguration(rulebook, recording, manifest, difference);
  return outcomeOf(recording, { ...rerun, diff: [...rerun.diff.map(blame), ...rest] });
}

/** Stops before the first commit that has lost a body, since replaying that commit could bring the body back. */
function replayablePart({ session, events, manifests }: Recording): { log: Log; rest: Difference[] } {
  const lost = events.find((event) => lacksBody(event) || event.type === 'agent.session.erased');
  const fact = lost && events.slice(0, lost.seq).findLast(({ source }) => source !== FROM_RULE);
  const log: Log = {
    session,
    events: events.slice(0, fact && fact.seq - 1).map((event) => ({ event: asWritten(event), salt: event.salt })),
    manifests: Object.fromEntries(manifests),
  };
  if (!lost || !fact) return { log, rest: [] };
  const detail = `The record is intact, but cannot be replayed from here on: event ${lost.seq} no longer has its body`;
  return { log, rest: [{ ...differenceAt(fact.seq, detail), cause: 'erasure' }] };
}
