// Checks an audit bundle by itself: with no database, no Temporal, no network and no tool code.

import { fingerprintOf, isSignedBy, signerOf } from '../core/events/signatures.ts';
import type { AuditBundle } from '../resources/bundle.ts';
import { bundleStatement } from '../resources/bundle.ts';
import type { Difference } from '../resources/replays.ts';
import { compareHistory, readRun } from './history.ts';
import {
  chainFlaw,
  type Flaw,
  keysOf,
  manifestFlaw,
  missingRules,
  rulesFlaw,
  signatureFlaw,
  signedUpTo,
} from './integrity.ts';
import { lacksBody, type Recording, recordingIn, rulesNamedIn, tombstonesIn } from './recording.ts';
import { replayIntact } from './replay.ts';
import { originOf } from './rules/published.ts';

export interface Check {
  check: 'Bundle' | 'Signer' | 'Chain' | 'Signatures' | 'Rules' | 'History' | 'Replay';
  /** `note`: nothing is wrong, but less could be checked. */
  status: 'ok' | 'note' | 'failed';
  detail: string;
}

export interface Verification {
  ok: boolean;
  /** `intact`: all is as it was written, but an erasure or what the bundle leaves out limits the replay. */
  verdict: 'verified' | 'intact' | 'failed';
  sessionId: string;
  tenant: string;
  /** The fingerprint of the key that signed the bundle. Null if none did. */
  signer: string | null;
  checks: Check[];
  diff: Difference[];
}

type Result = Omit<Check, 'check'> & { diff?: Difference[] };

const result =
  (status: Check['status']) =>
  (detail: string): Result => ({ status, detail });
const [ok, note, failed] = [result('ok'), result('note'), result('failed')];
const flawed = (flaw: Flaw | undefined) => flaw && failed(`Event ${flaw.seq}: ${flaw.detail}`);

export function fitsSignature(bundle: AuditBundle): boolean {
  const key = keysOf(recordingIn(bundle).publicKeys).get(signerOf(bundle.signature));
  return isSignedBy(key, bundleStatement(bundle), bundle.signature);
}

/** With `expectedKeys`, which are fingerprints, every signature in the bundle must be by one of them. */
export async function verifyBundle(bundle: AuditBundle, expectedKeys: string[] = []): Promise<Verification> {
  const { session, events, signature } = bundle;
  const recording = recordingIn(bundle);
  const fingerprint = (by: string) => fingerprintOf(recording.publicKeys.get(signerOf(by)) ?? '');
  const isSigned = fitsSignature(bundle);
  const signatures = events.flatMap((event) => event.signature ?? []);
  const signers = [...new Set([signature, ...signatures].map(fingerprint))];
  const checks: Check[] = [
    {
      check: 'Bundle',
      ...(isSigned
        ? ok(`Signed by ${fingerprint(signature)}`)
        : failed('Its signature does not fit: the file was changed after the export')),
    },
    ...(isSigned ? [{ check: 'Signer' as const, ...checkSigners(signers, expectedKeys) }] : []),
    { check: 'Chain', ...checkChain(bundle, recording) },
    { check: 'Signatures', ...(flawed(signatureFlaw(recording)) ?? describeSignatures(bundle, signatures.length)) },
    { check: 'Rules', ...(flawed(rulesFlaw(recording)) ?? checkRules(recording, expectedKeys)) },
    { check: 'History', ...checkHistory(bundle) },
  ];
  const hasFailed = () => checks.some(({ status }) => status === 'failed');
  const { diff = [], ...replay } = hasFailed() ? note('Not run') : await checkReplay(bundle, recording);
  checks.push({ check: 'Replay', ...replay });
  return {
    ok: !hasFailed(),
    verdict: hasFailed() ? 'failed' : replay.status === 'ok' ? 'verified' : 'intact',
    sessionId: session.id,
    tenant: session.tenant,
    signer: isSigned ? fingerprint(signature) : null,
    checks,
    diff,
  };
}

function checkSigners(signers: string[], expected: string[]): Result {
  if (expected.length === 0) {
    const others = signers.length > 1 ? ` Events are also signed by ${signers.slice(1).join(', ')}.` : '';
    return note(`No key was given to expect, and anyone can make one.${others}`);
  }
  const unexpected = signers.filter((signer) => !expected.includes(signer));
  return unexpected.length > 0 ? failed(`Not an expected key: ${unexpected.join(', ')}`) : ok('As expected');
}

