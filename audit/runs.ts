// Replays of stored sessions, and the runs that they leave.

import { monotonicFactory } from 'ulid';
import { manifestLike } from '../activities/agents.ts';
import type { Services } from '../activities/step.ts';
import type { EventData, SessionEvent } from '../core/events/index.ts';
import { eventOf } from '../core/events/recorded.ts';
import { signerOf } from '../core/events/signatures.ts';
import { must } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { Page } from '../core/types/resources.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import type { ReplayMode } from '../resources/replays.ts';
import { type TenantScope, toPage } from '../store/database.ts';
import { readEvents } from '../store/event-log.ts';
import { knownSeqOf, readRecordedEvents, readReferences } from '../store/records.ts';
import { type ReplayRun, replayId, saveReplay } from '../store/replays.ts';
import { readRules } from '../store/rules.ts';
import { sessionDocumentOf } from '../store/session-documents.ts';
import { canonical } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';
import type { Flaw } from './integrity.ts';
import { manifestIdOf, type Recording, rulesNamedIn } from './recording.ts';
import { fullReplay, modelReplay, type ReplayOutcome, tampered } from './replay.ts';
import { ownRules } from './rules/own.ts';
import { type LiveOptions, toolReplay } from './tool-replay/index.ts';

const ulid = monotonicFactory();

export interface StoredRecording extends Recording {
  documents: Map<string, unknown>;
}

export async function loadRecording(scope: TenantScope, id: string): Promise<StoredRecording> {
  // `knownSeq` is read first, or a session that grows meanwhile would seem to be cut short.
  const knownSeq = await knownSeqOf(scope, id);
  const events = await readRecordedEvents(scope, id);
  if (knownSeq + events.length === 0) throw new BridleError('not_found', `There is no session ${id}`);
  const signers = events.flatMap(({ signature }) => (signature ? signerOf(signature) : []));
  const rules = await readRules(scope, rulesNamedIn(events), signers, ownRules());
  const vouchers = [...rules.values()].flatMap(({ signatures }) => signatures.map(signerOf));
  const references = await readReferences(scope, {
    manifest: [...new Set(events.flatMap((event) => manifestIdOf(event) ?? []))],
    public_key: [...new Set([...signers, ...vouchers])],
    document: events.flatMap(({ type, codes }) => (type === 'doc.projection_generated' ? String(codes.key) : [])),
  });
  return { session: { tenant: scope.tenant, id }, events, knownSeq, rules, ...references };
}

/** People read the stored copy of a session's document, so that must be what the event says too. */
function documentFlaw({ session, events, documents }: StoredRecording): Flaw | undefined {
  const generated = events.findLast(({ type, body }) => type === 'doc.projection_generated' && body);
  if (!generated) return undefined;
  const data = eventOf(generated).data as EventData<'doc.projection_generated'>;
  if (canonical(documents.get(data.key)) === canonical(sessionDocumentOf(session, data))) return undefined;
  return { seq: generated.seq, detail: "The session's stored document is not the one that this event generated" };
}

export async function checkStored(recording: StoredRecording, replay = fullReplay): Promise<ReplayOutcome> {
  const outcome = await replay(recording);
  const flaw = outcome.verdict === 'diverged' ? undefined : documentFlaw(recording);
  return flaw ? tampered(recording, flaw) : outcome;
}

type Replayer = (recording: Recording, services: Services, live: LiveOptions) => Promise<ReplayOutcome>;

const REPLAYERS: Record<ReplayMode, Replayer> = {
  full_replay: fullReplay,
  tool_replay: toolReplay,
  model_replay: (recording, { agents, store }) =>
    modelReplay(store.rulebook, recording, async () => {
      const { agent, audience, workRole } = must(recording.events[0], 'request')
        .codes as EventData<'agent.session.requested'>;
      const catalog = await agents({ tenant: recording.session.tenant, agent, audience, workRole }).catalog();
      return manifestLike(catalog, recording.manifests.values());
    }),
};

export async function runReplay(
  services: Services,
  session: SessionRef,
  {
    mode,
    actor,
    request,
    ...live
  }: LiveOptions & { mode: ReplayMode; actor: string; request?: { key: string; digest: string } },
): Promise<ReplayRun> {
  const scope = services.store.scope(session.tenant);
  const recording = await loadRecording(scope, session.id);
  const run: ReplayRun = {
    id: replayId(ulid(), session.id),
    sessionId: session.id,
    mode,
    ...(await checkStored(recording, (checked) => REPLAYERS[mode](checked, services, live))),
    harnessVersion: HARNESS_VERSION,
    actor,
    createdAt: new Date().toISOString(),
  };
  await saveReplay(scope, run, request);
  return run;
}

/** The events that a run produced, after the one at `after`. */
export async function eventsOfRun(
  scope: TenantScope,
  run: ReplayRun,
  after: number,
  limit: number,
): Promise<Page<SessionEvent>> {
  // A live model shares no event with the record.
  const shared = run.live ? 0 : run.events;
  const same = await readEvents(scope, run.sessionId, after, Math.max(0, Math.min(limit + 1, shared - after)));
  const events = [...same.map(({ event }) => event), ...run.newEvents.filter(({ seq }) => seq > after)];
  return toPage(
    events,
    limit,
    ({ seq }) => String(seq),
    (event) => event,
  );
}
