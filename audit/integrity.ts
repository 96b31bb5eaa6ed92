// Whether a record is the one that was written. None of this depends on the rules, so no change to them excuses a flaw.
import { createPublicKey, type KeyObject } from 'node:crypto';
import {
  chainHash,
  commitmentTo,
  genesisHash,
  isDecision,
  rulesStatement,
  statementToSign,
} from '../core/events/chain.ts';
import type { RecordedEvent } from '../core/events/recorded.ts';
import { asWritten } from '../core/events/recorded.ts';
import { isSignedBy, keyIdOf, signerOf } from '../core/events/signatures.ts';
import { digestOf } from '../values/digest.ts';
import { lacksBody, manifestIdOf, type Recording, rulesIdOf, tombstonesIn } from './recording.ts';
import { ownRules } from './rules/own.ts';
import { originOf } from './rules/published.ts';
import { scriptOfRules } from './rules/run.ts';

export interface Flaw {
  seq: number;
  detail: string;
}

function firstFlaw(events: RecordedEvent[], check: (event: RecordedEvent, index: number) => string | false) {
  for (const [index, event] of events.entries()) {
    const detail = check(event, index);
    if (detail) return { seq: index + 1, detail };
  }
  return undefined;
}

/** Each event follows from the one before, each body fits its commitment or has a tombstone, and nothing is cut off. */
export function chainFlaw({ session, events, knownSeq }: Recording): Flaw | undefined {
  const tombstones = tombstonesIn(events);
  const wasErased = (seq: number) =>
    tombstones.some(({ seq: at, data: { seqs } }) => seq < at && (!Array.isArray(seqs) || seqs.includes(seq)));
  const flaw = firstFlaw(events, (event, index) => {
    const { seq, body, salt = '', commitment, hash, withheld } = event;
    if (seq !== index + 1) return `The event is missing, and event ${seq} stands in its place`;
    if (chainHash(events[index - 1]?.hash ?? genesisHash(session), event) !== hash) {
      return 'The event is not the one that its hash commits to';
    }
    if (body)
      return commitmentTo(salt, JSON.stringify(body)) !== commitment && 'The body is not the one that was written';
    return lacksBody(event) && !withheld && !wasErased(seq) && 'The body is missing, and no tombstone accounts for it';
  });
  if (flaw || events.length >= Math.max(knownSeq, 1)) return flaw;
  return { seq: events.length + 1, detail: `The log is cut short: it had at least ${Math.max(knownSeq, 1)} events` };
}

/** A key counts only under the id that derives from it. */
export function keysOf(publicKeys: Recording['publicKeys']): Map<string, KeyObject> {
  const keys = new Map<string, KeyObject>();
  for (const [id, pem] of publicKeys) {
    try {
      if (keyIdOf(pem) === id) keys.set(id, createPublicKey(pem));
    } catch {
      // The key is left out, so its signatures fail.
    }
  }
  return keys;
}

export function signatureFlaw({ session, events, publicKeys }: Recording): Flaw | undefined {
  const keys = keysOf(publicKeys);
  return firstFlaw(events, (event) => {
    const { signature } = event;
    const statement = statementToSign(session, asWritten(event));
    if (statement === null) return signature !== undefined && 'The event has a signature, and its type never does';
    if (signature === undefined) return 'The signature is missing';
    // A decision's statement is partly in its body. Without that, the next signed head vouches for it.
    if (isDecision(event.type) && lacksBody(event)) return false;
    return !isSignedBy(keys.get(signerOf(signature)), statement, signature) && 'The signature is not valid';
  });
}

/** The chain covers a manifest only through its id, which is the hash of the rest. */
export function manifestFlaw({ events, manifests }: Recording): Flaw | undefined {
  const intact = new Set(
    [...manifests].flatMap(([id, each]) => (each.id === id && digestOf({ ...each, id: undefined }) === id ? id : [])),
  );
  return firstFlaw(events, (event) => {
    const id = manifestIdOf(event);
    return (
      id !== undefined &&
      !event.withheld &&
      !intact.has(id) &&
      'The stored configuration is not the one that this event names'
    );
  });
}

/** The `seq` of the latest signed head. Whoever can write to the database could have rewritten what follows it. */
export function signedUpTo(events: RecordedEvent[]): number {
  return events.findLast(({ type, signature }) => signature && !isDecision(type))?.seq ?? 0;
}

/** Stored rules decide what a replay finds, so they count only if a release published them or a key has signed them. */
export function rulesFlaw({ events, rules, publicKeys }: Recording): Flaw | undefined {
  const problems = new Map(
    [...rules].map(([id, { packed, signatures }]): [string, string | false] => {
      const isOwn = id === ownRules().id && packed === ownRules().packed;
      if (!isOwn && !scriptOfRules({ id, packed })) return [id, 'The stored rules are not those that this event names'];
      const keys = keysOf(publicKeys);
      const areSigned = signatures.every((each) => isSignedBy(keys.get(signerOf(each)), rulesStatement(id), each));
      const areKnown = areSigned && (signatures.length > 0 || originOf(id) !== undefined);
      return [id, !areKnown && 'No release published the rules that this event names, and no key has signed them'];
    }),
  );
  return firstFlaw(events, (event) => problems.get(rulesIdOf(event) ?? '') ?? false);
}

/** The first event that names rules which neither the record nor this release has. */
export function missingRules({ events, rules }: Recording): Flaw | undefined {
  return firstFlaw(events, (event) => {
    const id = rulesIdOf(event);
    return id !== undefined && id !== ownRules().id && !rules.has(id) && 'The rules that this event names are missing';
  });
}
