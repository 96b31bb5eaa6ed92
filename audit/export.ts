import type { Client } from '@temporalio/client';
import { genesisHash } from '../core/events/chain.ts';
import type { RecordedEvent } from '../core/events/recorded.ts';
import { keyIdOf } from '../core/events/signatures.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import {
  type AuditBundle,
  BUNDLE_FORMAT,
  BUNDLE_FORMAT_VERSION,
  type BundleProfile,
  bundleStatement,
} from '../resources/bundle.ts';
import type { TenantScope } from '../store/database.ts';
import type { Store } from '../store/index.ts';
import { knownSeqOf, storedBytesOf } from '../store/records.ts';
import { BridleError } from '../values/errors.ts';
import { toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { runsOf } from './archive.ts';
import { checkStored, loadRecording } from './runs.ts';

/** An export is one JSON text, which both ends must be able to hold. */
export async function requireExportable(scope: TenantScope, sessionIds: string[], furtherBytes = 0): Promise<void> {
  const bytes = (await storedBytesOf(scope, sessionIds)) + furtherBytes;
  if (bytes <= LIMITS.exportBytes) return;
  throw new BridleError('too_large', `An export may hold at most ${LIMITS.exportBytes} bytes, and this has ${bytes}`);
}

/** Without its salt, a commitment says nothing of the body. */
function withoutBody({ body, salt: _, ...event }: RecordedEvent): RecordedEvent {
  return body ? { ...event, withheld: true } : event;
}

/** A damaged record is exported as it is: that is for the verifier to find. */
export async function exportSession(
  { store, temporal }: { store: Store; temporal: Client },
  session: SessionRef,
  asked: { by: string; profile?: BundleProfile; withoutRules?: true },
): Promise<AuditBundle> {
  const scope = store.scope(session.tenant);
  // Check that the session is this tenant's, as Temporal holds all tenants' workflows. History is read before the log,
  // so that the log has every event that history names.
  const runs = (await knownSeqOf(scope, session.id)) > 0 ? await runsOf(store, temporal, session) : [];
  await requireExportable(scope, [session.id]);
  const recording = await loadRecording(scope, session.id);
  const { verdict, cause } = await checkStored(recording);
  const { events, manifests, publicKeys } = recording;
  const { profile = events[0]?.codes.audience === 'federal' ? 'federal' : 'full' } = asked;
  const { seq = 0, hash = genesisHash(session) } = events.at(-1) ?? {};
  const { publicKey, sign } = store.keyring;
  const unsigned: AuditBundle = {
    format: BUNDLE_FORMAT,
    formatVersion: BUNDLE_FORMAT_VERSION,
    profile,
    session,
    head: { seq, hash },
    exported: {
      at: new Date().toISOString(),
      by: asked.by,
      harnessVersion: HARNESS_VERSION,
      replay: { verdict, cause },
    },
    signature: '',
    publicKeys: { ...Object.fromEntries(publicKeys), [keyIdOf(publicKey)]: publicKey },
    events: profile === 'full' ? events : events.map(withoutBody),
    manifests: toJson(profile === 'full' ? manifests : {}) as AuditBundle['manifests'],
    rules: profile === 'full' && !asked.withoutRules ? Object.fromEntries(recording.rules) : {},
    runs,
  };
  return { ...unsigned, signature: sign(bundleStatement(unsigned)) };
}