function checkChain({ events, head, profile }: AuditBundle, recording: Recording): Result {
  const flaw = flawed(chainFlaw(recording) ?? manifestFlaw(recording));
  if (flaw) return flaw;
  if (events.length !== head.seq || events.at(-1)?.hash !== head.hash) return failed('It does not end at the head');
  const withheld = events.filter((event) => event.withheld).length;
  if (withheld > 0 && profile === 'full') return failed('Bodies are withheld, which a full export never does');
  const erased = events.filter(lacksBody).length - withheld;
  const tombstones = tombstonesIn(events).map(({ at, data }) => `${data.reason}, by ${data.actor} at ${at}`);
  return ok(
    `${events.length} events` +
      (withheld > 0 ? `; ${withheld} bodies withheld from the export` : '') +
      (erased > 0 ? `; ${erased} bodies erased (${tombstones.join('; ')})` : ''),
  );
}

function describeSignatures({ events }: AuditBundle, count: number): Result {
  const unsigned = events.length - signedUpTo(events);
  return unsigned > 0
    ? note(`${count} valid. The session is open, and only the export vouches for its last ${unsigned} events`)
    : ok(`${count} valid, the last on the head`);
}

/** Unpublished rules could report anything as identical, so they must be signed by an expected key. */
function checkRules({ events, rules, publicKeys }: Recording, expected: string[]): Result {
  const results = rulesNamedIn(events).map((id) => {
    const [name, origin] = [id.slice(0, 12), originOf(id)];
    if (origin) return ok(`${name} are those of ${origin}`);
    const signers = rules.get(id)?.signatures.map((each) => fingerprintOf(publicKeys.get(signerOf(each)) ?? ''));
    if (!signers) return note(`${name} are not in the bundle, and of no release that this one knows`);
    const trusted = signers.find((signer) => expected.includes(signer));
    if (trusted) return ok(`${name} are signed by ${trusted}`);
    const unknown = `${name} are of no release that this one knows, and signed only by ${signers.join(', ')}`;
    return expected.length > 0 ? failed(unknown) : note(unknown);
  });
  const worst = (['failed', 'note'] as const).find((status) => results.some((each) => each.status === status));
  if (results.length === 0) return note('Release 0.1.0 stored none, so the replay runs those of this release');
  return { status: worst ?? 'ok', detail: results.map(({ detail }) => detail).join('; ') };
}

function checkHistory({ events, runs }: AuditBundle): Result {
  if (runs.length === 0) return note('The bundle has none');
  let read: ReturnType<typeof readRun>[];
  try {
    read = runs.map(readRun);
  } catch {
    return failed("It is not the history of a session's workflow");
  }
  const { flaw, matched, unseen } = compareHistory(events, read);
  const agreed = `${matched} steps agree with the log, in ${runs.length} ${runs.length === 1 ? 'run' : 'runs'}`;
  return flawed(flaw) ?? (unseen > 0 ? note(`${agreed}. It does not reach ${unseen} others`) : ok(agreed));
}

async function checkReplay({ profile, exported }: AuditBundle, recording: Recording): Promise<Result> {
  const { verdict: then, cause: why } = exported.replay;
  if (why === 'tampering') return failed('The harness found the stored record tampered with when it exported it');
  const lacks =
    profile === 'federal' ? 'personal data is stripped' : missingRules(recording) && 'the rules are left out';
  if (lacks) {
    const said = `At the export, with the bodies, it was ${then}${why ? ` (${why})` : ''}`;
    return then === 'diverged' ? failed(said) : note(`Only partly replayable, as ${lacks}. ${said}`);
  }
  const { verdict, cause, events, recordedEvents, diff, note: caveat } = await replayIntact(recording);
  const reproduced = `${events} of ${recordedEvents} events are reproduced${caveat ? `. ${caveat}` : ''}`;
  if (verdict === 'identical') return ok(`Identical: ${reproduced}`);
  if (verdict === 'diverged') return { ...failed(`Diverged: ${reproduced}`), diff };
  if (cause === 'erasure') return note(`Only partly replayable, as bodies were erased: ${reproduced}`);
  return { ...note(`Only partly replayable, as another version of Bridle wrote it: ${reproduced}`), diff };
}
